package io.ringcall.internal.link;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The dialect on top of a {@link Link}. Called on the link's loop, and never throws. It holds a
 * reference to the loop until {@link #onClosed}.
 */
public interface LinkHandler {
  /**
   * Takes one frame, in the order sent. The buffer is little-endian, is read with absolute indexes,
   * and belongs to the link again when this returns. The link vouches only that the range lies
   * inside it: the contents are untrusted, a plain frame may be short or padded, and shared memory
   * may change while it is read.
   */
  void onFrame(ByteBuffer buffer, int offset, int length);

  /** There is room again, after a claim that found none. */
  void onWritable();

  /** The ring position of the next frame shows that {@code count} before it never arrived. */
  default void onFramesLost(int count) {}

  /**
   * The peer has finished sending and may still read, as after a TCP half-close. The handler closes
   * the link when it has no more to say.
   */
  void onEndOfInput();

  /**
   * The link is gone and its resources are free. Called exactly once, and last.
   *
   * @param cause null if {@link Link#close} came first
   */
  void onClosed(@Nullable Throwable cause);
}
