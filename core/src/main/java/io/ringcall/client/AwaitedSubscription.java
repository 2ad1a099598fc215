package io.ringcall.client;

import io.ringcall.DeviceFunction;
import io.ringcall.internal.caller.Route;
import io.ringcall.internal.loop.EventLoop;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;

/** The subscription of a thread that blocks for its call, and so may as well turn the loop. */
final class AwaitedSubscription<A extends @Nullable Object, R> extends CallSubscription<A, R> {
  AwaitedSubscription(
      Route route, DeviceFunction<A, R> function, A argument, CoreSubscriber<? super R> actual) {
    super(route, function, argument, actual);
    // Reactor's own check does not know a thread that has borrowed the loop.
    if (route.dispatcher().loop.inLoop()) {
      throw new IllegalStateException(
          "%s on %s: block() would never end, as this thread is turning the loop"
              .formatted(function.name(), route.dispatcher().name));
    }
  }

  @Override
  void start(long firstDemand, long inheritedNanos) {
    submitAwaited(inheritedNanos);
  }

  @Override
  protected void onEnd(@Nullable R result, @Nullable Throwable error) {
    super.onEnd(result, error);
    EventLoop loop = route.dispatcher().loop;
    if (loop.inLoop()) {
      loop.loan().onWaiterAnswered();
    }
  }
}
