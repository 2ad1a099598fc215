package io.ringcall.internal.payload;

import io.ringcall.Blocking;
import io.ringcall.DeviceFunction;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;

/** An interface method, bound to the function that it stands for. Immutable. */
public final class RemoteMethod {
  private final List<Method> declarations;
  private final String place;
  private final DeviceFunction<@Nullable Object[], @Nullable Object> function;
  private final boolean streaming;
  private final MethodHandle invoker;

  RemoteMethod(
      List<Method> declarations,
      String place,
      DeviceFunction<@Nullable Object[], @Nullable Object> function,
      boolean streaming) {
    this.declarations = List.copyOf(declarations);
    this.place = place;
    this.function = function;
    this.streaming = streaming;
    this.invoker = Handles.invoker(method());
  }

  public Method method() {
    return declarations.get(0);
  }

  /** {@link #method}, and its twins in other super-interfaces: a proxy may be called with any. */
  public List<Method> declarations() {
    return declarations;
  }

  public DeviceFunction<@Nullable Object[], @Nullable Object> function() {
    return function;
  }

  /** Whether it returns a {@code Flux}. */
  public boolean streaming() {
    return streaming;
  }

  /** Whether it is {@link Blocking} in the interface, in this class, or in one of its parents. */
  public boolean isBlocking(Class<?> implementation) {
    boolean blocking =
        Stream.concat(
                declarations.stream(),
                Stream.<Class<?>>iterate(implementation, Objects::nonNull, Class::getSuperclass)
                    .flatMap(type -> Arrays.stream(type.getMethods()))
                    .filter(this::isImplementedBy))
            .anyMatch(method -> method.isAnnotationPresent(Blocking.class));
    if (blocking && streaming) {
      throw new IllegalArgumentException(
          place
              + ": @Blocking is only for methods that return Mono; give the Flux a scheduler with subscribeOn");
    }
    return blocking;
  }

  /** Calls the method, and throws whatever it threw. */
  @SuppressWarnings("unchecked") // Publishers only produce, so any of them produces Objects.
  public Publisher<Object> invoke(Object target, @Nullable Object[] arguments) {
    Publisher<Object> result;
    try {
      result = (Publisher<Object>) invoker.invokeExact(target, arguments);
    } catch (Throwable e) {
      throw Handles.rethrow(e);
    }
    if (result == null) {
      throw new NullPointerException(place + " returned null instead of a Mono or Flux");
    }
    return result;
  }

  @Override
  public String toString() {
    return place;
  }

  // The compiler copies annotations to the bridge that implements a generic method.
  private boolean isImplementedBy(Method candidate) {
    return candidate.getName().equals(method().getName())
        && Arrays.equals(candidate.getParameterTypes(), method().getParameterTypes());
  }
}
