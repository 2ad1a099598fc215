package io.ringcall;

import java.io.InputStream;

/**
 * The bytes that a {@link Codec} decodes, in place in their slot.
 *
 * <p>The {@code read} methods mirror {@link PayloadWriter}: little-endian, with no padding unless
 * {@link #align} is called. The {@code get} methods take an index from the codec's first byte and
 * do not advance, which lets a view read its fields on demand without allocating. Reading outside
 * the codec's bytes throws an unchecked exception that fails the call.
 *
 * <p>The bytes are the peer's, and in shared memory it can change them between two reads: read a
 * length once, and check it before allocating, as {@link #readCount} does.
 *
 * <p>A reader is lent to one call of {@link Codec#decode}. Using it later, or from another thread,
 * throws {@link IllegalStateException}.
 *
 * <p>Only Ringcall implements this interface, and later releases may add methods to it.
 */
public interface PayloadReader {
  /** The index of the next byte to be read. */
  int position();

  /** How many bytes are left to read. */
  int remaining();

  /** Passes over {@code bytes} bytes. */
  void skip(int bytes);

  /** Passes over padding until the position is a multiple of {@code bytes}: 1, 2, 4 or 8. */
  void align(int bytes);

  /** Reads one byte, which is true unless it is 0. */
  boolean readBoolean();

  /** Reads one byte. */
  byte readByte();

  /** Reads 2 bytes. */
  short readShort();

  /** Reads 4 bytes. */
  int readInt();

  /** Reads 8 bytes. */
  long readLong();

  /** Reads 4 bytes of IEEE 754. */
  float readFloat();

  /** Reads 8 bytes of IEEE 754. */
  double readDouble();

  /** Reads {@code length} bytes into a new array, which is made only if they are there. */
  byte[] readBytes(int length);

  /** Reads {@code length} bytes into {@code target}. */
  void readBytes(byte[] target, int offset, int length);

  /**
   * Reads what {@link PayloadWriter#writeCount} wrote, and refuses a count that the remaining bytes
   * cannot hold, so that it is safe to allocate from.
   *
   * @param minBytesEach the least that one element takes; at least 1
   */
  int readCount(int minBytesEach);

  /** Reads what {@link PayloadWriter#writeString} wrote, and refuses malformed UTF-8. */
  String readString();

  /** The {@code byte} at {@code index}. */
  byte getByte(int index);

  /** The {@code short} at {@code index}. */
  short getShort(int index);

  /** The {@code int} at {@code index}. */
  int getInt(int index);

  /** The {@code long} at {@code index}. */
  long getLong(int index);

  /** The {@code float} at {@code index}. */
  float getFloat(int index);

  /** The {@code double} at {@code index}. */
  double getDouble(int index);

  /** Copies the {@code length} bytes at {@code index} into {@code target}. */
  void getBytes(int index, byte[] target, int offset, int length);

  /** The remaining bytes as a stream, for libraries such as protobuf. It dies with the reader. */
  InputStream asInputStream();
}
