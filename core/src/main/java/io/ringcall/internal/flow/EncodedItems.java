package io.ringcall.internal.flow;

import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.Feature;
import io.ringcall.internal.wire.Pack;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A burst of one stream's items, encoded as they were emitted and waiting to be sent. A source may
 * refill one object for each item, so none can wait as that object. They lie as in a {@link Pack}.
 * Owned by the loop.
 */
final class EncodedItems {
  private static final int FIRST_CAPACITY = 1024;

  private final FlowEnd end;
  private final int id;
  private final int maxMessage;
  private final SlotWriter writer = new SlotWriter();
  private ByteBuffer bytes = Body.allocate(FIRST_CAPACITY);
  private int head;
  private int tail;
  private int count;

  /** The most bytes in one item since there were none. */
  private int longest;

  /** Why the item after the last could not be written. It waits its turn, as those still leave. */
  private @Nullable Throwable failure;

  /** The bytes of payload in the frame that was sent last. */
  int sentBytes;

  EncodedItems(FlowEnd end, int id) {
    this.end = end;
    this.id = id;
    this.maxMessage = end.terms().maxMessage();
    writer.carryNull(end.terms().has(Feature.NAMES));
  }

  int longest() {
    return longest;
  }

  /** Whether neither an item nor a failure waits. */
  boolean isEmpty() {
    return count == 0 && failure == null;
  }

  /** Whether it has just this many items, and they leave room for more in any usual frame. */
  boolean isShortRunOf(int items) {
    return count == items && failure == null && tail <= FIRST_CAPACITY / 2;
  }

  /** Adds an item, unless an earlier one has failed. No more than {@code requested} may wait. */
  <T> void add(T item, ItemSender.Owner<T> owner, int requested) {
    try {
      if (failure == null) {
        ItemSender.checkRequested(count + 1, requested);
        write(item, owner);
      }
    } catch (Throwable e) {
      failure = e;
    }
  }

  /** Throws the failure of an item, once those before it have been sent. */
  void throwFailureIfNext() throws Throwable {
    if (failure != null && count == 0) {
      throw failure;
    }
  }

  /** Sends as many as share one frame, or the first alone. Returns 0 if the link is full. */
  int sendSome() {
    int room = end.terms().has(Feature.PACKED_ITEMS) ? end.outbox.slotCapacity() : 0;
    int items = count;
    int to = tail;
    if (tail - head > room) {
      items = 0;
      for (to = head; endOfItemAt(to) - head <= room; to = endOfItemAt(to)) {
        items++;
      }
    }
    if (items == 0) {
      items = 1;
      to = endOfItemAt(head);
      sendAlone(head + Pack.PREFIX_LENGTH, to);
    } else if (!end.outbox.trySendPack(id, bytes, head, to - head)) {
      return 0;
    }
    sentBytes = to - head - items * Pack.PREFIX_LENGTH;
    count -= items;
    head = count == 0 ? 0 : to;
    tail = count == 0 ? 0 : tail;
    return items;
  }

  private <T> void write(T item, ItemSender.Owner<T> owner) {
    makeRoom(Pack.PREFIX_LENGTH);
    int body = tail + Pack.PREFIX_LENGTH;
    writer.open(bytes, body, bytes.capacity() - body, maxMessage);
    try {
      owner.write(item, writer);
      int length = (int) writer.length();
      ByteBuffer overflow = writer.overflow();
      if (overflow != null) {
        makeRoom(Pack.PREFIX_LENGTH + length);
        bytes.put(body, overflow, 0, length);
      }
      bytes.putInt(tail, length);
      tail = body + length;
      longest = count == 0 ? length : Math.max(longest, length);
      count++;
    } finally {
      writer.close();
    }
  }

  private int endOfItemAt(int prefix) {
    return prefix + Pack.PREFIX_LENGTH + bytes.getInt(prefix);
  }

  @SuppressWarnings("ByteBufferBackingArray") // It is no slice.
  private void sendAlone(int from, int to) {
    SlotWriter payload = end.outbox.open(maxMessage);
    try {
      payload.writeBytes(bytes.array(), from, to - from);
      end.sendItem(id, payload);
    } finally {
      payload.close();
    }
  }

  private void makeRoom(int length) {
    if (length > bytes.capacity() - tail) {
      bytes = Body.allocate(Math.addExact(tail + tail / 2, length)).put(0, bytes, 0, tail);
    }
  }
}
