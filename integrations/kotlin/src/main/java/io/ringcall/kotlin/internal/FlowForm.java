package io.ringcall.kotlin.internal;

import io.ringcall.internal.types.JavaType;
import io.ringcall.internal.types.MethodForm;
import io.ringcall.internal.types.StreamForm;
import java.lang.invoke.MethodHandle;
import kotlin.coroutines.EmptyCoroutineContext;
import kotlinx.coroutines.flow.Flow;
import kotlinx.coroutines.reactive.ReactiveFlowKt;
import kotlinx.coroutines.reactor.ReactorFlowKt;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

/** A {@code Flow}, wherever Java has a {@code Flux}. Demand and cancellation pass through. */
record FlowForm(JavaType result) implements MethodForm {
  static MethodForm ofResults(JavaType item) {
    return new FlowForm(item);
  }

  static StreamForm ofParameter() {
    return new StreamForm() {
      @Override
      public Publisher<?> itemsOf(Object argument) {
        return toFlux(argument);
      }

      @Override
      public Object argumentOf(Flux<Object> items) {
        return ReactiveFlowKt.asFlow(items);
      }
    };
  }

  @Override
  public boolean hasMany() {
    return true;
  }

  @Override
  public Object fromCall(Publisher<Object> call, @Nullable Object[] arguments) {
    return ReactiveFlowKt.asFlow(call);
  }

  @Override
  public @Nullable Publisher<?> serve(
      MethodHandle invoker, Object target, @Nullable Object[] arguments) throws Throwable {
    Object flow = (Object) invoker.invokeExact(target, arguments);
    return flow == null ? null : toFlux(flow);
  }

  private static Flux<?> toFlux(Object flow) {
    return ReactorFlowKt.asFlux((Flow<?>) flow, EmptyCoroutineContext.INSTANCE);
  }
}
