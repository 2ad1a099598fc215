package io.ringcall.server;

import io.ringcall.DeviceCallException;
import io.ringcall.internal.CallFailures;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.flow.ClaimPool;
import io.ringcall.internal.flow.Demand;
import io.ringcall.internal.flow.FlowEnd;
import io.ringcall.internal.flow.ItemReceiver;
import io.ringcall.internal.flow.LargeMessage;
import io.ringcall.internal.flow.MessageReceiver;
import io.ringcall.internal.flow.Pace;
import io.ringcall.internal.loop.Activity;
import io.ringcall.internal.payload.Payloads;
import io.ringcall.internal.payload.SlotReader;
import io.ringcall.internal.payload.TrailingArray;
import io.ringcall.internal.wire.Feature;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.Status;
import io.ringcall.internal.wire.WireException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The items that follow one request, on their way from the link to the handler's {@link
 * ArgumentFlux}. Owned by the loop.
 */
final class ArgumentStream implements MessageReceiver.Recipient {
  private enum State {
    /** The handler has not subscribed, so the caller has had no credit. */
    UNSUBSCRIBED,
    OPEN,
    /** What still arrives left before the caller knew of the end, and is dropped. */
    ENDED
  }

  final ArgumentFlux flux;

  private final HandlerCall<?, ?> call;
  private final FlowEnd end;
  private final int id;
  private final ItemReceiver receiver;
  private final SlotReader reader = new SlotReader();
  private State state = State.UNSUBSCRIBED;

  ArgumentStream(HandlerCall<?, ?> call, NativeResponder responder) {
    this.call = call;
    this.end = responder.end;
    this.id = responder.id;
    this.receiver = new ItemReceiver(end.loop, call.handler.name());
    this.flux = new ArgumentFlux(end.loop, call.handler.name(), this);
  }

  /** Any thread. */
  void request(long items) {
    receiver.request(items);
  }

  /** The first CREDIT goes even with no demand, as it lets the caller complete an empty source. */
  void onSubscribed() {
    if (state == State.UNSUBSCRIBED) {
      state = State.OPEN;
      end.outbox.signal(NativeFrame.CREDIT, id, 0, receiver.open(end, id, Demand.UNBOUNDED));
    }
  }

  /** The handler wants no more items, though the call goes on. */
  void onCancelled() {
    if (stop()) {
      end.outbox.signal(NativeFrame.CANCEL, id, 0, 0);
    }
  }

  void onItem(ByteBuffer buffer, int body, int length) {
    if (takesItem(length)) {
      deliver(buffer, body, length);
    }
  }

  void onLargeItem(long length, Pace pace) {
    if (takesItem(length)) {
      end.messagesIn.expect(id, (int) length, pace, this);
    }
  }

  private boolean takesItem(long length) {
    if (state == State.ENDED) {
      return false;
    }
    checkNotInsideLargeItem();
    receiver.onItem();
    if (length > end.terms().maxMessage()) {
      throw new WireException(
          "an item takes " + length + " bytes, and " + end.terms().describeMaxMessage());
    }
    return true;
  }

  @Override
  public @Nullable TrailingArray findArray(ByteBuffer start, int length) {
    return TrailingArray.find(call.handler.function().items().orElseThrow(), start, length);
  }

  @Override
  public void onMessage(LargeMessage message, ClaimPool.@Nullable Claim claim) {
    try {
      reader.endWith(message.array);
      deliver(message.bytes, 0, message.length);
    } finally {
      reader.endWith(null);
      if (claim != null) {
        claim.release();
      }
    }
  }

  void onSourceCompleted() {
    checkNotInsideLargeItem();
    if (stop()) {
      signalEnd(null);
    }
  }

  /**
   * The caller has given the call up. The handler is not cancelled at once, which would keep the
   * error from reaching it through any asynchronous operator, but has {@code liveness} to end.
   */
  void onSourceFailed() {
    if (stop()) {
      call.runner.endWithin(call, call.runner.resources.settings.nanos(Option.LIVENESS));
      signalEnd(failure(Status.BAD_ITEMS, Status.describe(Status.BAD_ITEMS)));
    } else {
      call.runner.abort(call, Status.CANCELLED, "");
    }
  }

  /** Whoever still listens must not take the end of the call for the end of the items. */
  void onCallEnded(int status) {
    if (stop()) {
      signalEnd(
          status == Status.OK
              ? failure(Status.CANCELLED, "the handler ended before its items did")
              : failure(status, Status.describe(status)));
    }
  }

  private void deliver(ByteBuffer buffer, int offset, int length) {
    end.loop.activity().enter(Activity.Kind.HANDLER, call.handler.name());
    try {
      flux.emit(decode(buffer, offset, length));
      receiver.onConsumed(length);
    } catch (Throwable e) {
      call.fail(e);
    } finally {
      end.loop.activity().exit();
    }
  }

  private Object decode(ByteBuffer buffer, int offset, int length) {
    reader.open(buffer, offset, length);
    reader.carryNull(end.terms().has(Feature.NAMES));
    try {
      return Payloads.decodeItem(call.handler.function(), reader);
    } catch (Throwable e) {
      throw call.runner.unreadable(call.handler, "an item", Status.BAD_ITEMS, e, call);
    } finally {
      reader.close();
    }
  }

  private void signalEnd(@Nullable Throwable error) {
    end.loop.activity().enter(Activity.Kind.HANDLER, call.handler.name());
    try {
      flux.end(error);
    } catch (Throwable e) {
      call.runner.log.error(
          "the subscriber to the items of " + call.handler.name() + " threw", e, call);
      call.fail(new Refusal(Status.HANDLER_FAILED, CallRunner.SEE_THE_LOG));
    } finally {
      end.loop.activity().exit();
    }
  }

  /** Returns true the first time. */
  private boolean stop() {
    if (state == State.ENDED) {
      return false;
    }
    state = State.ENDED;
    receiver.stop();
    end.messagesIn.discard(id);
    return true;
  }

  private void checkNotInsideLargeItem() {
    if (end.messagesIn.has(id)) {
      throw new WireException("a frame of " + call.handler.name() + " overtook a large item");
    }
  }

  // The cause marks it as no fault of the handler's, so it is not logged if the handler fails by
  // it.
  private DeviceCallException failure(int status, String text) {
    String message = "the items of " + call.handler.name() + " from " + call.runner.caller;
    return DeviceCallException.of(
        CallFailures.reasonOf(status),
        status,
        true,
        message + " broke off: " + text,
        new Refusal(Status.BAD_ITEMS, text));
  }
}
