package io.ringcall.kotlin.internal;

import kotlin.coroutines.Continuation;
import kotlin.jvm.functions.Function1;
import kotlinx.coroutines.Dispatchers;
import kotlinx.coroutines.reactor.MonoKt;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** With kotlinx.coroutines, which carries cancellation and Reactor's context in both directions. */
final class CancellableCoroutines implements Coroutines {
  @Override
  public @Nullable Object await(Mono<Object> value, Continuation<Object> continuation) {
    return MonoKt.awaitSingleOrNull(value, continuation);
  }

  @Override
  public Mono<Object> start(Function1<Continuation<? super Object>, Object> body) {
    return MonoKt.mono(
        Dispatchers.getUnconfined(), (scope, continuation) -> body.invoke(continuation));
  }
}
