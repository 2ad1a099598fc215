package io.ringcall.kotlin.internal;

import io.ringcall.internal.types.JavaType;
import io.ringcall.internal.types.MethodForm;
import java.lang.invoke.MethodHandle;
import kotlin.Unit;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Mono;

/** A method whose one result is {@code Unit}, which is the same function as one with none. */
record UnitForm(MethodForm form) implements MethodForm {
  static MethodForm around(MethodForm form) {
    return form.result().raw() == Unit.class && !form.hasMany() ? new UnitForm(form) : form;
  }

  @Override
  public JavaType result() {
    return JavaType.of(Void.class);
  }

  @Override
  public boolean blocks() {
    return form.blocks();
  }

  @Override
  public int hiddenParameters() {
    return form.hiddenParameters();
  }

  @Override
  public @Nullable Object fromCall(Publisher<Object> call, @Nullable Object[] arguments)
      throws Throwable {
    return form.fromCall(Mono.from(call).defaultIfEmpty(Unit.INSTANCE), arguments);
  }

  @Override
  public @Nullable Publisher<?> serve(
      MethodHandle invoker, Object target, @Nullable Object[] arguments) throws Throwable {
    return form.serve(invoker, target, arguments);
  }
}
