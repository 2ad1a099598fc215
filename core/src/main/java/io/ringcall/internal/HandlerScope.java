package io.ringcall.internal;

import java.util.Objects;
import java.util.function.Supplier;
import reactor.util.context.ContextView;

/**
 * Thread-local state that an interceptor wants round a handler's code, on whichever thread that
 * runs. The interceptor puts it in the Reactor context, under this class.
 */
@FunctionalInterface
public interface HandlerScope {
  /** The key of a second scope, which is put round the logging of a call's failure. */
  String FOR_LOGGING = "io.ringcall.logging-scope";

  /** Sets the state on this thread, and gives what restores the state before. */
  Runnable enter();

  static HandlerScope in(ContextView context) {
    HandlerScope none = () -> () -> {};
    return Objects.requireNonNull(context.getOrDefault(HandlerScope.class, none));
  }

  default <T> T call(Supplier<T> handler) {
    Runnable leave = enter();
    try {
      return handler.get();
    } finally {
      leave.run();
    }
  }

  default void run(Runnable handler) {
    call(
        () -> {
          handler.run();
          return true;
        });
  }
}
