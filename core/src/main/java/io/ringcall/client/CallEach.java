package io.ringcall.client;

import io.ringcall.internal.caller.Dispatcher;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxOperator;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * One call for each element, with the results in order. Elements that were requested, are in flight
 * or are undelivered never outnumber the slots, nor take more memory than the device has for them.
 *
 * <p>{@code flatMapSequential} would start before there is demand, fix its window before the
 * handshake has agreed one, and let an error overtake the results before it.
 */
final class CallEach<A, R> extends FluxOperator<A, R> {
  private final Dispatcher dispatcher;
  private final int functionId;
  private final Function<A, Mono<R>> call;

  private CallEach(
      Flux<? extends A> source, Dispatcher dispatcher, int functionId, Function<A, Mono<R>> call) {
    super(source);
    this.dispatcher = dispatcher;
    this.functionId = functionId;
    this.call = call;
  }

  static <A, R> Flux<R> of(
      Flux<? extends A> source, Dispatcher dispatcher, int functionId, Function<A, Mono<R>> call) {
    return onAssembly(new CallEach<>(source, dispatcher, functionId, call));
  }

  @Override
  public void subscribe(CoreSubscriber<? super R> actual) {
    source.subscribe(new Window(actual));
  }

  /** Any thread may signal. One at a time drains, and the others leave it their work. */
  private final class Window implements CoreSubscriber<A>, Subscription {
    private final Context context;
    private final Queue<Outcome> inOrder = new ConcurrentLinkedQueue<>();
    private final AtomicLong demand = new AtomicLong();
    private final AtomicInteger drainers = new AtomicInteger();
    private final Disposable.Swap connecting = Disposables.swap();

    private volatile Subscription upstream = Operators.emptySubscription();
    private volatile boolean started;
    private volatile boolean cancelled;
    private volatile boolean anyFailed;
    private volatile boolean sourceDone;
    private volatile @Nullable Throwable sourceError;

    // The drainer's. The subscriber is null once it has ended.
    private @Nullable CoreSubscriber<? super R> actual;
    private final ResultsAhead memory = new ResultsAhead(dispatcher, functionId);
    private int inWindow;
    private boolean awaitingConnection;

    Window(CoreSubscriber<? super R> actual) {
      this.actual = actual;
      this.context = actual.currentContext();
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
      Outcome outcome = new Outcome(this);
      inOrder.add(outcome);
      call.apply(element).subscribe(outcome);
      if (cancelled) {
        outcome.dispose();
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

    void drain() {
      for (int missed = drainers.getAndIncrement() == 0 ? 1 : 0; missed != 0; ) {
        emitInOrder();
        if (cancelled) {
          actual = null;
          memory.close();
          for (Outcome outcome; (outcome = inOrder.poll()) != null; ) {
            outcome.dispose();
          }
        } else if (started && !sourceDone && !anyFailed) {
          refill();
        }
        missed = drainers.addAndGet(-missed);
      }
    }

    private void emitInOrder() {
      CoreSubscriber<? super R> subscriber = actual;
      while (subscriber != null && !cancelled) {
        boolean noMore = sourceDone;
        Outcome next = inOrder.peek();
        if (next == null ? !noMore : !next.done) {
          return;
        }
        memory.onResult();
        Throwable error = next == null ? sourceError : next.error;
        if (next == null || error != null) {
          finish(subscriber, error);
          return;
        }
        R value = next.value;
        if (value != null && demand.get() == 0) {
          return;
        }
        inOrder.remove();
        inWindow--;
        if (value != null) {
          demand.updateAndGet(left -> left == Long.MAX_VALUE ? left : left - 1);
          subscriber.onNext(value);
        }
      }
    }

    private void finish(CoreSubscriber<? super R> subscriber, @Nullable Throwable error) {
      cancelled = true;
      connecting.dispose();
      if (!sourceDone) {
        upstream.cancel();
      }
      if (error == null) {
        subscriber.onComplete();
      } else {
        subscriber.onError(error);
      }
    }

    // With no connection the slots are unknown, so one call goes ahead to wait or time out.
    private void refill() {
      int slots = dispatcher.counters.slots();
      if (slots == 0 && !awaitingConnection) {
        connecting.update(
            dispatcher.replicas().awaitConnection().subscribe(on -> drain(), e -> {}));
      }
      awaitingConnection = slots == 0;
      int room = memory.book(Math.max(slots, 1) - inWindow, inWindow);
      if (room > 0) {
        inWindow += room;
        upstream.request(room);
      }
    }
  }

  private final class Outcome extends BaseSubscriber<R> {
    private final Window window;
    @Nullable R value;
    @Nullable Throwable error;
    volatile boolean done;

    Outcome(Window window) {
      this.window = window;
    }

    @Override
    public Context currentContext() {
      return window.context;
    }

    @Override
    protected void hookOnNext(R result) {
      value = result;
    }

    @Override
    protected void hookOnError(Throwable failure) {
      error = failure;
      window.anyFailed = true;
      hookOnComplete();
    }

    @Override
    protected void hookOnComplete() {
      done = true;
      window.drain();
    }
  }
}
