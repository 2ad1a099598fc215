package io.ringcall.internal.payload;

import io.ringcall.internal.types.UnclearConstructorException;

/** Writes the components of a record, and reads them into a new one. */
abstract class RecordBody {
  abstract void write(Object record, SlotWriter writer);

  abstract Object read(SlotReader reader);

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
