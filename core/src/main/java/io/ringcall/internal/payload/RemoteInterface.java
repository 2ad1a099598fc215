package io.ringcall.internal.payload;

import io.ringcall.CodecRegistry;
import io.ringcall.DeviceFunction;
import io.ringcall.FireAndForget;
import io.ringcall.FunctionName;
import io.ringcall.FunctionPrefix;
import io.ringcall.internal.types.JavaType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the remote methods of an interface, for a proxy or a service. */
public final class RemoteInterface {
  /** One of the interfaces, as the bound one sees it. */
  private record Ancestor(JavaType type, String prefix) {}

  /** Methods with the same identity are one method to an implementation. */
  private record Identity(String name, List<Class<?>> parameters) {}

  private final Class<?> type;
  private final CodecRegistry codecs;
  private final Map<Class<?>, Ancestor> ancestors = new LinkedHashMap<>();

  private RemoteInterface(Class<?> type, CodecRegistry codecs) {
    this.type = type;
    this.codecs = codecs;
    visit(JavaType.of(type), "");
  }

  /**
   * Binds every abstract method, inherited ones too, and returns them in order of function name.
   *
   * @throws IllegalArgumentException naming the method that cannot be remote
   */
  public static List<RemoteMethod> methods(Class<?> type, CodecRegistry codecs) {
    if (!type.isInterface()) {
      throw new IllegalArgumentException(type.getTypeName() + " is not an interface");
    }
    return new RemoteInterface(type, codecs).bindAll();
  }

  private void visit(JavaType current, String inheritedPrefix) {
    FunctionPrefix own = current.raw().getAnnotation(FunctionPrefix.class);
    String prefix = own == null ? inheritedPrefix : own.value();
    ancestors.putIfAbsent(current.raw(), new Ancestor(current, prefix));
    current.parents().forEach(parent -> visit(parent, prefix));
  }

  private List<RemoteMethod> bindAll() {
    Map<Identity, List<Method>> methods = new LinkedHashMap<>();
    for (Method method : type.getMethods()) {
      if (Modifier.isAbstract(method.getModifiers()) && !isOfObject(method)) {
        methods.computeIfAbsent(identity(method), key -> new ArrayList<>()).add(method);
      } else if (!method.isSynthetic() && isMarkedRemote(method)) {
        throw new IllegalArgumentException(
            placeOf(method)
                + ": only abstract methods are remote, so its annotation would have no effect");
      }
    }
    Map<Integer, RemoteMethod> byId = new HashMap<>();
    for (List<Method> declarations : methods.values()) {
      RemoteMethod method = bindAgreeing(declarations);
      RemoteMethod other = byId.put(method.function().id(), method);
      if (other != null) {
        throw new IllegalArgumentException(
            "%s (function %s) and %s (function %s) have the same id, 0x%08x: give one another name with @FunctionName"
                .formatted(
                    describe(other.method()),
                    other.function(),
                    describe(method.method()),
                    method.function(),
                    method.function().id()));
      }
    }
    return byId.values().stream()
        .sorted(Comparator.comparing(method -> method.function().name()))
        .toList();
  }

  private RemoteMethod bindAgreeing(List<Method> declarations) {
    RemoteMethod first = bind(declarations.get(0), declarations);
    for (Method twin : declarations.subList(1, declarations.size())) {
      if (!contract(bind(twin, declarations)).equals(contract(first))) {
        throw new IllegalArgumentException(
            "%s: %s and %s are different functions; declare the method again to say which it is"
                .formatted(first, describe(first.method()), describe(twin)));
      }
    }
    return first;
  }

  private RemoteMethod bind(Method method, List<Method> declarations) {
    Ancestor owner = ownerOf(method);
    return new MethodBinder(method, owner.type(), placeOf(method), codecs)
        .bind(owner.prefix(), declarations, originOf(method));
  }

  /** An interface inside another that has the same method is another form of it. */
  private Origin originOf(Method method) {
    return new Origin(
        Stream.concat(ancestors.keySet().stream(), Stream.ofNullable(type.getDeclaringClass()))
            .filter(
                ancestor ->
                    Arrays.stream(ancestor.getMethods())
                        .anyMatch(own -> own.getName().equals(method.getName())))
            .map(ancestor -> Names.of(ancestor.getSimpleName()))
            .toList());
  }

  private Identity identity(Method method) {
    JavaType owner = ownerOf(method).type();
    return new Identity(
        method.getName(),
        Arrays.stream(method.getParameters())
            .<Class<?>>map(
                parameter -> owner.resolve(parameter.getAnnotatedType(), parameter).raw())
            .toList());
  }

  private Ancestor ownerOf(Method method) {
    return Objects.requireNonNull(ancestors.get(method.getDeclaringClass()));
  }

  private String placeOf(Method method) {
    return type.getSimpleName() + "." + method.getName();
  }

  private static List<Object> contract(RemoteMethod method) {
    DeviceFunction<?, ?> function = method.function();
    return List.of(function.name(), function.signature(), function.kind());
  }

  private static String describe(Method method) {
    return method.getDeclaringClass().getSimpleName()
        + "."
        + method.getName()
        + Arrays.stream(method.getParameterTypes())
            .map(Class::getSimpleName)
            .collect(Collectors.joining(", ", "(", ")"));
  }

  private static boolean isMarkedRemote(Method method) {
    return method.isAnnotationPresent(FunctionName.class)
        || method.isAnnotationPresent(FireAndForget.class);
  }

  private static boolean isOfObject(Method method) {
    return Arrays.stream(Object.class.getMethods())
        .anyMatch(
            own ->
                own.getName().equals(method.getName())
                    && Arrays.equals(own.getParameterTypes(), method.getParameterTypes()));
  }
}
