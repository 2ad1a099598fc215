package io.ringcall.internal.flow;

import io.ringcall.internal.wire.NativeFrame;

/** When the pieces of a large message follow its announcement. Both ends work it out alike. */
public enum Pace {
  /** At once, and the receiver must take them. All that a service sends goes so. */
  PUSHED,

  /**
   * At once, but a receiver with no memory drops them and asks again with PROCEED. So the sender
   * keeps the message until it hears that it has been taken.
   */
  EAGER,

  /** Only after PROCEED, by which the receiver says that it has set memory aside. */
  ON_PROCEED,

  /** At once, out of an {@link UploadWindow}, in place of either of the last two. */
  PREPAID;

  /** For a request whose payload, without its metadata, has this length. */
  public static Pace ofRequest(long length) {
    return length <= NativeFrame.EAGER_LIMIT ? EAGER : ON_PROCEED;
  }

  /** For an item of a streamed argument. Nothing would tell its sender to drop an eager one. */
  public static Pace ofArgumentItem(long length) {
    return length <= NativeFrame.EAGER_LIMIT ? PUSHED : ON_PROCEED;
  }
}
