package io.ringcall.stress.model;

import io.ringcall.internal.wire.Body;
import java.nio.ByteBuffer;

/** One request and the results that it is owed, whose bytes are like no other's. */
@SuppressWarnings("ByteBufferBackingArray") // Body.allocate wraps a whole array.
final class Job {
  static final int MIN_LENGTH = Integer.BYTES;

  final int id;
  final int argumentLength;
  final int resultLength;
  final int resultCount;

  /** How many times a handler has started on it. */
  int runs;

  // Its streamed argument, if it has one.
  int itemCount;
  int itemLength;
  long itemsAsked;
  long itemsTaken;
  boolean sourceCompleted;
  boolean sourceFailed;

  Job(int id, int argumentLength, int resultLength, int resultCount) {
    this.id = id;
    this.argumentLength = argumentLength;
    this.resultLength = resultLength;
    this.resultCount = resultCount;
  }

  static int idOf(byte[] argument) {
    return Body.copy(ByteBuffer.wrap(argument), 0, MIN_LENGTH).getInt(0);
  }

  byte[] argument() {
    return bytes(argumentLength, -1);
  }

  byte[] result(int index) {
    return bytes(resultLength, index);
  }

  byte[] item(int index) {
    return bytes(itemLength, -2 - index);
  }

  boolean hasBrokenSource() {
    return sourceFailed || (itemsTaken > 0 && itemLength > Setting.MAX_MESSAGE);
  }

  /** The status with which its handler or its source fails on purpose. */
  int status() {
    return id + 1;
  }

  private byte[] bytes(int length, int index) {
    ByteBuffer bytes = Body.allocate(length);
    long noise = id * 1000L + index;
    while (bytes.remaining() >= Long.BYTES) {
      noise = noise * 6364136223846793005L + 1442695040888963407L;
      bytes.putLong(noise);
    }
    return bytes.putInt(0, id).array();
  }

  @Override
  public String toString() {
    return "job %d (%d bytes and %d items of %d, then %d of %d)"
        .formatted(id, argumentLength, itemCount, itemLength, resultCount, resultLength);
  }
}
