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
  private static final int NO_NULL = Integer.MAX_VALUE;
  private static final int MAX_KEPT_TEXT = 4_096;
  private static final byte[] NO_TEXT = {};

  private int position;
  private int limit;
  private @Nullable SlotReader nested;

  /** The index of the open group's first part that is null. */
  private int firstNull;

  private boolean nullArgument;

  /** The {@link HeapCost} of what has been read. */
  private long heapCost;

  /** Holds the bytes of a string on their way out of the slot, so that they need no new array. */
  private byte[] text = NO_TEXT;

  /** Starts on the {@code length} bytes at {@code offset}. */
  public void open(ByteBuffer buffer, int offset, int length) {
    lend(buffer, offset);
    position = 0;
    limit = length;
    firstNull = NO_NULL;
    nullArgument = false;
    heapCost = 0;
  }

  /** Roughly what the objects of the latest payload take beyond its own length. */
  public long heapCost() {
    return heapCost;
  }

  /** Whether the latest payload was refused for what it would decode to. */
  public boolean exceededHeap() {
    return heapCost > HeapCost.LIMIT;
  }

  /** Counts objects that are about to be made. */
  void spendHeap(long bytes) {
    heapCost += bytes;
    if (heapCost > HeapCost.LIMIT) {
      throw new PayloadException(
          "its objects would take over %d bytes, a quarter of the heap (-Xmx)"
              .formatted(HeapCost.LIMIT));
    }
  }

  /** Says that the open payload's frame was marked as having a null argument. */
  public void expectNullArgument() {
    nullArgument = true;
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
    int length = readCount(1);
    byte[] bytes = length <= text.length ? text : new byte[length];
    if (bytes != text && length <= MAX_KEPT_TEXT) {
      text = bytes;
    }
    buffer.get(take(length), bytes, 0, length);
    return Utf8.decode(bytes, length);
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
    nested.carriesNull = carriesNull;
    nested.depth = depth;
    return nested;
  }

  /** What {@link #endGroup} and {@link #endRecord} restore. Ask before beginning either. */
  public long outer() {
    return (long) limit << Integer.SIZE | firstNull;
  }

  /** Reads what {@link SlotWriter#beginGroup} wrote, and refuses as {@link #readCount} does. */
  public int beginGroup(int minBytesEach) {
    long word = readAligned(Long.BYTES);
    int nullMark = (int) (word >>> Integer.SIZE);
    if (nullMark <= 0 || !carriesNull) {
      firstNull = NO_NULL;
      return checkedCount(word, (long) minBytesEach * Byte.SIZE);
    }
    firstNull = nullMark - 1;
    // Each part takes a byte or more, but for the first null.
    int count = (int) word;
    return count == 0 ? 0 : checkedCount(Integer.toUnsignedLong(count) - 1, Byte.SIZE) + 1;
  }

  /** Whether the part at {@code index} of the open group follows, or is null. */
  public boolean beginPart(int index) {
    return index < firstNull || (index > firstNull && readBoolean());
  }

  public void endGroup(long outer) {
    firstNull = (int) outer;
  }

  /** Reads a record's count of bytes, and sees only those until {@link #endRecord}. */
  public void beginRecord() {
    descend();
    spendHeap(HeapCost.RECORD);
    int length = beginGroup(1);
    locate(position, length);
    limit = position + length;
  }

  /** Whether the record ended before the part at {@code index}, which its sender did not know. */
  public boolean endsBefore(int index) {
    return position == limit && index != firstNull;
  }

  /** Passes over what is left of the record. */
  public void endRecord(long outer) {
    position = limit;
    limit = (int) (outer >>> Integer.SIZE);
    depth--;
    endGroup(outer);
  }

  void beginArguments() {
    if (nullArgument) {
      beginGroup(1);
    }
  }

  /** Reads what {@link SlotWriter#writeAligned} wrote, with its sign. */
  long readAligned(int bytes) {
    int padding = -position & (bytes - 1);
    int at = take(padding + bytes) + padding;
    if (bytes == Long.BYTES) {
      return buffer.getLong(at);
    }
    if (bytes == Integer.BYTES) {
      return buffer.getInt(at);
    }
    return bytes == Short.BYTES ? buffer.getShort(at) : buffer.get(at);
  }

  /** Like {@link #readCount}, for elements that may be smaller than a byte. */
  public int readCountOfBits(long minBitsEach) {
    int count = checkedCount(readAligned(Long.BYTES), minBitsEach);
    // An element of less than a byte becomes a whole one.
    spendHeap(HeapCost.COUNTED + (minBitsEach < Byte.SIZE ? (long) count : 0));
    return count;
  }

  private int checkedCount(long count, long minBitsEach) {
    long bitsLeft = (long) (limit - position) * Byte.SIZE;
    // A product, as a division is slow; and of doubles, which cannot overflow.
    if (count < 0 || count > MAX_ARRAY_LENGTH || (double) count * minBitsEach > bitsLeft) {
      throw beyond(count, Math.min(bitsLeft / minBitsEach, MAX_ARRAY_LENGTH));
    }
    return (int) count;
  }

  private PayloadException beyond(long count, long most) {
    return new PayloadException(
        "a count of %s is beyond the payload: the %d bytes that remain hold at most %d"
            .formatted(Long.toUnsignedString(count), remaining(), most));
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
