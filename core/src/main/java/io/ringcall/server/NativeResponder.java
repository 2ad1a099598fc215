package io.ringcall.server;

import io.ringcall.internal.dialect.MetadataFrames;
import io.ringcall.internal.flow.ClaimPool;
import io.ringcall.internal.flow.FlowEnd;
import io.ringcall.internal.flow.Pace;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.Feature;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.Status;
import org.jspecify.annotations.Nullable;

/** Answers the requests that use one slot or stream index of a native connection. */
final class NativeResponder extends Responder {
  final FlowEnd end;

  /** Of the latest request. */
  int id;

  int functionId;

  /** Room for the result of a function that is known for bulk ones, until the answer. */
  ClaimPool.@Nullable Claim resultClaim;

  private final LargeResults largeResults;
  private @Nullable HeldResult held;

  private record HeldResult(Object result, Runnable retry) {}

  NativeResponder(FlowEnd end, LargeResults largeResults) {
    this.end = end;
    this.largeResults = largeResults;
  }

  /** The size of result that the function has lately given, or 0 if that fits one frame. */
  int expectedResultBytes() {
    int expected = end.resultSizes.of(functionId);
    return expected > end.outbox.slotCapacity() ? expected : 0;
  }

  @Override
  boolean holdUntilRoom(Object result, Runnable retry) {
    int expected = expectedResultBytes();
    boolean first = state() == State.RUNNING;
    if (expected == 0
        || (first && end.account.hasRoomToSend(expected))
        || end.mayProduce(expected)) {
      return false;
    }
    if (first) {
      if (!largeResults.hold(result, expected)) {
        throw new Refusal(Status.RESULT_DROPPED, end.account.describeLimit());
      }
      held = new HeldResult(result, retry);
      onResultHeld();
    }
    end.waitForRoom(retry);
    return true;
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
    int length = (int) payload.length();
    if (end.outbox.leavesAtOnce(payload)) {
      end.outbox.send(payload, NativeFrame.REPLY, id, Status.OK, 0);
      end.resultSizes.observe(functionId, length, false);
    } else {
      end.resultSizes.observe(functionId, length, length > end.outbox.slotCapacity());
      checkRoom(payload);
      end.messagesOut.send(payload, NativeFrame.REPLY, id, Status.OK, 0, Pace.PUSHED);
    }
    releaseResultMemory();
  }

  /**
   * Throws a {@link Refusal} if the open payload is a frame that has to wait, and there is no
   * memory. A large message is never refused: room for its expected size was found before it was
   * made, and one that surprises holds the function's next calls back.
   */
  private void checkRoom(SlotWriter payload) {
    if (payload.length() <= end.outbox.slotCapacity()
        && !end.account.hasRoomToSend(payload.length())) {
      throw new Refusal(Status.RESULT_DROPPED, end.account.describeLimit());
    }
  }

  @Override
  void answer(int status, String text) {
    releaseResultMemory();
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
    releaseResultMemory();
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

  void releaseResultMemory() {
    if (resultClaim != null) {
      resultClaim.release();
      resultClaim = null;
    }
    if (held != null) {
      end.stopWaitingForRoom(held.retry);
      largeResults.release(held.result);
      held = null;
    }
  }

  private boolean hasRoomFor(int bytes) {
    return !end.outbox.isFull() || end.account.hasRoomToSend(bytes);
  }
}
