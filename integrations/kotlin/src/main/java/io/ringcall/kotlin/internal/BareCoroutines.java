package io.ringcall.kotlin.internal;

import kotlin.ResultKt;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.ContinuationKt;
import kotlin.coroutines.CoroutineContext;
import kotlin.coroutines.EmptyCoroutineContext;
import kotlin.coroutines.intrinsics.IntrinsicsKt;
import kotlin.jvm.functions.Function1;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** With Kotlin's standard library alone, which has no cancellation. */
final class BareCoroutines implements Coroutines {
  @Override
  public Object await(Mono<Object> value, Continuation<Object> continuation) {
    Continuation<Object> dispatched = IntrinsicsKt.intercepted(continuation);
    value
        .singleOptional()
        .subscribe(
            result -> dispatched.resumeWith(result.orElse(null)),
            error -> dispatched.resumeWith(ResultKt.createFailure(error)));
    return IntrinsicsKt.getCOROUTINE_SUSPENDED();
  }

  @Override
  public Mono<Object> start(Function1<Continuation<? super Object>, Object> body) {
    return Mono.create(sink -> ContinuationKt.startCoroutine(body, new Completion(sink)));
  }

  private record Completion(MonoSink<Object> sink) implements Continuation<Object> {
    @Override
    public CoroutineContext getContext() {
      return EmptyCoroutineContext.INSTANCE;
    }

    @Override
    public void resumeWith(@Nullable Object outcome) {
      try {
        ResultKt.throwOnFailure(outcome);
      } catch (Throwable e) {
        sink.error(e);
        return;
      }
      sink.success(outcome);
    }
  }
}
