package io.ringcall.client;

import io.ringcall.DeviceFunction;
import io.ringcall.DeviceFunction.Kind;
import io.ringcall.internal.caller.Route;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;

/** A call that has not been made: each subscription makes it anew. */
final class CallMono<A extends @Nullable Object, R> extends AwaitableMono<R>
    implements ScannableCall {
  private final Route route;
  private final DeviceFunction<A, R> function;
  private final A argument;

  private CallMono(Route route, DeviceFunction<A, R> function, A argument) {
    this.route = route;
    this.function = function;
    this.argument = argument;
  }

  static <A extends @Nullable Object, R> Mono<R> of(
      Route route, DeviceFunction<A, R> function, A argument) {
    return onAssembly(new CallMono<>(route, function, argument));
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
    if (actual instanceof Waiter<? super R> waiter && function.kind() == Kind.UNARY) {
      CoreSubscriber<? super R> blocked = waiter.actual();
      blocked.onSubscribe(new AwaitedSubscription<>(route, function, argument, blocked));
    } else {
      actual.onSubscribe(new CallSubscription<>(route, function, argument, actual));
    }
  }
}
