package io.ringcall.client;

import io.ringcall.DeviceFunction;
import io.ringcall.internal.caller.Route;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;

/**
 * A call that streams in either direction, and has not been made: each subscription makes it anew.
 */
final class StreamFlux<A extends @Nullable Object, R> extends Flux<R> implements ScannableCall {
  private final Route route;
  private final DeviceFunction<A, R> function;
  private final A argument;

  /** Null unless the function streams an argument. */
  private final @Nullable Publisher<?> items;

  private StreamFlux(
      Route route, DeviceFunction<A, R> function, A argument, @Nullable Publisher<?> items) {
    this.route = route;
    this.function = function;
    this.argument = argument;
    this.items = items;
  }

  static <A extends @Nullable Object, R> Flux<R> of(
      Route route, DeviceFunction<A, R> function, A argument, @Nullable Publisher<?> items) {
    return onAssembly(new StreamFlux<>(route, function, argument, items));
  }

  @Override
  public Route route() {
    return route;
  }

  @Override
  public String stepName() {
    return function.name();
  }

  @Override
  public void subscribe(CoreSubscriber<? super R> actual) {
    actual.onSubscribe(
        items == null
            ? new CallSubscription<>(route, function, argument, actual)
            : new SourcedSubscription<>(route, function, argument, items, actual));
  }
}
