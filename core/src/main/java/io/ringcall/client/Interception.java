package io.ringcall.client;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.internal.CallFailures;
import io.ringcall.internal.Log;
import io.ringcall.internal.caller.Route;
import io.ringcall.internal.config.Values;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.wire.Metadata;
import io.ringcall.internal.wire.NativeFrame;
import java.util.List;
import java.util.Map;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscriber;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/**
 * One subscription's way through a device's interceptors, the first outermost. The timeout covers
 * it, with a timer only where an interceptor does not pass the call on at once.
 */
final class Interception<R> implements Route.ReplyListener {
  private final List<DeviceInterceptor> chain;
  private final Route route;
  private final OutgoingCall call;
  private final Function<Route, Publisher<R>> send;
  private final EventLoop loop;
  private final long startNanos;
  private final Sinks.Empty<Void> tooSlow = Sinks.empty();

  /** Disposed once the call has been made, which then watches its own deadline, or has ended. */
  private final Disposable.Swap timer = Disposables.swap();

  private Interception(
      List<DeviceInterceptor> chain,
      Route route,
      OutgoingCall call,
      Function<Route, Publisher<R>> send) {
    this.chain = chain;
    this.route = route;
    this.call = call;
    this.send = send;
    this.loop = route.dispatcher().loop;
    this.startNanos = loop.nanoTime();
  }

  static <R> Flux<R> around(
      List<DeviceInterceptor> chain,
      Route route,
      DeviceFunction<?, ?> function,
      Function<Route, Publisher<R>> send) {
    Publisher<R> intercepted =
        subscriber -> {
          OutgoingCall call = new OutgoingCall(function, route.dispatcher());
          new Interception<>(chain, route, call, send).start(subscriber);
        };
    return Flux.from(intercepted);
  }

  private void start(Subscriber<? super R> subscriber) {
    from(0)
        .takeUntilOther(tooSlow.asMono())
        .onErrorMap(DeviceCallException.class, Interception::asLocalFailure)
        .doFinally(end -> timer.dispose())
        .subscribe(subscriber);
    if (!timer.isDisposed()) {
      startTimer();
    }
  }

  private Flux<R> from(int index) {
    return Flux.defer(
        () -> index == chain.size() ? make() : chain.get(index).intercept(call, from(index + 1)));
  }

  private Publisher<R> make() {
    // A stream outlives the timeout, so an interceptor that opens it again starts afresh.
    long spentNanos =
        call.kind().streams() && timer.isDisposed() ? 0 : loop.nanoTime() - startNanos;
    timer.dispose();
    long length = Metadata.length(call.metadata());
    if (length > NativeFrame.MAX_METADATA_LENGTH) {
      throw failure(
          Reason.TOO_LARGE,
          "the metadata takes "
              + length
              + " bytes, and the limit is "
              + NativeFrame.MAX_METADATA_LENGTH);
    }
    call.onAttempt(null);
    byte[] metadata = Metadata.encode(call.metadata());
    return send.apply(route.afterInterceptors(spentNanos, metadata, this));
  }

  @Override
  public void onSent(String replica) {
    call.onAttempt(replica);
  }

  @Override
  public void onMetadata(Map<String, String> metadata, boolean trailers) {
    call.onReplyMetadata(metadata, trailers);
  }

  private long limitNanos() {
    return call.kind().streams()
        ? Math.min(route.timeoutNanos(), route.streamTimeoutNanos())
        : route.timeoutNanos();
  }

  private void startTimer() {
    long leftNanos = limitNanos() - (loop.nanoTime() - startNanos);
    try {
      timer.update(loop.scheduler().schedule(this::onTimeout, leftNanos, TimeUnit.NANOSECONDS));
    } catch (RejectedExecutionException closed) {
      tooSlow.tryEmitError(failure(Reason.CLOSED, "the device is closed"));
    }
  }

  private void onTimeout() {
    String problem =
        "an interceptor held it for all of %s (%s)"
            .formatted(
                Values.format(limitNanos()),
                limitNanos() == route.timeoutNanos() ? "timeout" : "withStreamTimeout");
    // The call may be made on another thread at this very moment, but then it has no time left.
    tooSlow.tryEmitError(failure(Reason.TIMEOUT, problem));
  }

  private DeviceCallException failure(Reason reason, String problem) {
    return DeviceCallException.of(
        reason, false, call.function() + " on " + call.address() + ": " + problem);
  }

  // A handler that makes this call must not pass the interceptor's refusal on as its own.
  private static DeviceCallException asLocalFailure(DeviceCallException error) {
    return CallFailures.refusalIn(error) == null
        ? error
        : DeviceCallException.of(
            error.reason(), error.status(), error.mayHaveRun(), Log.describe(error), null);
  }
}
