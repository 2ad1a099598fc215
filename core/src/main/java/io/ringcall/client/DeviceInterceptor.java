package io.ringcall.client;

import reactor.core.publisher.Flux;

/**
 * Wraps each of a device's calls and streams, to add metadata or to watch the outcome.
 *
 * <pre>{@code
 * builder.interceptor((call, next) -> tokens.current().flatMapMany(token -> {
 *   call.putMetadata("authorization", token);
 *   return next;
 * }));
 * }</pre>
 */
public interface DeviceInterceptor {
  /**
   * Runs once for each subscription, on the subscribing thread, and must not block.
   *
   * @param next makes the call when subscribed to, with the metadata put by then; unless the call
   *     is a stream it has at most one element
   */
  <R> Flux<R> intercept(OutgoingCall call, Flux<R> next);

  /** Makes an interceptor of a lambda, where no builder takes it as one, as for a Spring bean. */
  static DeviceInterceptor of(Lambda interceptor) {
    return interceptor;
  }

  /** An interceptor with no type parameter, which Java lets a lambda be. */
  @FunctionalInterface
  interface Lambda extends DeviceInterceptor {
    /** As {@link #intercept}. Any result of its own must be of the function's type. */
    Flux<?> around(OutgoingCall call, Flux<Object> next);

    @Override
    @SuppressWarnings("unchecked") // Results only pass through.
    default <R> Flux<R> intercept(OutgoingCall call, Flux<R> next) {
      return (Flux<R>) around(call, (Flux<Object>) next);
    }
  }
}
