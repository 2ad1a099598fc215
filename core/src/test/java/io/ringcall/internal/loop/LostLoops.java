package io.ringcall.internal.loop;

/** Lets a test of a whole device or server give its loop up. */
public final class LostLoops {
  private LostLoops() {}

  /** On the loop. It ends after this turn. */
  public static void lose(EventLoop loop) {
    loop.recovery().giveUp(new InternalError("the test gave the loop up"));
  }
}
