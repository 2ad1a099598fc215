package io.ringcall.kotlin.internal;

import kotlin.coroutines.Continuation;
import kotlin.jvm.functions.Function1;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Turns a {@code Mono} into a suspension, and a suspend function into a {@code Mono}. */
interface Coroutines {
  /** Gives what a suspend function returns: its value, or the sign that it has suspended. */
  @Nullable Object await(Mono<Object> value, Continuation<Object> continuation);

  Mono<Object> start(Function1<Continuation<? super Object>, Object> body);
}
