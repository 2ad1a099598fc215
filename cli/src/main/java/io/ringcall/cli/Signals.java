package io.ringcall.cli;

import io.ringcall.internal.Log;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.atomic.AtomicBoolean;
import picocli.CommandLine.ExitCode;
import reactor.core.publisher.Mono;

/**
 * SIGTERM and SIGINT. A shutdown hook would not do: it cannot choose the exit status, and the
 * library's and the user's hooks would run while calls were still finishing.
 */
final class Signals {
  private Signals() {}

  /** Completes at the first signal. The second ends the process at once. */
  static Mono<Void> stopRequests() {
    return Mono.create(
        sink -> {
          AtomicBoolean asked = new AtomicBoolean();
          Runnable onSignal =
              () -> {
                if (asked.getAndSet(true)) {
                  System.exit(ExitCode.SOFTWARE);
                }
                sink.success();
              };
          handle("TERM", onSignal);
          handle("INT", onSignal);
        });
  }

  // By reflection, because javac's warning about sun.misc cannot be suppressed.
  private static void handle(String name, Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      MethodHandle run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(action);
      signal
          .getMethod("handle", signal, handler)
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance(name),
              MethodHandleProxies.asInterfaceInstance(
                  handler, MethodHandles.dropArguments(run, 0, signal)));
    } catch (ReflectiveOperationException e) {
      Log.warn("SIG" + name + " will not let calls finish, as this JVM cannot handle it: " + e);
    }
  }
}
