package io.ringcall.internal.flow;

import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.Feature;
import io.ringcall.internal.wire.Pack;
import java.nio.ByteBuffer;

/**
 * A burst of one stream's items, encoded as they were emitted and waiting to be sent. A source may
 * refill one object for each item, so none can wait as that object. They lie as in a {@link Pack}.
 * Owned by the loop.
 */
final class EncodedItems {
  private static final int FIRST_CAPACITY = 1024;

  private final FlowEnd end;
  private final int id;
  private final SlotWriter writer = new SlotWriter();
  private ByteBuffer bytes = Body.allocate(FIRST_CAPACITY);
  private int head;
  private int tail;
  private int count;

  /** The bytes of payload in the frame that was sent last, and the most in one of its items. */
  int sentBytes;

  int sentLongest;

  EncodedItems(FlowEnd end, int id) {
    this.end = end;
    this.id = id;
    writer.carryNull(end.terms().has(Feature.NAMES));
  }

  int count() {
    return count;
  }

  /** Throws what the owner does, with nothing added. */
  <T> void add(T item, ItemSender.Owner<T> owner) {
    makeRoom(Pack.PREFIX_LENGTH);
    int body = tail + Pack.PREFIX_LENGTH;
    writer.open(bytes, body, bytes.capacity() - body, end.terms().maxMessage());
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
      count++;
    } finally {
      writer.close();
    }
  }

  /** Sends as many as share one frame, or the first alone. Returns 0 if the link is full. */
  int sendSome() {
    int room = end.terms().has(Feature.PACKED_ITEMS) ? end.outbox.slotCapacity() : 0;
    int items = 0;
    int to = head;
    sentLongest = bytes.getInt(head);
    for (int length;
        to < tail && Pack.PREFIX_LENGTH + (length = bytes.getInt(to)) <= room - (to - head);
        items++) {
      sentLongest = Math.max(sentLongest, length);
      to += Pack.PREFIX_LENGTH + length;
    }
    if (items == 0) {
      sendFirstAlone(sentLongest);
      items = 1;
      to += Pack.PREFIX_LENGTH + sentLongest;
    } else if (!end.outbox.trySendPack(id, bytes, head, to - head)) {
      return 0;
    }
    sentBytes = to - head - items * Pack.PREFIX_LENGTH;
    count -= items;
    head = count == 0 ? 0 : to;
    tail = count == 0 ? 0 : tail;
    return items;
  }

  @SuppressWarnings("ByteBufferBackingArray") // It is no slice.
  private void sendFirstAlone(int length) {
    SlotWriter payload = end.outbox.open(end.terms().maxMessage());
    try {
      payload.writeBytes(bytes.array(), head + Pack.PREFIX_LENGTH, length);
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
