package io.ringcall.internal.payload;

import io.ringcall.internal.types.JavaType;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds and names the classes that a sealed type permits, through any sealed types between. */
final class Subtypes {
  private Subtypes() {}

  /** An enum whose constants have bodies is sealed too, but travels by name. */
  static boolean has(Class<?> type) {
    return type.isSealed() && !type.isEnum();
  }

  /** By name, with each class before its superclass. */
  static Map<String, JavaType> of(List<JavaType> types) {
    Map<Class<?>, JavaType> found = new LinkedHashMap<>();
    types.forEach(type -> collect(type, found));
    Map<String, JavaType> named = new LinkedHashMap<>();
    found.forEach((subtype, generic) -> named.put(nameOf(subtype, found.keySet()), generic));
    return named;
  }

  private static void collect(JavaType type, Map<Class<?>, JavaType> found) {
    if (has(type.raw())) {
      for (Class<?> child : type.raw().getPermittedSubclasses()) {
        collect(type.subtype(child), found);
      }
    }
    if (!has(type.raw()) || !Modifier.isAbstract(type.raw().getModifiers())) {
      found.putIfAbsent(type.raw(), type);
    }
  }

  /** The shortest that no other has: the simple name, then with its outer classes, then in full. */
  private static String nameOf(Class<?> type, Collection<Class<?>> all) {
    if (all.stream().filter(each -> each.getSimpleName().equals(type.getSimpleName())).count()
        == 1) {
      return Names.of(type.getSimpleName());
    }
    boolean unique =
        all.stream().filter(each -> withOuter(each).equals(withOuter(type))).count() == 1;
    return Names.of(unique ? withOuter(type) : type.getName());
  }

  private static String withOuter(Class<?> type) {
    Class<?> outer = type.getDeclaringClass();
    return (outer == null ? "" : outer.getSimpleName() + ".") + type.getSimpleName();
  }
}
