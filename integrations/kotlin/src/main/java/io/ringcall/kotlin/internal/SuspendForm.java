package io.ringcall.kotlin.internal;

import io.ringcall.internal.types.Handles;
import io.ringcall.internal.types.JavaForms;
import io.ringcall.internal.types.JavaType;
import io.ringcall.internal.types.MethodForm;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Objects;
import kotlin.coroutines.Continuation;
import kotlin.jvm.functions.Function1;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Mono;

/** A suspend function. Its implementation starts on the loop, as a {@code Mono}'s does. */
record SuspendForm(Method method, JavaType result, Coroutines coroutines) implements MethodForm {
  static MethodForm of(Method method, JavaType result, boolean hasCoroutines) {
    return new SuspendForm(
        method, result, hasCoroutines ? new CancellableCoroutines() : new BareCoroutines());
  }

  @Override
  public int hiddenParameters() {
    return 1;
  }

  @Override
  @SuppressWarnings("unchecked") // It takes what the function gives, which is what the call does.
  public @Nullable Object fromCall(Publisher<Object> call, @Nullable Object[] arguments) {
    Mono<Object> value = Mono.from(call);
    if (!result.nullable()) {
      value = value.switchIfEmpty(Mono.error(() -> JavaForms.noResult(method, result)));
    }
    Object continuation = Objects.requireNonNull(arguments[arguments.length - 1]);
    return coroutines.await(value, (Continuation<Object>) continuation);
  }

  @Override
  public Publisher<?> serve(MethodHandle invoker, Object target, @Nullable Object[] arguments) {
    Function1<Continuation<? super Object>, Object> body =
        continuation -> {
          @Nullable Object[] all = Arrays.copyOf(arguments, arguments.length + 1);
          all[arguments.length] = continuation;
          try {
            return (Object) invoker.invokeExact(target, all);
          } catch (Throwable e) {
            throw Handles.rethrow(e);
          }
        };
    return coroutines.start(body);
  }
}
