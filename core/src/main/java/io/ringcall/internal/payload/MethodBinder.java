package io.ringcall.internal.payload;

import io.ringcall.Blocking;
import io.ringcall.Codec;
import io.ringcall.CodecRegistry;
import io.ringcall.DeviceFunction;
import io.ringcall.FireAndForget;
import io.ringcall.FunctionName;
import io.ringcall.Idempotent;
import io.ringcall.Out;
import io.ringcall.ResultLength;
import io.ringcall.SharedBuffer;
import io.ringcall.internal.payload.Shape.Member;
import io.ringcall.internal.types.JavaType;
import io.ringcall.internal.types.Language;
import io.ringcall.internal.types.MethodForm;
import io.ringcall.internal.types.StreamForm;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Works out the function of one interface method, and refuses what cannot be one. */
final class MethodBinder {
  private final Method method;
  private final JavaType owner;
  private final String place;
  private final Layouts layouts;
  private final Language language;
  private final MethodForm form;
  private final Parameter[] parameters;

  /** {@code owner} is the interface that declares the method, with its type arguments. */
  MethodBinder(Method method, JavaType owner, String place, CodecRegistry codecs) {
    this.method = method;
    this.owner = owner;
    this.place = place;
    this.layouts = new Layouts(codecs);
    this.language = Language.of(owner.raw());
    try {
      this.form = language.formOf(method, owner);
    } catch (IllegalArgumentException e) {
      throw refusal(String.valueOf(e.getMessage()));
    }
    this.parameters =
        Arrays.copyOf(method.getParameters(), method.getParameterCount() - form.hiddenParameters());
  }

  RemoteMethod bind(String prefix, List<Method> declarations, Origin origin) {
    if (form.hasMany() && method.isAnnotationPresent(Blocking.class)) {
      throw refusal("@Blocking is not for a method that has many results");
    }
    int last = parameters.length - 1;
    StreamForm streamed = last < 0 ? null : language.streamFormOf(typeOf(last).raw());
    int lengthIndex = lengthIndex();
    List<Part> parts = parts(streamed == null ? parameters.length : last, lengthIndex);
    Class<?> newType = layouts.newType();
    Codec<Object> items = streamed == null ? null : items(last);
    @SuppressWarnings("unchecked") // Proxies and services handle every result as an Object.
    Codec<@Nullable Object> result = (Codec<@Nullable Object>) result(lengthIndex);
    ArgumentsCodec arguments =
        new ArgumentsCodec(
            members(parts),
            Arrangement.asDeclared(parts),
            newType,
            origin,
            errors(),
            buffers(parts));
    FunctionName name = method.getAnnotation(FunctionName.class);
    try {
      DeviceFunction<@Nullable Object[], @Nullable Object> function =
          DeviceFunction.of(
              prefix + (name == null ? method.getName() : name.value()), arguments, result);
      if (form.hasMany()) {
        function = function.asStream();
      } else if (method.isAnnotationPresent(FireAndForget.class)) {
        function = function.asFireAndForget();
      }
      if (method.isAnnotationPresent(Idempotent.class)) {
        function = function.asIdempotent();
      }
      RemoteMethod remote = new RemoteMethod(declarations, place, function, items, form, streamed);
      Signature.of(remote.function());
      return remote;
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(place + ": " + e.getMessage(), e);
    }
  }

  private JavaType typeOf(int index) {
    Parameter parameter = parameters[index];
    return language.parameterType(
        method, index, owner.resolve(parameter.getAnnotatedType(), parameter));
  }

  private Codec<Object> items(int index) {
    if (method.isAnnotationPresent(FireAndForget.class)) {
      throw refusal("@FireAndForget is not for a method that streams an argument");
    }
    return ValueCodec.of(layouts.alone(placeOf(index), typeOf(index).argument(0)), layouts);
  }

  private String placeOf(int index) {
    String name = language.parameterName(method, index);
    return place + ": parameter " + (name.isEmpty() ? index + 1 : name);
  }

  /** The index of the {@link ResultLength} parameter, or -1. */
  private int lengthIndex() {
    int found = -1;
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

  private List<Part> parts(int count, int lengthIndex) {
    List<Part> parts = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      String at = placeOf(i);
      JavaType type = typeOf(i);
      if (language.streamFormOf(type.raw()) != null) {
        throw new IllegalArgumentException(at + ": only the last parameter can be a stream");
      }
      if (i == lengthIndex) {
        parts.add(new Part(at, Leaves.LENGTH, false));
      } else if (type.raw() == SharedBuffer.class) {
        boolean written = parameters[i].isAnnotationPresent(Out.class);
        parts.add(new Part(at, new BufferLayout(written), type.nullable()));
      } else {
        parts.add(count == 1 ? layouts.alone(at, type) : layouts.among(at, type));
      }
    }
    return parts;
  }

  private List<BufferParameter> buffers(List<Part> parts) {
    List<BufferParameter> buffers = new ArrayList<>();
    for (int i = 0; i < parameters.length; i++) {
      Out out = parameters[i].getAnnotation(Out.class);
      if (i < parts.size() && parts.get(i).layout() instanceof BufferLayout) {
        buffers.add(new BufferParameter(i, placeOf(i), out != null, out != null && !out.keep()));
      } else if (out != null) {
        throw new IllegalArgumentException(placeOf(i) + ": @Out is only for a SharedBuffer");
      }
    }
    return List.copyOf(buffers);
  }

  private List<Member> members(List<Part> parts) {
    List<Member> members = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      members.add(new Member(Names.of(language.parameterName(method, i)), parts.get(i).shape()));
    }
    return members;
  }

  private Codec<?> result(int lengthIndex) {
    JavaType type = form.result();
    boolean isVoid = type.raw() == Void.class;
    if (method.isAnnotationPresent(FireAndForget.class) && (!isVoid || form.hasMany())) {
      throw refusal("@FireAndForget is only for methods that have no result");
    }
    String at = place + ": result";
    if (lengthIndex >= 0) {
      if (!isVoid
          && !form.hasMany()
          && layouts.alone(at, type).layout() instanceof ArrayLayout array) {
        return new SizedResultCodec(at, array, lengthIndex);
      }
      throw refusal("@ResultLength is only for methods whose one result is a primitive array");
    }
    return isVoid ? Codecs.none() : ValueCodec.of(layouts.alone(at, type), layouts);
  }

  private DeclaredErrors errors() {
    List<JavaType> thrown =
        Arrays.stream(method.getAnnotatedExceptionTypes())
            .map(type -> owner.resolve(type, method).withNullable(false))
            .toList();
    return DeclaredErrors.of(place, thrown, layouts);
  }

  private IllegalArgumentException refusal(String why) {
    return new IllegalArgumentException(place + ": " + why);
  }
}
