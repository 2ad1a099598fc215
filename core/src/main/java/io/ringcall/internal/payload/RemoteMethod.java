package io.ringcall.internal.payload;

import io.ringcall.Blocking;
import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

/** An interface method, bound to the function that it stands for. Immutable. */
public final class RemoteMethod {
  private final List<Method> declarations;
  private final String place;
  private final DeviceFunction<@Nullable Object[], @Nullable Object> function;
  private final DeviceFunction.@Nullable WithItems<@Nullable Object[], Object, @Nullable Object>
      withItems;
  private final MethodHandle invoker;

  RemoteMethod(
      List<Method> declarations,
      String place,
      DeviceFunction<@Nullable Object[], @Nullable Object> function,
      @Nullable Codec<Object> items) {
    this.declarations = List.copyOf(declarations);
    this.place = place;
    this.withItems = items == null ? null : function.withItems(items);
    this.function = withItems == null ? function : withItems.function();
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

  /** {@link #function}, if its last parameter is streamed, and else null. */
  public DeviceFunction.@Nullable WithItems<@Nullable Object[], Object, @Nullable Object>
      withItems() {
    return withItems;
  }

  /** Whether it returns a {@code Flux}. */
  public boolean streaming() {
    return function.kind().streamsResults();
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
    if (blocking && streaming()) {
      throw new IllegalArgumentException(
          place
              + ": @Blocking is only for methods that return Mono; give the Flux a scheduler with subscribeOn");
    }
    return blocking;
  }

  /** As the other {@code invoke}, with {@code items} as the last parameter if that is streamed. */
  public Publisher<Object> invoke(Object target, @Nullable Object[] arguments, Flux<Object> items) {
    if (withItems == null) {
      return invoke(target, arguments);
    }
    @Nullable Object[] all = Arrays.copyOf(arguments, arguments.length + 1);
    all[arguments.length] = items;
    return invoke(target, all);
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
