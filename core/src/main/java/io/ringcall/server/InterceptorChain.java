package io.ringcall.server;

import io.ringcall.internal.loop.EventLoop;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.util.context.ContextView;

/**
 * One call's way through a server's interceptors, the first outermost. An interceptor that returns
 * {@code next} itself leaves no operator between the handler and the call.
 */
final class InterceptorChain<A extends @Nullable Object, R> {
  private final HandlerCall<A, R> call;
  private final IncomingCall incoming;
  private final List<ServerInterceptor> interceptors;

  /** A private copy, since an interceptor may subscribe to {@code next} later, or again. */
  private final Request request;

  InterceptorChain(HandlerCall<A, R> call, IncomingCall incoming, Request request) {
    this.call = call;
    this.incoming = incoming;
    this.interceptors = call.runner.resources.interceptors;
    this.request = request.detach();
  }

  /**
   * Runs the interceptors from {@code first} on, until one returns a {@code Flux} of its own.
   *
   * @return null if none does, so that the handler is next
   */
  @SuppressWarnings("ReferenceEquality")
  @Nullable Flux<R> wrap(int first) {
    for (int index = first; index < interceptors.size(); index++) {
      int following = index + 1;
      Flux<R> next = Flux.deferContextual(context -> proceed(following, context));
      Flux<R> results = interceptors.get(index).intercept(incoming, next);
      if (results != next) {
        return Objects.requireNonNull(results, "an interceptor returned null, not a Flux");
      }
    }
    return null;
  }

  private Publisher<R> proceed(int index, ContextView context) {
    Flux<R> wrapped = wrap(index);
    if (wrapped != null) {
      return wrapped;
    }
    EventLoop loop = call.runner.loop;
    return loop.inLoop()
        ? call.invokeWithin(request, context)
        : Flux.defer(() -> call.invokeWithin(request, context))
            .subscribeOn(loop.scheduler(), false);
  }
}
