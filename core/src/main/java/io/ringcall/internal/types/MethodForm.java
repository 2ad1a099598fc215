package io.ringcall.internal.types;

import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;

/**
 * The way in which an interface method takes its arguments and gives its results, such as in a
 * {@code Mono} or as a plain value. It is no part of the function, so each end has its own.
 */
public interface MethodForm {
  /** The type of one result, which is {@code Void} if there is none. */
  JavaType result();

  /** Whether there are many results. */
  default boolean hasMany() {
    return false;
  }

  /** Whether a call of the method waits for its result. */
  default boolean blocks() {
    return false;
  }

  /** How many of the last parameters are the language's own, and do not travel. */
  default int hiddenParameters() {
    return 0;
  }

  /** What a proxy returns for a call that has not been subscribed to yet. */
  @Nullable Object fromCall(Publisher<Object> call, @Nullable Object[] arguments) throws Throwable;

  /**
   * Calls an implementation with the arguments that travelled, and gives its results.
   *
   * @param invoker as {@link Handles#invoker} gives it, which takes the hidden parameters too
   */
  @Nullable Publisher<?> serve(MethodHandle invoker, Object target, @Nullable Object[] arguments)
      throws Throwable;
}
