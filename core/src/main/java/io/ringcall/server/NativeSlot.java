package io.ringcall.server;

import io.ringcall.internal.dialect.LargeMessage;
import io.ringcall.internal.dialect.Outbox;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.Status;
import io.ringcall.internal.wire.Terms;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One slot or stream of a native connection, at the service's end. */
final class NativeSlot extends Ticket {
  private final Outbox outbox;
  private final Terms terms;
  private final Resources resources;
  private final Set<StreamCall<?, ?>> waitingForRoom;

  /** Of its latest request. */
  int id;

  private @Nullable LargeMessage largeItem;

  NativeSlot(
      Outbox outbox, Terms terms, Resources resources, Set<StreamCall<?, ?>> waitingForRoom) {
    this.outbox = outbox;
    this.terms = terms;
    this.resources = resources;
    this.waitingForRoom = waitingForRoom;
  }

  @Override
  int maxResultLength() {
    return terms.maxMessage();
  }

  @Override
  String limit() {
    return terms.describeMaxMessage();
  }

  @Override
  boolean isEncoding() {
    return outbox.isEncoding();
  }

  @Override
  SlotWriter open() {
    return outbox.open(terms.maxMessage());
  }

  @Override
  void commit(SlotWriter payload) {
    send(NativeFrame.REPLY, payload);
  }

  @Override
  void fail(int status, String text) {
    LargeMessage item = isSendingItem() ? largeItem : null;
    largeItem = null;
    if (item != null) {
      int answered = id;
      item.whenSent(() -> outbox.signal(NativeFrame.REPLY, answered, status, 0));
    } else if (text.isEmpty()
        || (outbox.isFull() && !resources.hasBacklogRoom(text.length(), outbox.unsentBytes()))) {
      outbox.signal(NativeFrame.REPLY, id, status, 0);
    } else {
      outbox.sendText(NativeFrame.REPLY, id, status, text, NativeFrame.MAX_TEXT_LENGTH);
    }
  }

  void proceed() {
    outbox.signal(NativeFrame.PROCEED, id, 0, 0);
  }

  int streamWindow() {
    return terms.streamWindow();
  }

  boolean hasRoomForItem() {
    return !outbox.isFull() && resources.allowsMoreResults(outbox.unsentBytes());
  }

  void commitItem(SlotWriter payload) {
    largeItem = send(NativeFrame.ITEM, payload);
  }

  /** Whether the last item's pieces are still leaving. Nothing with this id may overtake them. */
  boolean isSendingItem() {
    if (largeItem != null && largeItem.isSent()) {
      largeItem = null;
    }
    return largeItem != null;
  }

  void waitForRoom(StreamCall<?, ?> stream) {
    waitingForRoom.add(stream);
  }

  void stopWaitingForRoom(StreamCall<?, ?> stream) {
    waitingForRoom.remove(stream);
  }

  private @Nullable LargeMessage send(int type, SlotWriter payload) {
    if (!outbox.leavesAtOnce(payload)
        && !resources.hasBacklogRoom(payload.length(), outbox.unsentBytes())) {
      throw new Refusal(Status.RESULT_DROPPED, resources.describeBacklog());
    }
    LargeMessage large = outbox.send(payload, type, id, Status.OK, 0);
    if (large != null) {
      outbox.queue(large);
    }
    return large;
  }
}
