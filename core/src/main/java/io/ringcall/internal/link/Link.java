package io.ringcall.internal.link;

import io.ringcall.Dialect;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One connection, as a pipe of frames: claim room, commit, flush, receive. Leases, deadlines, ids
 * and dispatch are the business of the {@link LinkHandler} above it.
 *
 * <p>Owned by one loop. No method blocks, and none calls the handler from inside itself: a failure
 * met while sending is reported later, through {@link LinkHandler#onClosed}. On a link that has
 * failed or is closing, {@link #claim} gives {@link #NO_ROOM} and the rest do nothing.
 */
public interface Link {
  int NO_ROOM = -1;

  Dialect dialect();

  /** The other end. Constant, and read only once per connection. */
  Peer peer();

  /** The longest frame that the link carries, in either direction. */
  int maxFrameLength();

  /**
   * Finds room for one frame of up to {@code maxLength} bytes. A claim takes nothing until it is
   * committed, so it is abandoned by claiming again. The room's old contents are arbitrary.
   *
   * @return an offset into {@link #sendBuffer}, or {@link #NO_ROOM}, after which the handler is
   *     told {@link LinkHandler#onWritable} once a frame of {@link #maxFrameLength} would fit
   */
  int claim(int maxLength);

  /**
   * The little-endian buffer of the latest claim, until that is committed. Users write with
   * absolute indexes, and leave its position and limit alone.
   */
  ByteBuffer sendBuffer();

  /** Sends the first {@code length} bytes of the latest claim, by the next flush at the latest. */
  void commit(int length);

  /** Pushes out what has been committed. Called at most once a turn. */
  void flush();

  /**
   * Stops or resumes delivering frames, with effect from the next one. Only the plain dialect's
   * service asks for this, and a link that cannot push back on its sender ignores it.
   */
  default void setReading(boolean reading) {}

  /**
   * Looks for a frame, and delivers it if {@code filter} accepts it. For a thread that has borrowed
   * the loop.
   *
   * @return false if the loop's own thread must take over
   */
  default boolean pollIf(FrameFilter filter) {
    return false;
  }

  /** Null unless the link can move bytes without frames. Constant. */
  default @Nullable RemoteMemory remoteMemory() {
    return null;
  }

  /**
   * Stops delivering frames, spends at most a second sending what has been committed, frees
   * everything, and then calls {@link LinkHandler#onClosed}. It may be called more than once, and
   * from inside the handler's callbacks.
   */
  void close();
}
