package io.ringcall.client;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.client.AwaitableMono.Waiter;
import io.ringcall.internal.CallWatcher;
import io.ringcall.internal.caller.Route;
import io.ringcall.internal.config.Values;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.wire.Metadata;
import io.ringcall.internal.wire.NativeFrame;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.CorePublisher;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;

/**
 * One subscription's way through a device's interceptors, the first outermost. If each returns
 * {@code next} itself, a single call goes straight to its subscriber, with no operator between.
 *
 * <p>The timeout covers the interceptors. A call that has been made watches its own deadline, so
 * there is a timer only if they still hold it when the subscribing thread returns.
 */
final class Interception<R> implements Route.ReplyListener {
  /** The interceptors have neither made the call nor ended it. */
  private static final int HELD = 0;

  /** The timer will never signal. */
  private static final int RELEASED = 1;

  /** The timer has taken the last signal. */
  private static final int EXPIRED = 2;

  @SuppressWarnings("rawtypes") // A class literal has no type arguments.
  private static final AtomicIntegerFieldUpdater<Interception> STATE =
      AtomicIntegerFieldUpdater.newUpdater(Interception.class, "state");

  private final Plan<R> plan;
  private final OutgoingCall call;
  private final long startNanos;
  private volatile int state;
  private volatile @Nullable Disposable timer;

  /** What every subscription does. {@code send} gives the call that is inside the interceptors. */
  record Plan<R>(
      List<DeviceInterceptor> chain,
      Route route,
      DeviceFunction<?, ?> function,
      Function<Route, CorePublisher<R>> send) {
    Mono<R> toMono() {
      return InterceptedMono.of(this);
    }

    Flux<R> toFlux() {
      return Flux.from(subscriber -> subscribe(Operators.toCoreSubscriber(subscriber)));
    }

    private void subscribe(CoreSubscriber<? super R> actual) {
      OutgoingCall call = new OutgoingCall(function, route.dispatcher());
      CoreSubscriber<R> watcher = CallWatcher.offer(chain.get(0), call, actual);
      if (watcher == null) {
        new Interception<>(this, call).start(0, actual);
        return;
      }
      CoreSubscriber<R> watched = actual instanceof Waiter ? new Waiter<>(watcher) : watcher;
      if (chain.size() > 1 || call.kind().streams()) {
        new Interception<>(this, call).start(1, watched);
      } else {
        send.apply(route).subscribe(watched);
      }
    }
  }

  private Interception(Plan<R> plan, OutgoingCall call) {
    this.plan = plan;
    this.call = call;
    this.startNanos = loop().nanoTime();
  }

  private void start(int first, CoreSubscriber<? super R> actual) {
    CorePublisher<R> results;
    boolean direct = false;
    try {
      results = wrap(first);
      if (results == null) {
        results = make(spentNanos());
        direct = !call.kind().streams();
        STATE.lazySet(this, RELEASED);
      }
    } catch (Throwable e) {
      results = Flux.error(Operators.onOperatorError(e, actual.currentContext()));
    }
    if (direct) {
      results.subscribe(actual);
      return;
    }
    InterceptedSubscription<R> subscription =
        InterceptedSubscription.of(this, actual, call.kind().streams());
    results.subscribe(subscription);
    if (state == HELD) {
      startTimer(subscription);
    }
  }

  /**
   * Runs the interceptors from {@code first} on, until one returns a {@code Flux} of its own.
   *
   * @return null if none does, so that the call is next
   */
  @SuppressWarnings("ReferenceEquality")
  private @Nullable Flux<R> wrap(int first) {
    for (int index = first; index < plan.chain.size(); index++) {
      int following = index + 1;
      Flux<R> next = Flux.defer(() -> proceed(following));
      Flux<R> results = plan.chain.get(index).intercept(call, next);
      if (results != next) {
        return Objects.requireNonNull(results, "an interceptor returned null, not a Flux");
      }
    }
    return null;
  }

  private CorePublisher<R> proceed(int index) {
    Flux<R> wrapped = wrap(index);
    if (wrapped != null) {
      return wrapped;
    }
    boolean again = !release() && isReleased();
    // A stream outlives the timeout, so an interceptor that opens it again starts afresh.
    return make(again && call.kind().streams() ? 0 : spentNanos());
  }

  private CorePublisher<R> make(long spentNanos) {
    byte[] metadata = Metadata.encode(call.entries(), NativeFrame.MAX_METADATA_LENGTH);
    if (metadata == null) {
      throw failure(
          Reason.TOO_LARGE,
          "the metadata takes %d bytes, and the limit is %d"
              .formatted(Metadata.length(call.entries()), NativeFrame.MAX_METADATA_LENGTH));
    }
    call.onAttempt(null);
    return plan.send.apply(plan.route.afterInterceptors(spentNanos, metadata, this));
  }

  @Override
  public void onSent(String replica) {
    call.onAttempt(replica);
  }

  @Override
  public void onMetadata(Map<String, String> metadata, boolean trailers) {
    call.onReplyMetadata(metadata, trailers);
  }

  /** Stops the timer. Returns false if the call was no longer held. */
  boolean release() {
    if (state != HELD || !STATE.compareAndSet(this, HELD, RELEASED)) {
      return false;
    }
    Disposable scheduled = timer;
    if (scheduled != null) {
      scheduled.dispose();
    }
    return true;
  }

  boolean isReleased() {
    return state == RELEASED;
  }

  private void startTimer(InterceptedSubscription<R> subscription) {
    try {
      Runnable onTimeout = () -> expire(subscription, heldTooLong());
      long leftNanos = limitNanos() - spentNanos();
      Disposable scheduled =
          loop().scheduler().schedule(onTimeout, leftNanos, TimeUnit.NANOSECONDS);
      timer = scheduled;
      if (state != HELD) {
        scheduled.dispose();
      }
    } catch (RejectedExecutionException closed) {
      expire(subscription, failure(Reason.CLOSED, "the device is closed"));
    }
  }

  // The call may be made on another thread at this very moment, but then it has no time left.
  private void expire(InterceptedSubscription<R> subscription, DeviceCallException failure) {
    if (STATE.compareAndSet(this, HELD, EXPIRED)) {
      subscription.expire(failure);
    }
  }

  private EventLoop loop() {
    return plan.route.dispatcher().loop;
  }

  private DeviceCallException heldTooLong() {
    String setting = limitNanos() == plan.route.timeoutNanos() ? "timeout" : "withStreamTimeout";
    return failure(
        Reason.TIMEOUT,
        "an interceptor held it for all of %s (%s)"
            .formatted(Values.format(limitNanos()), setting));
  }

  private DeviceCallException failure(Reason reason, String problem) {
    return DeviceCallException.of(
        reason, false, call.function() + " on " + call.address() + ": " + problem);
  }

  private long spentNanos() {
    return loop().nanoTime() - startNanos;
  }

  private long limitNanos() {
    Route route = plan.route;
    return call.kind().streams()
        ? Math.min(route.timeoutNanos(), route.streamTimeoutNanos())
        : route.timeoutNanos();
  }

  private static final class InterceptedMono<R> extends AwaitableMono<R> {
    private final Plan<R> plan;

    private InterceptedMono(Plan<R> plan) {
      this.plan = plan;
    }

    static <R> Mono<R> of(Plan<R> plan) {
      return onAssembly(new InterceptedMono<>(plan));
    }

    @Override
    Route route() {
      return plan.route;
    }

    @Override
    public void subscribe(CoreSubscriber<? super R> actual) {
      plan.subscribe(actual);
    }
  }
}
