package io.ringcall.grpc;

import io.ringcall.Codec;

/**
 * One gRPC message, between the application and the slot.
 *
 * @param content a protobuf message, or the bytes of any other
 * @param size its length on the wire
 * @param writer what writes {@code content}
 */
record Parcel(Object content, int size, Codec<Object> writer) {
  @SuppressWarnings("unchecked") // It is paired with bytes alone.
  private static final Codec<Object> BYTES = (Codec<Object>) (Codec<?>) Codec.bytes();

  static Parcel of(byte[] bytes) {
    return new Parcel(bytes, bytes.length, BYTES);
  }

  /** Stands for a message that is refused by its size, and so was never read. */
  static Parcel unread(int size) {
    return new Parcel(new byte[0], size, BYTES);
  }
}
