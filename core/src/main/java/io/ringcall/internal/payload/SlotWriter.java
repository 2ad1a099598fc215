package io.ringcall.internal.payload;

import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.NativeFrame;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes a payload into a slot, moves it to the heap if it outgrows the slot, and only counts once
 * it outgrows its limit. One that has strings or groups is drafted on the heap in any case, until
 * {@link #finish}. Reusable; it belongs to the thread that opened it, until it is closed.
 */
public final class SlotWriter extends Cursor implements PayloadWriter {
  /** What {@link #claim} returns for bytes that are counted and not stored. */
  static final int NOWHERE = -1;

  private ByteBuffer slot = NO_BYTES;
  private int slotOffset;
  private int slotCapacity;

  /** Holds drafts that fit the slot, and is never given away. */
  private ByteBuffer scratch = NO_BYTES;

  /** Of {@link #buffer}, from {@link #base}. */
  private int capacity;

  private int maxLength;

  /** The length up to which a write needs no further thought; negative once exceeded. */
  private int room;

  private long length;

  /** The length just after the count of the open group; negated once a part of it was null. */
  private long group;

  private boolean nullArgument;

  /** Whether no codec of the user's has run, which might refill an array that it has written. */
  private boolean arraysKeep;

  /** An array that has its place in {@link #array}, and is still to be copied there. */
  private byte @Nullable [] late;

  private int lateAt;

  /** Starts a payload at {@code offset}, where {@code capacity} bytes are free. */
  public void open(ByteBuffer buffer, int offset, int capacity, int maxLength) {
    lend(buffer, offset);
    this.capacity = capacity;
    this.maxLength = maxLength;
    room = Math.min(capacity, maxLength);
    length = 0;
    group = 0;
    nullArgument = false;
  }

  @Override
  void dropArray() {
    super.dropArray();
    late = null;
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

  /** Whether the payload is where it was opened, and not in an {@link #overflow}. */
  public boolean isInPlace() {
    return !onHeap || !isOpen();
  }

  /**
   * The heap buffer that has the payload from index 0, or null if it is in place. Its user may keep
   * it if the payload is longer than the slot.
   */
  public @Nullable ByteBuffer overflow() {
    copyLateArray();
    return isInPlace() ? null : buffer;
  }

  /**
   * The overflow of a payload that is not in place. Only the first {@code bytes} are sure to be
   * there, until {@link #copyLateArray}.
   */
  public ByteBuffer startOfOverflow(int bytes) {
    if (late != null && lateAt < bytes) {
      System.arraycopy(late, 0, array, lateAt, Math.min(late.length, bytes - lateAt));
    }
    return buffer;
  }

  public boolean hasLateArray() {
    return late != null;
  }

  public void copyLateArray() {
    if (late != null) {
      System.arraycopy(late, 0, array, lateAt, late.length);
      late = null;
    }
  }

  /** Says, before a codec runs, whether the arrays that it writes will stay as they are. */
  void setArraysKeep(boolean keep) {
    arraysKeep = keep;
  }

  /** Writes a whole array. The copy of a bulk argument or result waits until it is needed. */
  void writeArray(byte[] bytes) {
    if (bytes.length <= NativeFrame.EAGER_LIMIT) {
      writeBytes(bytes, 0, bytes.length);
    } else {
      writeBulkArray(bytes);
    }
  }

  private void writeBulkArray(byte[] bytes) {
    int at = claim(bytes.length);
    if (at == NOWHERE) {
      return;
    }
    // Inside a group, the array may come from a getter or an iterator that refills it.
    if (arraysKeep && onHeap && group == 0) {
      copyLateArray();
      late = bytes;
      lateAt = at;
    } else {
      buffer.put(at, bytes);
    }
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
    draft();
    writeStringInGroup(Layout.refuseNull(value));
  }

  void writeStringInGroup(String value) {
    int chars = value.length();
    writeLongInGroup(chars);
    long end = length + chars;
    if (end <= room && Utf8.encodeAscii(value, chars, array, (int) length)) {
      length = end;
    } else {
      writeAnyText(value);
    }
  }

  private void writeAnyText(String value) {
    long mark = length;
    int at = claim(Utf8.length(value));
    if (at != NOWHERE) {
      Utf8.encode(value, array, at);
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
    draft();
    return openGroup(count);
  }

  private long openGroup(int count) {
    long outer = group;
    writeLongInGroup(count);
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
    draft();
    return beginRecordInGroup();
  }

  long beginRecordInGroup() {
    descend();
    return openGroup(0);
  }

  public void endRecord(long outer) {
    long start = group < 0 ? -group : group;
    if (!exceeded()) {
      LittleEndian.putInt(array, (int) start - Long.BYTES, (int) (length - start));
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

  /** As {@link #writeAligned}, inside a group, where the payload is known to be on the heap. */
  void writeInGroup(int bytes, long bits) {
    if (claimAligned(bytes)) {
      LittleEndian.put(array, (int) length - bytes, bytes, bits);
    }
  }

  // The same for a count. It is apart so that it compiles to code small enough to be inlined.
  private void writeLongInGroup(long value) {
    if (claimAligned(Long.BYTES)) {
      LittleEndian.putLong(array, (int) length - Long.BYTES, value);
    }
  }

  /** Writes padding and takes the next bytes. Returns false if they are only counted. */
  private boolean claimAligned(int bytes) {
    long start = length;
    length = (start + 2L * bytes - 1) & -bytes;
    if (length > room && !grow(start)) {
      return false;
    }
    LittleEndian.put(array, (int) start, bytes, 0);
    return true;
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
      LittleEndian.putInt(array, (int) group - Integer.BYTES, index + 1);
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
    ByteBuffer larger =
        SpareBuffers.take((int) Math.min(maxLength, Math.max(length, 2L * capacity)));
    moveToHeap(larger, larger.capacity(), (int) stored);
    return true;
  }

  /** Sees that the payload is in {@link #array}, unless it is only being counted. */
  void draft() {
    checkOwner();
    if (!onHeap) {
      beginDraft();
    }
  }

  private void beginDraft() {
    int scratchCapacity = Math.min(capacity, MAX_SCRATCH);
    if (exceeded()) {
      return;
    }
    if (length > scratchCapacity) {
      moveToHeap(SpareBuffers.take(capacity), capacity, (int) length);
      return;
    }
    if (scratch.capacity() < scratchCapacity) {
      scratch = Body.allocate(scratchCapacity);
    }
    moveToHeap(scratch, scratchCapacity, (int) length);
  }

  @SuppressWarnings("ByteBufferBackingArray") // It is no slice.
  private void moveToHeap(ByteBuffer heap, int heapCapacity, int stored) {
    if (!onHeap) {
      slot = buffer;
      slotOffset = base;
      slotCapacity = capacity;
    }
    moveTo(heap, 0, heapCapacity, stored);
    array = heap.array();
    onHeap = true;
  }

  /** Puts a draft in its slot, if it fits. Without this, it counts as an {@link #overflow}. */
  void finish() {
    if (onHeap && length <= slotCapacity && !exceeded()) {
      moveTo(slot, slotOffset, slotCapacity, (int) length);
      onHeap = false;
    }
  }

  @SuppressWarnings("ReferenceEquality") // Buffers with equal contents are not the same memory.
  private void moveTo(ByteBuffer target, int offset, int targetCapacity, int stored) {
    if (onHeap) {
      copyLateArray();
      target.put(offset, array, 0, stored);
      if (buffer != scratch) {
        SpareBuffers.give(buffer);
      }
    } else if (stored > 0) {
      target.put(offset, buffer, base, stored);
    }
    buffer = target;
    base = offset;
    capacity = targetCapacity;
    room = Math.min(capacity, maxLength);
  }
}
