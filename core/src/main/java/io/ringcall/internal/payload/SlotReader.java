package io.ringcall.internal.payload;

import io.ringcall.PayloadReader;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads a payload in place. The bytes are untrusted and may change meanwhile, so each length is
 * read once. Reusable; it belongs to the thread that opened it, until it is closed.
 */
public final class SlotReader extends Cursor implements PayloadReader {
  private static final int NO_NULL = Integer.MAX_VALUE;

  private int position;
  private int limit;
  private @Nullable SlotReader nested;

  /** The index of the open group's first part that is null. */
  private int firstNull;

  private boolean nullArgument;

  /** The {@link HeapCost} of what has been read. */
  private long heapCost;

  /** What holds a copy of a slot's payload. One over {@link #MAX_SCRATCH} is a borrowed spare. */
  private ByteBuffer scratch = NO_BYTES;

  private @Nullable TrailingArray trailing;

  /** Starts on the {@code length} bytes at {@code offset}. */
  public void open(ByteBuffer buffer, int offset, int length) {
    lend(buffer, offset);
    position = 0;
    limit = length;
    firstNull = NO_NULL;
    nullArgument = false;
    heapCost = 0;
  }

  /**
   * Says that the payload's last bytes are in this array, and not in its buffer. Call it again with
   * null unless the payload is read to its end.
   */
  public void endWith(@Nullable TrailingArray array) {
    trailing = array;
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
      throw HeapCost.exceeded();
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
    return copyOf(take(length), length);
  }

  /** An array, for the caller to keep, of the bytes that {@link #take} has passed over. */
  byte[] copyOf(int at, int length) {
    if (buffer.hasArray()) {
      return takeFromHeap(at, length);
    }
    byte[] bytes = new byte[length];
    buffer.get(at, bytes);
    return bytes;
  }

  @SuppressWarnings("ByteBufferBackingArray") // The offset is added.
  private byte[] takeFromHeap(int at, int length) {
    TrailingArray last = trailing;
    if (last != null && at == last.offset() && length == last.bytes().length) {
      trailing = null;
      return last.bytes();
    }
    // Made so, the new array is not zeroed first.
    int from = buffer.arrayOffset() + at;
    return Arrays.copyOfRange(buffer.array(), from, from + length);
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
    fetch();
    return readStringInGroup();
  }

  String readStringInGroup() {
    int length = checkedByteCount(readFetchedLong());
    spendHeap(HeapCost.COUNTED);
    int at = position;
    position += length;
    return Utf8.decode(array, at, length);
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
    fetch();
    return beginGroup(readFetchedLong(), minBytesEach);
  }

  private int beginGroup(long word, int minBytesEach) {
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
    fetch();
    beginRecordInGroup();
  }

  void beginRecordInGroup() {
    descend();
    spendHeap(HeapCost.RECORD);
    long word = readFetchedLong();
    firstNull = NO_NULL;
    limit = position + (holds(word) ? (int) word : beginRecordWithNull(word));
  }

  private int beginRecordWithNull(long word) {
    int length = beginGroup(word, 1);
    locate(position, length);
    return length;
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

  /** As {@link #readAligned}, inside a group, where the payload is known to be on the heap. */
  long readInGroup(int bytes) {
    return LittleEndian.get(array, takeAligned(bytes), bytes);
  }

  private long readFetchedLong() {
    return LittleEndian.getLong(array, takeAligned(Long.BYTES));
  }

  /** Passes over padding and a value, and returns the value's index in {@link #array}. */
  private int takeAligned(int bytes) {
    int start = (position + bytes - 1) & -bytes;
    if (start > limit - bytes) {
      throw outside(position, start + bytes - position);
    }
    position = start + bytes;
    return start;
  }

  /** Sees that the payload is in {@link #array}. No record can have narrowed it before this. */
  void fetch() {
    checkOwner();
    if (!onHeap) {
      fetchAll();
    }
  }

  @SuppressWarnings("ByteBufferBackingArray") // Both arrays start where their payload does.
  private void fetchAll() {
    onHeap = true;
    if (buffer.hasArray() && buffer.arrayOffset() + base == 0) {
      array = buffer.array();
      return;
    }
    if (scratch.capacity() < limit) {
      int doubled = Math.min(2 * scratch.capacity(), MAX_SCRATCH);
      scratch = SpareBuffers.take(Math.max(limit, doubled));
    }
    array = scratch.array();
    buffer.get(base, array, 0, limit);
  }

  @Override
  void dropArray() {
    super.dropArray();
    if (scratch.capacity() > MAX_SCRATCH) {
      SpareBuffers.give(scratch);
      scratch = NO_BYTES;
    }
  }

  /** Like {@link #readCount}, for elements that may be smaller than a byte. */
  public int readCountOfBits(long minBitsEach) {
    int count = checkedCount(readAligned(Long.BYTES), minBitsEach);
    // An element of less than a byte becomes a whole one.
    spendHeap(HeapCost.COUNTED + (minBitsEach < Byte.SIZE ? (long) count : 0));
    return count;
  }

  private boolean holds(long bytes) {
    return bytes >= 0 && bytes <= limit - position;
  }

  private int checkedByteCount(long count) {
    if (!holds(count)) {
      throw beyond(count, limit - position);
    }
    return (int) count;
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
