package io.ringcall;

import java.nio.ByteBuffer;
import reactor.core.publisher.Mono;

/**
 * Memory outside the heap that a call lends to its handler, as a parameter of an interface method.
 * The handler reads it or, if the parameter is {@link Out}, also writes it. {@code Device.allocate}
 * makes one; do that once, and lend it many times.
 *
 * <p>A call has it on loan until the service has let go of it. That is before the call's result or
 * the handler's error arrives, but may be some time after a cancel or a time-out.
 *
 * <p>Thread-safe, though the views that {@link #bytes} gives are not.
 */
public interface SharedBuffer extends AutoCloseable {
  /** Its length in bytes. */
  int size();

  /**
   * A fresh little-endian view of all of it. A handler's view is read-only unless the parameter is
   * {@link Out}, and may change under the handler if the caller writes meanwhile.
   *
   * <p>Take a new view for each use. One that is kept too long is safe to touch, but what it shows
   * is no longer defined.
   *
   * @throws IllegalStateException if the buffer is closed or, in a handler, its call has ended
   */
  ByteBuffer bytes();

  /**
   * A part of the same memory, which can be lent by itself. It lasts as long as this buffer.
   *
   * @throws IndexOutOfBoundsException if the part does not lie inside this buffer
   */
  SharedBuffer slice(int offset, int length);

  /** Whether a call has any of these bytes on loan. */
  boolean isOnLoan();

  /**
   * Completes when no call has any of these bytes on loan, often on the device's loop. It fails
   * with an {@link IllegalStateException} if a service may never let go of some of them.
   */
  Mono<Void> returned();

  /**
   * Gives the memory up, once it is no longer on loan. It does not wait, and may be repeated. On a
   * slice, or on what a handler was lent, it does nothing.
   */
  @Override
  void close();
}
