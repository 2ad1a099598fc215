package io.ringcall.internal.types;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A field that holds part of an object's state, with the accessors that go with it.
 *
 * @param owner the class that declares the field, with its type arguments
 * @param shadowed whether a subclass has a field of the same name, which the accessors belong to
 */
record StateField(Field field, JavaType owner, boolean shadowed) {
  /** The fields of a class and of its superclasses outside the JDK, the topmost first. */
  static List<StateField> allOf(JavaType type) {
    List<StateField> all = new ArrayList<>();
    for (Class<?> level = type.raw();
        level != null && !isOfJdk(level);
        level = level.getSuperclass()) {
      JavaType owner = type.as(level);
      List<String> below = all.stream().map(StateField::name).toList();
      all.addAll(
          0,
          Arrays.stream(level.getDeclaredFields())
              .filter(StateField::holdsState)
              .map(field -> new StateField(field, owner, below.contains(field.getName())))
              .toList());
    }
    return all;
  }

  static boolean isOfJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader == ClassLoader.getPlatformClassLoader();
  }

  /** The nearest of a class and its superclasses that the JDK has. */
  static Class<?> jdkAncestorOf(Class<?> type) {
    return isOfJdk(type) ? type : jdkAncestorOf(type.getSuperclass());
  }

  String name() {
    return shadowed ? owner.raw().getSimpleName() + "." + field.getName() : field.getName();
  }

  boolean isFinal() {
    return Modifier.isFinal(field.getModifiers());
  }

  boolean fits(Class<?> parameter) {
    return parameter.isAssignableFrom(type().raw());
  }

  boolean isHidden() {
    return Modifier.isPrivate(field.getModifiers()) && getter().isEmpty();
  }

  JavaType type() {
    JavaType type = owner.resolve(field.getAnnotatedType(), field);
    JavaType seen =
        getter()
            .flatMap(
                getter ->
                    Nullness.statedBy(getter)
                        .or(() -> Nullness.statedBy(getter.getAnnotatedReturnType())))
            .map(type::withNullable)
            .orElse(type);
    return Language.of(owner.raw()).propertyType(owner.raw(), field.getName(), seen);
  }

  /** Reads through the getter if there is one, since a lazy proxy's own fields are empty. */
  Property property() {
    return new Property(
        name(), type(), getter().map(Handles::of).orElseGet(() -> Handles.getter(field)));
  }

  /** Has the type {@code (Object owner, Object value) void}. */
  MethodHandle setter() {
    String bare = field.getName().replaceFirst("^is(?=\\p{Lu})", "");
    return asSetter(
        accessor(
                List.of("set" + capitalized(field.getName()), "set" + capitalized(bare)),
                field.getType())
            .map(Handles::of)
            .orElseGet(() -> Handles.setter(field)));
  }

  static MethodHandle asSetter(MethodHandle handle) {
    return handle.asType(MethodType.methodType(void.class, Object.class, Object.class));
  }

  private Optional<Method> getter() {
    String suffix = capitalized(field.getName());
    return accessor(List.of("get" + suffix, "is" + suffix, field.getName()))
        .filter(method -> method.getReturnType() == field.getType());
  }

  private Optional<Method> accessor(List<String> names, Class<?>... parameters) {
    Stream<Method> candidates =
        shadowed ? Stream.empty() : Arrays.stream(owner.raw().getDeclaredMethods());
    return candidates
        .filter(method -> names.contains(method.getName()) && !method.isSynthetic())
        .filter(method -> !Modifier.isStatic(method.getModifiers()))
        .filter(method -> Arrays.equals(method.getParameterTypes(), parameters))
        .min((a, b) -> names.indexOf(a.getName()) - names.indexOf(b.getName()));
  }

  static String capitalized(String name) {
    return Character.toUpperCase(name.charAt(0)) + name.substring(1);
  }

  // Compilers and bytecode tools put a dollar in the names of the fields that they add.
  private static boolean holdsState(Field field) {
    return (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
        && !field.isSynthetic()
        && !field.getName().contains("$");
  }
}
