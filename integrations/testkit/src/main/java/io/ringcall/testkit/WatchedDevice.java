package io.ringcall.testkit;

import io.ringcall.client.Device;
import io.ringcall.client.DeviceStats;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * A device that the extension checks and closes.
 *
 * @param calls what is known of its calls, which for a service that is not scripted is nothing
 */
record WatchedDevice(
    Device device, StoppableClock clock, Supplier<List<ScriptedCall>> calls, Runnable close) {
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  /** Gives answers and cancellations that are on their way the time to arrive. */
  Optional<String> findLeak(Duration patience) {
    clock.stop();
    try {
      long deadlineNanos = System.nanoTime() + patience.toNanos();
      Optional<String> leak = describeLeak();
      while (leak.isPresent()
          && deadlineNanos - System.nanoTime() > 0
          && !Thread.currentThread().isInterrupted()) {
        LockSupport.parkNanos(POLL_NANOS);
        leak = describeLeak();
      }
      return leak;
    } finally {
      clock.resume();
    }
  }

  private Optional<String> describeLeak() {
    DeviceStats stats = device.stats();
    int leased = stats.slots() - stats.freeSlots();
    List<ScriptedCall> held = calls.get().stream().filter(ScriptedCall::isHeld).toList();
    if (leased + stats.waiting() + stats.streams() + held.size() == 0) {
      return Optional.empty();
    }
    return Optional.of(
        "%s has %d of %d slots leased, %d calls waiting and %d streams open%s"
            .formatted(
                device,
                leased,
                stats.slots(),
                stats.waiting(),
                stats.streams(),
                held.isEmpty() ? "" : ", and holds " + held));
  }
}
