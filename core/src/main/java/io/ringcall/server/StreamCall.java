package io.ringcall.server;

import io.ringcall.internal.loop.Activity;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.service.Handler;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Status;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.publisher.Operators;

/**
 * A running stream. It passes the caller's demand on no faster than the window and the link take
 * the items, so a stalled caller costs a bounded queue. Signals come on any thread; the rest is the
 * loop's.
 */
final class StreamCall<A extends @Nullable Object, R> extends HandlerCall<A, R> {
  private static final int MAX_FIRST_ITEMS_AHEAD = 32;
  private static final int MIN_ITEMS_AHEAD = 2;
  private static final int MAX_ITEMS_AHEAD = 256;
  private static final int ITEMS_PER_TURN = 256;

  private final NativeSlot slot;
  private final int fullWindow;
  private final Queue<R> items = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean drainDue = new AtomicBoolean();
  private final Runnable drain = this::drain;
  private volatile boolean done;
  private volatile @Nullable Throwable error;

  /** The caller's demand that has not been passed on. */
  private long demand;

  /** Items that were requested and have not been sent. */
  private int ahead;

  private int maxAhead;
  private long window;
  private boolean draining;

  StreamCall(CallRunner runner, Handler<A, R> handler, Request request, NativeSlot slot) {
    super(runner, handler, request, slot);
    this.slot = slot;
    this.demand = request.demand;
    this.fullWindow = slot.streamWindow();
    this.window = fullWindow;
    setMaxAhead(Math.min(runner.resources.largestMessagesInBudget(), MAX_FIRST_ITEMS_AHEAD));
  }

  @Override
  void onSubscribed(Subscription subscription) {
    // A hot source may emit as soon as this returns, and must find the demand there.
    if (runner.loop.inLoop() && !slot.isEncoding()) {
      drain();
    } else {
      wake();
    }
  }

  // What a source emitted after onSubscribe must count as unsent before another stream starts.
  @Override
  void afterSubscribing() {
    if (!items.isEmpty()) {
      drain();
    }
  }

  @Override
  public void onNext(R item) {
    items.add(item);
    wake();
  }

  @Override
  public void onError(Throwable failure) {
    if (!done) {
      error = failure;
      onComplete();
    }
  }

  @Override
  public void onComplete() {
    done = true;
    wake();
  }

  @Override
  void credit(long moreItems, long moreBytes) {
    demand = Operators.addCap(demand, moreItems);
    window = Math.min(window + moreBytes, fullWindow);
    wake();
  }

  @Override
  void abort() {
    super.abort();
    slot.stopWaitingForRoom(this);
    items.clear();
  }

  void wake() {
    if (!(runner.loop.inLoop() && draining) && drainDue.compareAndSet(false, true)) {
      runner.loop.post(drain);
    }
  }

  private void drain() {
    drainDue.set(false);
    draining = true;
    boolean more = true;
    runner.loop.activity().enter(Activity.Kind.HANDLER, handler.name());
    try {
      for (int i = 0; more && i < ITEMS_PER_TURN; i++) {
        more = slot.call == this && step();
      }
    } catch (Throwable e) {
      more = false;
      if (runner.remove(this)) {
        abort();
        runner.answerFailure(handler, e, deadlineNanos, slot);
        runner.afterCall();
      }
    } finally {
      runner.loop.activity().exit();
      draining = false;
    }
    if (more) {
      wake();
    }
  }

  /** Does one thing, and returns whether there may be another to do. */
  private boolean step() {
    if (slot.isSendingItem()) {
      slot.waitForRoom(this);
      return false;
    }
    if (done && items.isEmpty()) {
      end();
      return false;
    }
    if (window <= 0) {
      return false;
    }
    if (!slot.hasRoomForItem()) {
      slot.waitForRoom(this);
      return false;
    }
    R item = items.poll();
    if (item != null) {
      send(item);
      return true;
    }
    requestMore();
    return done || !items.isEmpty();
  }

  // One at a time while the source answers at once, so that it can be stopped after any item.
  private void requestMore() {
    if (ahead == 0) {
      request(1);
    }
    if (!done && items.isEmpty() && (ahead <= maxAhead / 2 || demand <= maxAhead - ahead)) {
      request(maxAhead - ahead);
    }
  }

  private void request(int wanted) {
    Subscription subscription = upstream;
    int count = (int) Math.min(wanted, demand);
    if (subscription != null && count > 0) {
      demand = demand == Long.MAX_VALUE ? demand : demand - count;
      ahead += count;
      subscription.request(count);
    }
  }

  private void send(R item) {
    if (--ahead < 0) {
      throw new IllegalStateException("the handler's publisher emitted more than was requested");
    }
    SlotWriter payload = slot.open();
    try {
      runner.encode(handler, argument, item, payload, slot);
      long cost = NativeFrame.HEADER_LENGTH + payload.length();
      slot.commitItem(payload);
      window -= cost;
      setMaxAhead(Math.min(fullWindow / cost, maxAhead + 1));
    } finally {
      payload.close();
    }
  }

  private void setMaxAhead(long fitting) {
    maxAhead = (int) Math.max(MIN_ITEMS_AHEAD, Math.min(fitting, MAX_ITEMS_AHEAD));
  }

  private void end() {
    if (finish()) {
      Throwable failure = error;
      slot.stopWaitingForRoom(this);
      if (failure == null) {
        slot.fail(Status.OK, "");
      } else {
        runner.answerFailure(handler, failure, deadlineNanos, slot);
      }
      runner.afterCall();
    }
  }
}
