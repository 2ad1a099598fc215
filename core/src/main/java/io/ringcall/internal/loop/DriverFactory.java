package io.ringcall.internal.loop;

/** Makes the driver of a new loop, before the loop's thread starts. */
@FunctionalInterface
public interface DriverFactory {
  /** {@code thread} is the one that will run the loop, not the current one. */
  Driver create(EventLoop loop, Thread thread);
}
