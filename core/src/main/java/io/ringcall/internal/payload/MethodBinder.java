package io.ringcall.internal.payload;

import io.ringcall.Blocking;
import io.ringcall.Codec;
import io.ringcall.CodecRegistry;
import io.ringcall.DeviceFunction;
import io.ringcall.FireAndForget;
import io.ringcall.FunctionName;
import io.ringcall.ResultLength;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Works out the function of one interface method, and refuses what cannot be one. */
final class MethodBinder {
  private final Method method;
  private final JavaType owner;
  private final String place;
  private final Layouts layouts;
  private final JavaType returned;

  /** {@code owner} is the interface that declares the method, with its type arguments. */
  MethodBinder(Method method, JavaType owner, String place, CodecRegistry codecs) {
    this.method = method;
    this.owner = owner;
    this.place = place;
    this.layouts = new Layouts(codecs);
    this.returned = owner.resolve(method.getGenericReturnType());
  }

  RemoteMethod bind(String prefix, List<Method> declarations) {
    if (returned.raw() != Mono.class && !streaming()) {
      throw refusal(
          "a remote method must return Mono or Flux, not " + returned.raw().getTypeName());
    }
    if (streaming() && method.isAnnotationPresent(Blocking.class)) {
      throw refusal("@Blocking is only for methods that return Mono");
    }
    Parameter[] parameters = method.getParameters();
    int fixed = streamsLast(parameters) ? parameters.length - 1 : parameters.length;
    int lengthIndex = lengthIndex();
    ArgumentsCodec arguments = arguments(Arrays.copyOf(parameters, fixed), lengthIndex);
    Codec<Object> items = fixed < parameters.length ? items(parameters[fixed], fixed) : null;
    @SuppressWarnings("unchecked") // Proxies and services handle every result as an Object.
    Codec<@Nullable Object> result = (Codec<@Nullable Object>) result(lengthIndex);
    FunctionName name = method.getAnnotation(FunctionName.class);
    try {
      DeviceFunction<@Nullable Object[], @Nullable Object> function =
          DeviceFunction.of(
              prefix + (name == null ? method.getName() : name.value()), arguments, result);
      if (streaming()) {
        function = function.asStream();
      } else if (method.isAnnotationPresent(FireAndForget.class)) {
        function = function.asFireAndForget();
      }
      RemoteMethod remote = new RemoteMethod(declarations, place, function, items);
      Signature.of(remote.function());
      return remote;
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(place + ": " + e.getMessage(), e);
    }
  }

  private boolean streaming() {
    return returned.raw() == Flux.class;
  }

  private boolean streamsLast(Parameter[] parameters) {
    return parameters.length > 0 && isPublisher(parameters[parameters.length - 1]);
  }

  private boolean isPublisher(Parameter parameter) {
    Class<?> type = owner.resolve(parameter.getParameterizedType()).raw();
    return type == Flux.class || type == Publisher.class;
  }

  private Codec<Object> items(Parameter streamed, int index) {
    if (method.isAnnotationPresent(FireAndForget.class)) {
      throw refusal("@FireAndForget is not for a method that streams an argument");
    }
    String at = placeOf(streamed, index);
    JavaType item = owner.resolve(streamed.getParameterizedType()).argument(0);
    return new ValueCodec<>(at, layouts.alone(at, item));
  }

  private String placeOf(Parameter parameter, int index) {
    return place + ": parameter " + (parameter.isNamePresent() ? parameter.getName() : index + 1);
  }

  /** The index of the {@link ResultLength} parameter, or -1. */
  private int lengthIndex() {
    int found = -1;
    Parameter[] parameters = method.getParameters();
    for (int i = 0; i < parameters.length; i++) {
      if (parameters[i].isAnnotationPresent(ResultLength.class)) {
        if (found >= 0 || parameters[i].getType() != int.class) {
          throw refusal("@ResultLength must be on one parameter, of type int");
        }
        found = i;
      }
    }
    return found;
  }

  private ArgumentsCodec arguments(Parameter[] parameters, int lengthIndex) {
    List<String> places = new ArrayList<>();
    List<Layout> chosen = new ArrayList<>();
    for (int i = 0; i < parameters.length; i++) {
      Parameter parameter = parameters[i];
      String at = placeOf(parameter, i);
      if (isPublisher(parameter)) {
        throw new IllegalArgumentException(at + ": only the last parameter can be a stream");
      }
      JavaType type = owner.resolve(parameter.getParameterizedType());
      places.add(at);
      if (i == lengthIndex) {
        chosen.add(LeafLayout.LENGTH);
      } else {
        chosen.add(parameters.length == 1 ? layouts.alone(at, type) : layouts.among(at, type));
      }
    }
    return new ArgumentsCodec(places, chosen);
  }

  private Codec<?> result(int lengthIndex) {
    JavaType type = returned.argument(0);
    boolean isVoid = type.raw() == Void.class;
    boolean fireAndForget = method.isAnnotationPresent(FireAndForget.class);
    if (fireAndForget && (!isVoid || streaming())) {
      throw refusal("@FireAndForget is only for methods that return Mono<Void>");
    }
    String at = place + ": result";
    if (lengthIndex >= 0) {
      if (!isVoid && !streaming() && layouts.alone(at, type) instanceof ArrayLayout array) {
        return new SizedResultCodec(at, array, lengthIndex);
      }
      throw refusal("@ResultLength is only for methods that return a Mono of a primitive array");
    }
    if (isVoid) {
      return NoneCodec.INSTANCE;
    }
    return new ValueCodec<>(at, layouts.alone(at, type));
  }

  private IllegalArgumentException refusal(String why) {
    return new IllegalArgumentException(place + ": " + why);
  }
}
