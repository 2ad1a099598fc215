package io.ringcall.internal.payload;

import io.ringcall.internal.types.UnclearConstructorException;

/**
 * One way to write a whole record, and to read a new one, for a {@link RecordLayout}. The payload
 * must be on the heap.
 */
abstract class RecordBody extends Layout {
  RecordBody(Shape shape) {
    super(shape, Long.BYTES);
  }

  /** The message may go to the peer, so the text of the user's exception stays in the cause. */
  static PayloadException refusal(String type, Exception cause) {
    return cause instanceof UnclearConstructorException
        ? new PayloadException(String.valueOf(cause.getMessage()))
        : new PayloadException(
            "the constructor of %s refused its components with %s"
                .formatted(type, cause.getClass().getSimpleName()),
            cause);
  }
}
