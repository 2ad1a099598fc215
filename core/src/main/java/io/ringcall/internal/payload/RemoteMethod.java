package io.ringcall.internal.payload;

import io.ringcall.Blocking;
import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.internal.types.Handles;
import io.ringcall.internal.types.MethodForm;
import io.ringcall.internal.types.StreamForm;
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
  private final MethodForm form;
  private final StreamForm streamForm;

  RemoteMethod(
      List<Method> declarations,
      String place,
      DeviceFunction<@Nullable Object[], @Nullable Object> function,
      @Nullable Codec<Object> items,
      MethodForm form,
      @Nullable StreamForm streamForm) {
    this.declarations = List.copyOf(declarations);
    this.place = place;
    this.withItems = items == null ? null : function.withItems(items);
    this.function = withItems == null ? function : withItems.function();
    this.invoker = Handles.invoker(method());
    this.form = form;
    this.streamForm = Objects.requireNonNullElse(streamForm, StreamForm.REACTIVE);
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

  /** The class of one result. */
  public Class<?> resultClass() {
    return form.result().raw();
  }

  /** The items of the streamed parameter among a proxy's arguments, or null if that is. */
  public @Nullable Publisher<?> itemsIn(@Nullable Object[] arguments) {
    Object last = arguments[arguments.length - 1 - form.hiddenParameters()];
    return last == null ? null : streamForm.itemsOf(last);
  }

  /** What a proxy returns for {@code call}. A plain method makes the call here, and may throw. */
  public @Nullable Object returnFrom(Publisher<Object> call, @Nullable Object[] arguments)
      throws Throwable {
    return form.fromCall(Payloads.errorsOf(function).asThemselves(call), arguments);
  }

  /**
   * Whether it is plain, or {@link Blocking} in the interface, this class or one of its parents.
   */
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
              + ": @Blocking is not for a method that has many results; give the Flux a scheduler with subscribeOn");
    }
    return blocking || form.blocks();
  }

  /** As the other {@code invoke}, with {@code items} as the last parameter if that is streamed. */
  public Publisher<Object> invoke(Object target, @Nullable Object[] arguments, Flux<Object> items) {
    if (withItems == null) {
      return invoke(target, arguments);
    }
    @Nullable Object[] all = Arrays.copyOf(arguments, arguments.length + 1);
    all[arguments.length] = streamForm.argumentOf(items);
    return invoke(target, all);
  }

  /** Calls the method, and throws whatever it threw. */
  @SuppressWarnings("unchecked") // Publishers only produce, so any of them produces Objects.
  public Publisher<Object> invoke(Object target, @Nullable Object[] arguments) {
    Publisher<Object> result;
    try {
      result = (Publisher<Object>) form.serve(invoker, target, arguments);
    } catch (Throwable e) {
      throw Handles.rethrow(e);
    }
    if (result == null) {
      throw new NullPointerException(
          place + " returned null instead of a " + method().getReturnType().getSimpleName());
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
