package io.ringcall.internal.types;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The forms of method that Java has. */
public final class JavaForms {
  private JavaForms() {}

  public static MethodForm of(Method method, JavaType returned) {
    Class<?> raw = returned.raw();
    if (raw == Mono.class || raw == Flux.class || raw == Publisher.class) {
      return new Reactive(returned.argument(0), raw != Mono.class);
    }
    if (raw == CompletableFuture.class || raw == CompletionStage.class) {
      return new Promised(returned.argument(0));
    }
    if (Future.class.isAssignableFrom(raw) || Publisher.class.isAssignableFrom(raw)) {
      throw new IllegalArgumentException(
          "a remote method may return a value, Mono, Flux or CompletableFuture, but not "
              + raw.getTypeName());
    }
    return new Plain(method, raw == void.class ? JavaType.of(Void.class) : returned);
  }

  /** The failure of a call that completed empty, where the method cannot return null. */
  public static DeviceCallException noResult(Method method, JavaType result) {
    return DeviceCallException.of(
        Reason.PROTOCOL,
        true,
        "%s: the service gave no result, and the method's %s cannot be null"
            .formatted(nameOf(method), result.raw().getSimpleName()));
  }

  private static String nameOf(Method method) {
    return method.getDeclaringClass().getSimpleName() + "." + method.getName();
  }

  private record Reactive(JavaType result, boolean hasMany) implements MethodForm {
    @Override
    public Object fromCall(Publisher<Object> call, @Nullable Object[] arguments) {
      return call;
    }

    @Override
    public @Nullable Publisher<?> serve(
        MethodHandle invoker, Object target, @Nullable Object[] arguments) throws Throwable {
      return (Publisher<?>) (Object) invoker.invokeExact(target, arguments);
    }
  }

  /** The call starts at once, and cancelling either end's future cancels it. */
  private record Promised(JavaType result) implements MethodForm {
    @Override
    public CompletableFuture<?> fromCall(Publisher<Object> call, @Nullable Object[] arguments) {
      return Mono.from(call).toFuture();
    }

    @Override
    public @Nullable Publisher<?> serve(
        MethodHandle invoker, Object target, @Nullable Object[] arguments) throws Throwable {
      CompletionStage<?> stage =
          (CompletionStage<?>) (Object) invoker.invokeExact(target, arguments);
      return stage == null ? null : Mono.fromCompletionStage(stage);
    }
  }

  private record Plain(Method method, JavaType result) implements MethodForm {
    @Override
    public boolean blocks() {
      return true;
    }

    @Override
    public @Nullable Object fromCall(Publisher<Object> call, @Nullable Object[] arguments)
        throws Throwable {
      // Mono.block() would refuse only after it had sent the call.
      if (Schedulers.isInNonBlockingThread()) {
        throw new IllegalStateException(
            "%s is blocking, which is not supported in thread %s: call it from another thread, or let it return a Mono"
                .formatted(nameOf(method), Thread.currentThread().getName()));
      }
      Object value;
      try {
        value = Mono.from(call).block();
      } catch (RuntimeException e) {
        Throwable failure = Exceptions.unwrap(e);
        throw failure instanceof InterruptedException && !declares(failure) ? e : failure;
      }
      if (value == null && !result.nullable() && result.raw() != Void.class) {
        throw noResult(method, result);
      }
      return value;
    }

    @Override
    public Publisher<?> serve(MethodHandle invoker, Object target, @Nullable Object[] arguments)
        throws Throwable {
      return Mono.justOrEmpty((Object) invoker.invokeExact(target, arguments));
    }

    private boolean declares(Throwable failure) {
      return Arrays.stream(method.getExceptionTypes()).anyMatch(type -> type.isInstance(failure));
    }
  }
}
