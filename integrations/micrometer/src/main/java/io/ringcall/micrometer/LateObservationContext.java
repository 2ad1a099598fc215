package io.ringcall.micrometer;

import io.micrometer.observation.contextpropagation.ObservationThreadLocalAccessor;
import java.util.Map;
import java.util.stream.Stream;
import reactor.util.context.Context;

/** A Reactor context with a call's observation, which is made only if somebody takes it out. */
record LateObservationContext(Context others, TimedCall<?> call) implements Context {
  private static final String KEY = ObservationThreadLocalAccessor.KEY;

  @Override
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Reactor's signature.
  public <T> T get(Object key) {
    return KEY.equals(key) ? (T) call.observation() : others.get(key);
  }

  @Override
  public boolean hasKey(Object key) {
    return KEY.equals(key) || others.hasKey(key);
  }

  @Override
  public Context put(Object key, Object value) {
    Context more = others.put(key, value);
    return KEY.equals(key) ? more : new LateObservationContext(more, call);
  }

  @Override
  public Context delete(Object key) {
    Context fewer = others.delete(key);
    return KEY.equals(key) ? fewer : new LateObservationContext(fewer, call);
  }

  @Override
  public int size() {
    return others.hasKey(KEY) ? others.size() : others.size() + 1;
  }

  @Override
  public Stream<Map.Entry<Object, Object>> stream() {
    return others.put(KEY, call.observation()).stream();
  }
}
