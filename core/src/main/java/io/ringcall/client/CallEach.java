package io.ringcall.client;

import io.ringcall.DeviceFunction;
import io.ringcall.internal.caller.Route;
import java.util.function.Function;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxOperator;
import reactor.core.publisher.Mono;

/**
 * One call for each element, with the results in order. {@link EachWindow} does the work.
 *
 * <p>{@code flatMapSequential} would start before there is demand, fix its window before the
 * handshake has agreed one, and let an error overtake the results before it.
 */
final class CallEach<A, R> extends FluxOperator<A, R> {
  final Route route;
  final DeviceFunction<A, R> function;

  /** An element's call as users would make it, with the device's interceptors and scheduler. */
  final Function<A, Mono<R>> call;

  /** Whether that call is nothing but an exchange, so that an element needs no {@code Mono}. */
  final boolean bare;

  private CallEach(
      Flux<? extends A> source,
      Route route,
      DeviceFunction<A, R> function,
      Function<A, Mono<R>> call,
      boolean bare) {
    super(source);
    this.route = route;
    this.function = function;
    this.call = call;
    this.bare = bare;
  }

  static <A, R> Flux<R> of(
      Flux<? extends A> source,
      Route route,
      DeviceFunction<A, R> function,
      Function<A, Mono<R>> call,
      boolean bare) {
    return onAssembly(new CallEach<>(source, route, function, call, bare));
  }

  @Override
  public void subscribe(CoreSubscriber<? super R> actual) {
    source.subscribe(new EachWindow<>(this, actual));
  }
}
