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

  /** The length just after the count of the open group; negated once a part of it was null. */
  private long group;

  private boolean nullArgument;

  /** Starts a payload at {@code offset}, where {@code capacity} bytes are free. */
  public void open(ByteBuffer buffer, int offset, int capacity, int maxLength) {
    lend(buffer, offset);
    this.capacity = capacity;
    this.maxLength = maxLength;
    room = Math.min(capacity, maxLength);
    length = 0;
    onHeap = false;
    group = 0;
    nullArgument = false;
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
    writeAligned(Long.BYTES, count);
  }

  @Override
  public void writeString(String value) {
    int chars = PayloadException.refuseNull(value).length();
    writeAligned(Long.BYTES, chars);
    if (length + chars <= room && Utf8.encodeAscii(value, buffer, base + (int) length)) {
      length += chars;
    } else {
      writeAnyText(value);
    }
  }

  private void writeAnyText(String value) {
    long mark = length;
    int at = claim(Utf8.length(value));
    if (at != NOWHERE) {
      Utf8.encode(value, buffer, at);
    }
    endSized(mark);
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

  /** Whether the arguments were written as a group, which their frame must then say. */
  public boolean hasNullArgument() {
    return nullArgument;
  }

  /** Starts arguments of which one is null. They have no count otherwise. */
  public void beginArgumentsWithNull() {
    nullArgument = true;
    beginGroup(0);
  }

  /**
   * Writes the count of a list, a map or a record, whose parts follow. Returns the enclosing group,
   * for {@link #endGroup}.
   */
  public long beginGroup(int count) {
    long outer = group;
    writeAligned(Long.BYTES, count);
    group = length;
    return outer;
  }

  /**
   * Goes before each part of a group, and returns {@code present}. The high half of the count names
   * the first null, and each later part has a byte that says whether it is there. So a group with
   * no null costs nothing.
   */
  public boolean beginPart(int index, boolean present) {
    if (group < 0) {
      writeBoolean(present);
    } else if (!present) {
      markFirstNull(index);
    }
    return present;
  }

  public void endGroup(long outer) {
    group = outer;
  }

  /** As {@link #beginGroup}, for a group that counts its bytes. */
  public long beginRecord() {
    descend();
    return beginGroup(0);
  }

  public void endRecord(long outer) {
    long start = Math.abs(group);
    if (!exceeded()) {
      buffer.putInt(base + (int) start - Long.BYTES, (int) (length - start));
    }
    depth--;
    group = outer;
  }

  /** Pads to {@code bytes}, which is 1, 2, 4 or 8, and writes that many of the low bytes. */
  void writeAligned(int bytes, long bits) {
    int padding = (int) -length & (bytes - 1);
    int at = claim(padding + bytes);
    if (at != NOWHERE) {
      // The padding is shorter than the value, so one more store zeroes it with no branch.
      put(at, bytes, 0);
      put(at + padding, bytes, bits);
    }
  }

  private void put(int at, int bytes, long bits) {
    if (bytes == Long.BYTES) {
      buffer.putLong(at, bits);
    } else if (bytes == Integer.BYTES) {
      buffer.putInt(at, (int) bits);
    } else if (bytes == Short.BYTES) {
      buffer.putShort(at, (short) bits);
    } else {
      buffer.put(at, (byte) bits);
    }
  }

  private void markFirstNull(int index) {
    if (!carriesNull) {
      throw new PayloadException(
          "null cannot travel to this peer, which is Ringcall 0.1 or speaks the plain dialect");
    }
    if (!exceeded()) {
      buffer.putInt(base + (int) group - Integer.BYTES, index + 1);
    }
    group = -group;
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
