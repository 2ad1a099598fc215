package io.ringcall.internal;

import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;

/**
 * An interceptor that only watches calls of type {@code C}. Where it is the outermost, it may do so
 * as a plain subscriber, which puts no {@code Flux} round the call.
 */
public abstract class CallWatcher<C> {
  /**
   * Gives the subscriber that passes the call's signals on to {@code actual}.
   *
   * @return null if this call needs it to run as an ordinary interceptor
   */
  protected abstract <R> @Nullable CoreSubscriber<R> watch(
      C call, CoreSubscriber<? super R> actual);

  /** As {@link #watch}, and null for any other interceptor. */
  @SuppressWarnings("unchecked") // An interceptor watches the calls that it intercepts.
  public static <C, R> @Nullable CoreSubscriber<R> offer(
      Object outermost, C call, CoreSubscriber<? super R> actual) {
    return outermost instanceof CallWatcher<?> watcher
        ? ((CallWatcher<C>) watcher).watch(call, actual)
        : null;
  }
}
