package io.ringcall.server;

import io.ringcall.internal.dialect.MetadataFrames;
import io.ringcall.internal.flow.FlowEnd;
import io.ringcall.internal.flow.Pace;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.Feature;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.Status;

/** Answers the requests that use one slot or stream index of a native connection. */
final class NativeResponder extends Responder {
  final FlowEnd end;

  /** The id of the latest request. */
  int id;

  NativeResponder(FlowEnd end) {
    this.end = end;
  }

  @Override
  int maxResultLength() {
    return end.terms().maxMessage();
  }

  @Override
  String limit() {
    return end.terms().describeMaxMessage();
  }

  @Override
  boolean isEncoding() {
    return end.outbox.isEncoding();
  }

  @Override
  SlotWriter open() {
    return end.outbox.open(maxResultLength());
  }

  @Override
  void commit(SlotWriter payload) {
    checkRoom(payload);
    end.messagesOut.send(payload, NativeFrame.REPLY, id, Status.OK, 0, Pace.PUSHED);
  }

  /** Throws a {@link Refusal} if the open payload would have to wait, and there is no memory. */
  void checkRoom(SlotWriter payload) {
    if (!end.outbox.leavesAtOnce(payload) && !end.account.hasRoomToSend(payload.length())) {
      throw new Refusal(Status.RESULT_DROPPED, end.account.describeLimit());
    }
  }

  @Override
  void answer(int status, String text) {
    if (end.messagesOut.has(id)) {
      // The reply must not overtake the pieces of a stream's last item.
      int answered = id;
      end.messagesOut.afterMessage(
          id, () -> end.outbox.signal(NativeFrame.REPLY, answered, status, 0));
    } else if (text.isEmpty() || !hasRoomFor(text.length())) {
      end.outbox.signal(NativeFrame.REPLY, id, status, 0);
    } else {
      byte[] body = Body.utf8(text, NativeFrame.MAX_TEXT_LENGTH);
      end.messagesOut.push(body, NativeFrame.REPLY, id, status);
    }
  }

  @Override
  void answerDeclared(byte[] exception) {
    int answered = id;
    Runnable reply =
        () -> end.messagesOut.push(exception, NativeFrame.REPLY, answered, Status.DECLARED_ERROR);
    boolean waits = end.messagesOut.has(id) || exception.length > end.outbox.slotCapacity();
    if (waits ? !end.account.hasRoomToSend(exception.length) : !hasRoomFor(exception.length)) {
      answer(Status.RESULT_DROPPED, end.account.describeLimit());
    } else if (end.messagesOut.has(id)) {
      end.messagesOut.afterMessage(id, reply);
    } else {
      reply.run();
    }
  }

  @Override
  boolean has(Feature feature) {
    return end.terms().has(feature);
  }

  /** Throws a {@link Refusal} if the metadata would have to wait, and there is no memory. */
  @Override
  void sendMetadata(int which, byte[] metadata) {
    if (has(Feature.REPLY_METADATA)) {
      if (!hasRoomFor(metadata.length)) {
        throw new Refusal(Status.RESULT_DROPPED, end.account.describeLimit());
      }
      MetadataFrames.send(end.outbox, id, which, metadata);
    }
  }

  private boolean hasRoomFor(int bytes) {
    return !end.outbox.isFull() || end.account.hasRoomToSend(bytes);
  }
}
