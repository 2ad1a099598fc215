package io.ringcall;

import java.io.OutputStream;

/**
 * Where a {@link Codec} writes its bytes.
 *
 * <p>Numbers are little-endian and follow one another with no padding. For the layout of CUDA-Q's
 * compiler, call {@link #align} before each. A write never fails for lack of room: a payload that
 * is too large fails its call afterwards, with its true size.
 *
 * <p>A writer is lent to one call of {@link Codec#encode}. Using it later, or from another thread,
 * throws {@link IllegalStateException}.
 *
 * <p>Only Ringcall implements this interface, and later releases may add methods to it.
 */
public interface PayloadWriter {
  /** Writes one byte, 0 or 1. */
  void writeBoolean(boolean value);

  /** Writes one byte. */
  void writeByte(byte value);

  /** Writes 2 bytes. */
  void writeShort(short value);

  /** Writes 4 bytes. */
  void writeInt(int value);

  /** Writes 8 bytes. */
  void writeLong(long value);

  /** Writes 4 bytes of IEEE 754. */
  void writeFloat(float value);

  /** Writes 8 bytes of IEEE 754. */
  void writeDouble(double value);

  /** Writes all of {@code bytes}, with no count. */
  void writeBytes(byte[] bytes);

  /** Writes a range of {@code bytes}, with no count. */
  void writeBytes(byte[] bytes, int offset, int length);

  /** Copies the bytes at {@code index} in {@code source}, without allocating or advancing it. */
  void writeBytes(PayloadReader source, int index, int length);

  /** Writes a count as CUDA-Q does before a vector: zeros up to a multiple of 8, then 8 bytes. */
  void writeCount(int count);

  /** Writes a {@linkplain #writeCount count} of bytes, then {@code value} in UTF-8. */
  void writeString(String value);

  /** Writes zeros until this codec's bytes are a multiple of {@code bytes}: 1, 2, 4 or 8. */
  void align(int bytes);

  /** This writer as a stream, for libraries such as protobuf. It dies with the writer. */
  OutputStream asOutputStream();
}
