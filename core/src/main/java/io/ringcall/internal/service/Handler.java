package io.ringcall.internal.service;

import io.ringcall.DeviceFunction;
import io.ringcall.DeviceFunction.Kind;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * One function of a service, and the code that answers it.
 *
 * @param now the same code without a publisher, for {@link Mode#NOW} alone
 */
public record Handler<A extends @Nullable Object, R extends @Nullable Object>(
    DeviceFunction<A, R> function,
    Mode mode,
    Code<A, R> code,
    @Nullable Function<? super A, ? extends R> now) {

  /** Where and when the code runs. */
  public enum Mode {
    /** It answers before it returns, on the loop. */
    NOW,
    /** It returns a publisher, on the loop. */
    REACTIVE,
    /** It returns a publisher, on the blocking pool. */
    BLOCKING
  }

  /** The user's code, in one form for every kind of function. */
  public interface Code<A extends @Nullable Object, R extends @Nullable Object> {
    /** {@code items} is empty unless the function streams an argument. */
    Publisher<? extends R> run(A argument, Flux<Object> items);
  }

  public static <A extends @Nullable Object, R extends @Nullable Object> Handler<A, R> now(
      DeviceFunction<A, R> function, Function<? super A, ? extends R> code) {
    return new Handler<>(
        function, Mode.NOW, (argument, items) -> Mono.justOrEmpty(code.apply(argument)), code);
  }

  public String name() {
    return function.name();
  }

  public Kind kind() {
    return function.kind();
  }

  public Publisher<? extends R> apply(A argument, Flux<Object> items) {
    Publisher<? extends R> results = code.run(argument, items);
    if (results == null) {
      throw new NullPointerException("the handler returned null, not a Mono or a Flux");
    }
    return results;
  }
}
