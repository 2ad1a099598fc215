package io.ringcall.internal.types;

import io.ringcall.internal.types.Structure.Maker;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds how a class that is no record is made: by constructor, by setters or by builder. */
final class ClassStructure {
  private final Class<?> type;
  private final List<StateField> fields;
  private final List<Property> properties;

  private ClassStructure(JavaType type) {
    this.type = type.raw();
    this.fields = StateField.allOf(type);
    this.properties = fields.stream().map(StateField::property).toList();
  }

  static Structure of(JavaType type) {
    Class<?> raw = type.raw();
    if (StateField.isOfJdk(raw)) {
      throw new IllegalArgumentException("it is not among the JDK's types that have a layout");
    }
    if (Modifier.isAbstract(raw.getModifiers())) {
      throw new IllegalArgumentException(
          "it is abstract and not sealed, so nothing says which class to build");
    }
    Class<?> ancestor = StateField.jdkAncestorOf(raw);
    if (ancestor != Object.class && ancestor != Number.class) {
      throw new IllegalArgumentException("it inherits the state of " + ancestor.getName());
    }
    ClassStructure structure = new ClassStructure(type);
    return new Structure(raw.getSimpleName(), structure.properties, structure.maker(), null);
  }

  private Maker maker() {
    List<ConstructorCall> calls =
        Arrays.stream(type.getDeclaredConstructors())
            .flatMap(constructor -> ConstructorCall.of(constructor, fields, properties).stream())
            .sorted(Comparator.comparing(ConstructorCall::size).reversed())
            .toList();
    Optional<ConstructorCall> blank = calls.stream().filter(call -> call.size() == 0).findFirst();
    return singleton()
        .or(() -> blank.filter(this::setsEveryFinal).map(this::thenSetters))
        .or(() -> calls.stream().filter(this::setsEveryFinal).findFirst().map(this::thenSetters))
        .or(this::builder)
        .or(() -> calls.stream().findFirst().map(this::thenSetters))
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "it has no builder(), no constructor without parameters, and none that takes its fields "
                        + fields.stream().map(StateField::name).toList()));
  }

  private boolean setsEveryFinal(ConstructorCall call) {
    return IntStream.range(0, fields.size())
        .allMatch(i -> call.sets(i) || !fields.get(i).isFinal());
  }

  private Maker thenSetters(ConstructorCall call) {
    int[] rest = IntStream.range(0, fields.size()).filter(i -> !call.sets(i)).toArray();
    MethodHandle[] setters =
        Arrays.stream(rest).mapToObj(i -> fields.get(i).setter()).toArray(MethodHandle[]::new);
    return values -> {
      Object made = call.make(values);
      for (int i = 0; i < rest.length; i++) {
        Object value = values[rest[i]];
        // A setter may refuse the null that a new bean starts with.
        if (value != null || properties.get(rest[i]).get(made) != null) {
          setters[i].invokeExact(made, value);
        }
      }
      return made;
    };
  }

  /** A class with no state that keeps its one instance in a constant, as Kotlin's objects do. */
  private Optional<Maker> singleton() {
    List<MethodHandle> constants =
        Arrays.stream(type.getFields())
            .filter(field -> fields.isEmpty() && field.getType() == type)
            .filter(field -> Modifier.isStatic(field.getModifiers()))
            .map(Handles::getter)
            .toList();
    return constants.size() == 1
        ? Optional.of(Structure.spreading(constants.get(0)))
        : Optional.empty();
  }

  private Optional<Maker> builder() {
    Optional<Method> start =
        method(type, "builder").filter(method -> Modifier.isStatic(method.getModifiers()));
    Class<?> builder = start.<Class<?>>map(Method::getReturnType).orElse(void.class);
    Optional<Method> build = method(builder, "build");
    List<MethodHandle> steps = new ArrayList<>();
    for (StateField field : fields) {
      Arrays.stream(builder.getMethods())
          .filter(method -> method.getName().equals(field.name()))
          .filter(method -> method.getParameterCount() == 1)
          .filter(method -> method.getParameterTypes()[0].isAssignableFrom(field.field().getType()))
          .findFirst()
          .ifPresent(method -> steps.add(StateField.asSetter(Handles.of(method))));
    }
    if (start.isEmpty() || build.isEmpty() || steps.size() < fields.size()) {
      return Optional.empty();
    }
    MethodHandle first = Handles.of(start.get()).asType(MethodType.genericMethodType(0));
    MethodHandle last = Handles.of(build.get()).asType(MethodType.genericMethodType(1));
    return Optional.of(
        values -> {
          Object building = (Object) first.invokeExact();
          for (int i = 0; i < values.length; i++) {
            steps.get(i).invokeExact(building, values[i]);
          }
          return (Object) last.invokeExact(building);
        });
  }

  private static Optional<Method> method(Class<?> owner, String name) {
    return Arrays.stream(owner.getMethods())
        .filter(method -> method.getName().equals(name) && !method.isBridge())
        .filter(method -> method.getParameterCount() == 0)
        .max((a, b) -> a.getDeclaringClass().isAssignableFrom(b.getDeclaringClass()) ? -1 : 1);
  }
}
