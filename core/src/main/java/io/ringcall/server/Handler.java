package io.ringcall.server;

import io.ringcall.DeviceFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Mono;

/**
 * One function of a service, and the code that answers it.
 *
 * @param now the same code without a publisher, for {@link Kind#NOW} alone
 */
record Handler<A extends @Nullable Object, R extends @Nullable Object>(
    DeviceFunction<A, R> function,
    Kind kind,
    Function<? super A, ? extends Publisher<? extends R>> publisher,
    @Nullable Function<? super A, ? extends R> now) {

  enum Kind {
    NOW,
    MONO,
    BLOCKING,
    STREAM
  }

  static <A extends @Nullable Object, R extends @Nullable Object> Handler<A, R> now(
      DeviceFunction<A, R> function, Function<? super A, ? extends R> code) {
    return new Handler<>(
        function, Kind.NOW, argument -> Mono.justOrEmpty(code.apply(argument)), code);
  }

  String name() {
    return function.name();
  }

  boolean isStream() {
    return kind == Kind.STREAM;
  }

  Publisher<? extends R> apply(A argument) {
    Publisher<? extends R> results = publisher.apply(argument);
    if (results == null) {
      throw new NullPointerException("the handler returned null, not a Mono or a Flux");
    }
    return results;
  }
}
