package io.ringcall.client;

import io.ringcall.DeviceFunction;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;

/** A stream that has not been opened: each subscription opens it anew. */
final class StreamFlux<A extends @Nullable Object, R> extends Flux<R> {
  private final Route route;
  private final DeviceFunction<A, R> function;
  private final A argument;

  private StreamFlux(Route route, DeviceFunction<A, R> function, A argument) {
    this.route = route;
    this.function = function;
    this.argument = argument;
  }

  static <A extends @Nullable Object, R> Flux<R> of(
      Route route, DeviceFunction<A, R> function, A argument) {
    return onAssembly(new StreamFlux<>(route, function, argument));
  }

  @Override
  public void subscribe(CoreSubscriber<? super R> actual) {
    actual.onSubscribe(new Stream<>(route, function, argument, actual));
  }
}
