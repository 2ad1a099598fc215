package io.ringcall.internal.payload;

import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes a payload into a slot, moves it to the heap if it outgrows the slot, and only counts once
 * it outgrows its limit. Reusable; it belongs to the thread that opened it, until it is closed.
 */
public final class SlotWriter extends Cursor implements PayloadWriter {
  /** What {@link #claim} returns for bytes that are counted and not stored. */
  static final int NOWHERE = -1;

  private int capacity;
  private int maxLength;

  /** The length up to which a write needs no further thought; negative once exceeded. */
  private int room;

  private long length;
  private boolean onHeap;

  /** Starts a payload at {@code offset}, where {@code capacity} bytes are free. */
  public void open(ByteBuffer buffer, int offset, int capacity, int maxLength) {
    lend(buffer, offset);
    this.capacity = capacity;
    this.maxLength = maxLength;
    room = Math.min(capacity, maxLength);
    length = 0;
    onHeap = false;
  }

  /** Allows {@code bytes} more. A payload that has exceeded its limit stays exceeded. */
  public void extendLimit(int bytes) {
    maxLength = (int) Math.min((long) maxLength + bytes, MAX_ARRAY_LENGTH);
    if (!exceeded()) {
      room = Math.min(capacity, maxLength);
    }
  }

  /** The bytes written, stored or not. */
  public long length() {
    return length;
  }

  /** Whether the payload passed its limit, so that only its length is known. */
  public boolean exceeded() {
    return room < 0;
  }

  /** The heap buffer that has the payload from index 0, or null if it is in place. */
  public @Nullable ByteBuffer overflow() {
    return onHeap && isOpen() ? buffer : null;
  }

  @Override
  public void writeBoolean(boolean value) {
    writeByte(value ? (byte) 1 : (byte) 0);
  }

  @Override
  public void writeByte(byte value) {
    int at = claim(Byte.BYTES);
    if (at != NOWHERE) {
      buffer.put(at, value);
    }
  }

  @Override
  public void writeShort(short value) {
    int at = claim(Short.BYTES);
    if (at != NOWHERE) {
      buffer.putShort(at, value);
    }
  }

  @Override
  public void writeInt(int value) {
    int at = claim(Integer.BYTES);
    if (at != NOWHERE) {
      buffer.putInt(at, value);
    }
  }

  @Override
  public void writeLong(long value) {
    int at = claim(Long.BYTES);
    if (at != NOWHERE) {
      buffer.putLong(at, value);
    }
  }

  @Override
  public void writeFloat(float value) {
    int at = claim(Float.BYTES);
    if (at != NOWHERE) {
      buffer.putFloat(at, value);
    }
  }

  @Override
  public void writeDouble(double value) {
    int at = claim(Double.BYTES);
    if (at != NOWHERE) {
      buffer.putDouble(at, value);
    }
  }

  @Override
  public void writeBytes(byte[] bytes) {
    writeBytes(bytes, 0, bytes.length);
  }

  @Override
  public void writeBytes(byte[] bytes, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    int at = claim(length);
    if (at != NOWHERE) {
      buffer.put(at, bytes, offset, length);
    }
  }

  @Override
  public void writeBytes(PayloadReader source, int index, int length) {
    SlotReader reader = (SlotReader) source;
    int from = reader.locate(index, length);
    int at = claim(length);
    if (at != NOWHERE) {
      buffer.put(at, reader.buffer, from, length);
    }
  }

  @Override
  public void writeCount(int count) {
    if (count < 0) {
      throw new PayloadException("a count cannot be negative: " + count);
    }
    align(Long.BYTES);
    writeLong(count);
  }

  @Override
  public void writeString(String value) {
    long bytes = Utf8.length(PayloadException.refuseNull(value));
    align(Long.BYTES);
    writeLong(bytes);
    int at = claim(bytes);
    if (at != NOWHERE) {
      Utf8.encode(value, buffer, at);
    }
  }

  @Override
  public void align(int bytes) {
    int padding = padding(length, bytes);
    int at = claim(padding);
    for (int i = 0; at != NOWHERE && i < padding; i++) {
      buffer.put(at + i, (byte) 0);
    }
  }

  @Override
  public OutputStream asOutputStream() {
    int loan = loan();
    return new OutputStream() {
      @Override
      public void write(int value) {
        checkLoan(loan);
        writeByte((byte) value);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) {
        checkLoan(loan);
        writeBytes(bytes, offset, length);
      }
    };
  }

  /** Leaves room for a count of the bytes that follow, and returns a mark for {@link #endSized}. */
  public long beginSized() {
    writeCount(0);
    return length;
  }

  /** Fills in the count that {@link #beginSized} left room for. */
  public void endSized(long mark) {
    checkOwner();
    if (!exceeded()) {
      buffer.putLong(base + (int) mark - Long.BYTES, length - mark);
    }
  }

  /** Takes the next bytes and returns their index in {@link #buffer}, which it may replace. */
  int claim(long bytes) {
    checkOwner();
    long start = length;
    length = start + bytes;
    return length <= room || grow(start) ? base + (int) start : NOWHERE;
  }

  private boolean grow(long stored) {
    if (exceeded() || length > maxLength) {
      room = -1;
      return false;
    }
    int larger = (int) Math.min(maxLength, Math.max(length, 2L * capacity));
    buffer =
        ByteBuffer.allocate(larger)
            .order(ByteOrder.LITTLE_ENDIAN)
            .put(0, buffer, base, (int) stored);
    base = 0;
    capacity = larger;
    room = larger;
    onHeap = true;
    return true;
  }
}
