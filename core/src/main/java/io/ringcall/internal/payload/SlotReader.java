package io.ringcall.internal.payload;

import io.ringcall.PayloadReader;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads a payload in place. The bytes are untrusted and may change meanwhile, so each length is
 * read once. Reusable; it belongs to the thread that opened it, until it is closed.
 */
public final class SlotReader extends Cursor implements PayloadReader {
  private int position;
  private int limit;
  private @Nullable SlotReader nested;

  /** Starts on the {@code length} bytes at {@code offset}. */
  public void open(ByteBuffer buffer, int offset, int length) {
    lend(buffer, offset);
    position = 0;
    limit = length;
  }

  @Override
  public int position() {
    checkOwner();
    return position;
  }

  @Override
  public int remaining() {
    checkOwner();
    return limit - position;
  }

  @Override
  public void skip(int bytes) {
    take(bytes);
  }

  @Override
  public void align(int bytes) {
    take(padding(position, bytes));
  }

  @Override
  public boolean readBoolean() {
    return readByte() != 0;
  }

  @Override
  public byte readByte() {
    return buffer.get(take(Byte.BYTES));
  }

  @Override
  public short readShort() {
    return buffer.getShort(take(Short.BYTES));
  }

  @Override
  public int readInt() {
    return buffer.getInt(take(Integer.BYTES));
  }

  @Override
  public long readLong() {
    return buffer.getLong(take(Long.BYTES));
  }

  @Override
  public float readFloat() {
    return buffer.getFloat(take(Float.BYTES));
  }

  @Override
  public double readDouble() {
    return buffer.getDouble(take(Double.BYTES));
  }

  @Override
  public byte[] readBytes(int length) {
    int at = take(length);
    byte[] bytes = new byte[length];
    buffer.get(at, bytes);
    return bytes;
  }

  @Override
  public void readBytes(byte[] target, int offset, int length) {
    buffer.get(take(length), target, offset, length);
  }

  @Override
  public int readCount(int minBytesEach) {
    if (minBytesEach < 1) {
      throw new IllegalArgumentException("minBytesEach must be at least 1: " + minBytesEach);
    }
    return readCountOfBits((long) minBytesEach * Byte.SIZE);
  }

  @Override
  public String readString() {
    return Utf8.decode(readBytes(readCount(1)));
  }

  @Override
  public byte getByte(int index) {
    return buffer.get(locate(index, Byte.BYTES));
  }

  @Override
  public short getShort(int index) {
    return buffer.getShort(locate(index, Short.BYTES));
  }

  @Override
  public int getInt(int index) {
    return buffer.getInt(locate(index, Integer.BYTES));
  }

  @Override
  public long getLong(int index) {
    return buffer.getLong(locate(index, Long.BYTES));
  }

  @Override
  public float getFloat(int index) {
    return buffer.getFloat(locate(index, Float.BYTES));
  }

  @Override
  public double getDouble(int index) {
    return buffer.getDouble(locate(index, Double.BYTES));
  }

  @Override
  public void getBytes(int index, byte[] target, int offset, int length) {
    buffer.get(locate(index, length), target, offset, length);
  }

  @Override
  public InputStream asInputStream() {
    int loan = loan();
    return new InputStream() {
      @Override
      public int available() {
        checkLoan(loan);
        return remaining();
      }

      @Override
      public int read() {
        return available() == 0 ? -1 : Byte.toUnsignedInt(readByte());
      }

      @Override
      public int read(byte[] target, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, target.length);
        int count = Math.min(length, available());
        readBytes(target, offset, count);
        return count == 0 && length > 0 ? -1 : count;
      }
    };
  }

  /**
   * Reads a count of bytes, passes over them, and returns a reader of those alone. Close it before
   * asking for another, as it is reused.
   */
  public SlotReader openSized() {
    int length = readCount(1);
    if (nested == null) {
      nested = new SlotReader();
    }
    nested.open(buffer, take(length), length);
    return nested;
  }

  /** Like {@link #readCount}, for elements that may be smaller than a byte. */
  public int readCountOfBits(long minBitsEach) {
    align(Long.BYTES);
    long count = readLong();
    long most = Math.min((long) remaining() * Byte.SIZE / minBitsEach, MAX_ARRAY_LENGTH);
    if (count < 0 || count > most) {
      throw new PayloadException(
          "a count of %s is beyond the payload: the %d bytes that remain hold at most %d"
              .formatted(Long.toUnsignedString(count), remaining(), most));
    }
    return (int) count;
  }

  /** Passes over the next bytes and returns their index in {@link #buffer}. */
  int take(long bytes) {
    int at = locate(position, bytes);
    position += (int) bytes;
    return at;
  }

  /** Checks a range of the payload and returns its index in {@link #buffer}. */
  int locate(int index, long bytes) {
    checkOwner();
    if (index < 0 || bytes < 0 || bytes > limit - index) {
      throw outside(index, bytes);
    }
    return base + index;
  }

  private PayloadException outside(int index, long bytes) {
    return new PayloadException(
        "%d bytes are needed at offset %d, but the payload has %d".formatted(bytes, index, limit));
  }
}
