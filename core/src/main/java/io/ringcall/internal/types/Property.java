package io.ringcall.internal.types;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/** A component of a record, or a field of a class. */
public final class Property {
  private final String name;
  private final JavaType type;
  private final MethodHandle getter;
  private final MethodHandle boxingGetter;

  Property(String name, JavaType type, MethodHandle getter) {
    this.name = name;
    this.type = type;
    this.getter = getter.asType(getter.type().erase());
    this.boxingGetter = getter.asType(MethodType.genericMethodType(1));
  }

  public String name() {
    return name;
  }

  public JavaType type() {
    return type;
  }

  /** Takes an {@code Object}, and gives a primitive or an {@code Object}. */
  public MethodHandle getter() {
    return getter;
  }

  public @Nullable Object get(Object owner) {
    try {
      return (Object) boxingGetter.invokeExact(owner);
    } catch (Throwable e) {
      throw Handles.rethrow(e);
    }
  }
}
