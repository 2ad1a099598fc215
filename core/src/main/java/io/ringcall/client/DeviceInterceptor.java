package io.ringcall.client;

import reactor.core.publisher.Flux;

/**
 * Wraps each of a device's calls and streams, to add metadata or to watch the outcome.
 *
 * <pre>{@code
 * public <R> Flux<R> intercept(OutgoingCall call, Flux<R> next) {
 *   return tokens.current().flatMapMany(token -> {
 *     call.putMetadata("authorization", token);
 *     return next;
 *   });
 * }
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
}
