package io.ringcall.server;

import reactor.core.publisher.Flux;

/**
 * Wraps each call and stream that a server answers, in both dialects.
 *
 * <pre>{@code
 * public <R> Flux<R> intercept(IncomingCall call, Flux<R> next) {
 *   return isValid(call.metadata().get("authorization"))
 *       ? next
 *       : Flux.error(DeviceCallException.unauthenticated("no valid token"));
 * }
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
}
