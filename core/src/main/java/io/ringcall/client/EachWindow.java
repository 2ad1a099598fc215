package io.ringcall.client;

import io.ringcall.internal.HandlerContext;
import io.ringcall.internal.caller.Dispatcher;
import io.ringcall.internal.loop.Activity;
import io.ringcall.internal.loop.Chore;
import io.ringcall.internal.loop.EventLoop;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * One subscription to a {@link CallEach}. Elements that were requested, are in flight or are
 * undelivered never outnumber the slots, nor take more memory than the device has for them.
 *
 * <p>Any thread may signal. One at a time drains, and the others leave it their work. The loop
 * drains once for all the replies of a turn.
 */
final class EachWindow<A, R> implements CoreSubscriber<A>, Subscription {
  /** The loop asks for this many elements at a time, so that a slow source can be stopped. */
  private static final int ELEMENTS_PER_REQUEST = 16;

  private final CallEach<A, R> each;
  private final Dispatcher dispatcher;
  private final EventLoop loop;
  private final Context context;
  private final @Nullable LongSupplier handlersTimeLeft;
  private final boolean bare;
  private final AtomicLong demand = new AtomicLong();
  private final AtomicInteger drainers = new AtomicInteger();
  private final Disposable.Swap connecting = Disposables.swap();

  private volatile Subscription upstream = Operators.emptySubscription();
  private volatile boolean started;
  private volatile boolean cancelled;
  private volatile boolean anyFailed;
  private volatile boolean sourceDone;
  private volatile @Nullable Throwable sourceError;

  /** The source's: the outcome of its latest element. */
  private EachOutcome<R> newest = new EachOutcome<>();

  // The drainer's. The subscriber is null once it has ended.
  private @Nullable CoreSubscriber<? super R> actual;
  private final ResultsAhead memory;
  private EachOutcome<R> lastDelivered = newest;
  private int inWindow;
  private boolean awaitingConnection;

  // The loop's.
  private final Chore drainLater;
  private boolean requesting;

  @SuppressWarnings("this-escape") // The chore runs only after the first outcome.
  EachWindow(CallEach<A, R> each, CoreSubscriber<? super R> actual) {
    this.each = each;
    this.dispatcher = each.route.dispatcher();
    this.loop = dispatcher.loop;
    this.actual = actual;
    this.context = actual.currentContext();
    this.handlersTimeLeft = HandlerContext.deadlineFor(context);
    // A blocking handler's results are signalled as part of it, which a call's Mono sees to.
    this.bare = each.bare && !(handlersTimeLeft instanceof HandlerContext.BlockingRun);
    this.memory = new ResultsAhead(dispatcher, each.function.id());
    this.drainLater =
        loop.newChore(
            () -> {
              drain();
              return false;
            });
  }

  @Override
  public Context currentContext() {
    return context;
  }

  @Override
  public void onSubscribe(Subscription subscription) {
    upstream = subscription;
    if (actual != null) {
      actual.onSubscribe(this);
    }
  }

  @Override
  public void onNext(A element) {
    if (cancelled || anyFailed) {
      Operators.onDiscard(element, context);
      return;
    }
    EachOutcome<R> outcome = new EachOutcome<>();
    if (!bare) {
      CallSubscriber call = new CallSubscriber(outcome);
      append(outcome, call);
      each.call.apply(element).subscribe(call);
      disposeIfCancelled(call);
      return;
    }
    EachExchange<A, R> call = new EachExchange<>(each, element, this, outcome);
    append(outcome, call);
    call.start(inheritedNanos());
    if (!(loop.inLoop() && requesting)) {
      disposeIfCancelled(call);
    }
  }

  @Override
  public void onError(Throwable error) {
    sourceError = error;
    onComplete();
  }

  @Override
  public void onComplete() {
    sourceDone = true;
    drain();
  }

  @Override
  public void request(long n) {
    if (Operators.validate(n)) {
      demand.accumulateAndGet(n, Operators::addCap);
      started = true;
      drain();
    }
  }

  @Override
  public void cancel() {
    cancelled = true;
    upstream.cancel();
    connecting.dispose();
    drain();
  }

  boolean isCancelled() {
    return cancelled;
  }

  /** An element's call has ended. Any thread. */
  void onOutcome(EachOutcome<R> outcome, @Nullable R result, @Nullable Throwable error) {
    if (error != null) {
      anyFailed = true;
    }
    outcome.end(result, error);
    if (bare && loop.inLoop()) {
      drainLater.schedule();
    } else {
      drain();
    }
  }

  private void append(EachOutcome<R> outcome, Disposable call) {
    outcome.call = call;
    newest.link(outcome);
    newest = outcome;
  }

  // Unless this thread is the drainer, one that saw the cancel may have passed before the link.
  private void disposeIfCancelled(Disposable call) {
    VarHandle.fullFence();
    if (cancelled) {
      call.dispose();
    }
  }

  private long inheritedNanos() {
    return handlersTimeLeft == null ? HandlerContext.NO_DEADLINE : handlersTimeLeft.getAsLong();
  }

  private void drain() {
    for (int missed = drainers.getAndIncrement() == 0 ? 1 : 0; missed != 0; ) {
      try {
        emitInOrder();
        if (started && !cancelled && !sourceDone && !anyFailed) {
          refill();
        }
      } catch (Throwable e) {
        loop.log()
            .error(
                "the source or the subscriber of "
                    + each.function.name()
                    + " threw; other calls go on",
                e);
        cancel();
      }
      if (cancelled) {
        actual = null;
        memory.close();
        cancelCalls();
      }
      missed = drainers.addAndGet(-missed);
    }
  }

  private void cancelCalls() {
    for (EachOutcome<R> next; (next = lastDelivered.next()) != null; ) {
      Disposable call = next.call;
      if (call != null && !next.isDone()) {
        call.dispose();
      }
      pass(next);
    }
  }

  private void emitInOrder() {
    CoreSubscriber<? super R> subscriber = actual;
    while (subscriber != null && !cancelled) {
      boolean noMore = sourceDone;
      EachOutcome<R> next = lastDelivered.next();
      if (next == null ? !noMore : !next.isDone()) {
        return;
      }
      memory.onResult();
      Throwable error = next == null ? sourceError : next.error;
      if (next == null || error != null) {
        finish(subscriber, error);
        return;
      }
      R value = next.value;
      if ((value != null && demand.get() == 0) || yieldsTurn()) {
        return;
      }
      pass(next);
      inWindow--;
      if (value != null) {
        emit(value, subscriber);
      }
    }
  }

  private void pass(EachOutcome<R> outcome) {
    lastDelivered.unlink();
    lastDelivered = outcome;
    outcome.value = null;
    outcome.call = null;
  }

  private void emit(R value, CoreSubscriber<? super R> subscriber) {
    if (demand.get() != Long.MAX_VALUE) {
      demand.updateAndGet(left -> left == Long.MAX_VALUE ? left : left - 1);
    }
    boolean onLoop = enter(Activity.Kind.SUBSCRIBER);
    try {
      subscriber.onNext(value);
    } finally {
      exit(onLoop);
    }
  }

  private void finish(CoreSubscriber<? super R> subscriber, @Nullable Throwable error) {
    cancelled = true;
    connecting.dispose();
    boolean onLoop = enter(Activity.Kind.SUBSCRIBER);
    try {
      if (!sourceDone) {
        upstream.cancel();
      }
      if (error == null) {
        subscriber.onComplete();
      } else {
        subscriber.onError(error);
      }
    } finally {
      exit(onLoop);
    }
  }

  // With no connection the slots are unknown, so one call goes ahead to wait or time out.
  private void refill() {
    int slots = dispatcher.counters.slots();
    if (slots == 0 && !awaitingConnection) {
      connecting.update(dispatcher.replicas().awaitConnection().subscribe(on -> drain(), e -> {}));
    }
    awaitingConnection = slots == 0;
    int room = memory.book(Math.max(slots, 1) - inWindow, inWindow);
    if (bare && loop.inLoop()) {
      while (room > 0 && !sourceDone && !cancelled && !anyFailed && !yieldsTurn()) {
        int count = Math.min(room, loop.turn().isQuick() ? ELEMENTS_PER_REQUEST : 1);
        room -= count;
        requestOnLoop(count);
      }
    } else if (room > 0) {
      inWindow += room;
      upstream.request(room);
    }
  }

  private void requestOnLoop(int count) {
    inWindow += count;
    requesting = true;
    enter(Activity.Kind.SOURCE);
    try {
      upstream.request(count);
    } finally {
      exit(true);
      requesting = false;
    }
  }

  /** Whether the loop has had enough of this for now. If so, it drains again in a later turn. */
  private boolean yieldsTurn() {
    boolean spent = bare && loop.inLoop() && loop.turn().isSpent();
    if (spent) {
      drainLater.schedule();
    }
    return spent;
  }

  /** Tells the loop, if this is its thread, whose code runs until {@link #exit}. */
  private boolean enter(Activity.Kind kind) {
    boolean onLoop = loop.inLoop();
    if (onLoop) {
      loop.workFor(dispatcher.settings.classLoader());
      loop.activity().enter(kind, each.function.name());
    }
    return onLoop;
  }

  private void exit(boolean onLoop) {
    if (onLoop) {
      loop.activity().exit();
    }
  }

  private final class CallSubscriber extends BaseSubscriber<R> {
    private final EachOutcome<R> outcome;
    private @Nullable R result;

    CallSubscriber(EachOutcome<R> outcome) {
      this.outcome = outcome;
    }

    @Override
    public Context currentContext() {
      return context;
    }

    @Override
    protected void hookOnNext(R value) {
      result = value;
    }

    @Override
    protected void hookOnError(Throwable failure) {
      onOutcome(outcome, null, failure);
    }

    @Override
    protected void hookOnComplete() {
      onOutcome(outcome, result, null);
    }
  }
}
