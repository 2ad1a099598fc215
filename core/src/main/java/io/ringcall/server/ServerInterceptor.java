package io.ringcall.server;

import reactor.core.publisher.Flux;

/**
 * Wraps each call and stream that a server answers, in both dialects.
 *
 * <pre>{@code
 * builder.interceptor((call, next) ->
 *     isValid(call.metadata().get("authorization"))
 *         ? next
 *         : Flux.error(DeviceCallException.unauthenticated("no valid token")));
 * }</pre>
 */
public interface ServerInterceptor {
  /**
   * Runs once for each call, on the loop, and must not block.
   *
   * @param next reads the arguments and runs the handler when subscribed to; unless the call is a
   *     stream it has at most one element
   */
  <R> Flux<R> intercept(IncomingCall call, Flux<R> next);

  /** Makes an interceptor of a lambda, where no builder takes it as one, as for a Spring bean. */
  static ServerInterceptor of(Lambda interceptor) {
    return interceptor;
  }

  /** An interceptor with no type parameter, which Java lets a lambda be. */
  @FunctionalInterface
  interface Lambda extends ServerInterceptor {
    /** As {@link #intercept}. Any result of its own must be of the function's type. */
    Flux<?> around(IncomingCall call, Flux<Object> next);

    @Override
    @SuppressWarnings("unchecked") // Results only pass through.
    default <R> Flux<R> intercept(IncomingCall call, Flux<R> next) {
      return (Flux<R>) around(call, (Flux<Object>) next);
    }
  }
}
