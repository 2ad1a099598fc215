package io.ringcall.internal.types;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;

/** Method handles on users' types, which need not be public. */
public final class Handles {
  private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

  private Handles() {}

  /** Has the type {@code (Object target, Object[] arguments) Object}. */
  public static MethodHandle invoker(Method method) {
    return of(method)
        .asSpreader(Object[].class, method.getParameterCount())
        .asType(MethodType.methodType(Object.class, Object.class, Object[].class));
  }

  public static MethodHandle of(Method method) {
    return open(method, () -> LOOKUP.unreflect(method));
  }

  static MethodHandle of(Constructor<?> constructor) {
    return open(constructor, () -> LOOKUP.unreflectConstructor(constructor));
  }

  static MethodHandle getter(Field field) {
    return open(field, () -> LOOKUP.unreflectGetter(field));
  }

  static MethodHandle setter(Field field) {
    return open(field, () -> LOOKUP.unreflectSetter(field));
  }

  /** Calls {@code method} as {@code super.method()} would in {@code caller}. */
  static MethodHandle special(Method method, Class<?> caller) {
    Handles.class.getModule().addReads(caller.getModule());
    try {
      return MethodHandles.privateLookupIn(caller, LOOKUP).unreflectSpecial(method, caller);
    } catch (IllegalAccessException e) {
      throw inaccessible(caller, e);
    }
  }

  /** Throws {@code failure} as it is, checked or not. */
  @SuppressWarnings("unchecked") // The cast is erased, which is the point.
  public static <E extends Throwable> RuntimeException rethrow(Throwable failure) throws E {
    throw (E) failure;
  }

  private static <M extends AccessibleObject & Member> MethodHandle open(M member, Finder finder) {
    try {
      member.setAccessible(true);
      return finder.find().asFixedArity();
    } catch (InaccessibleObjectException | IllegalAccessException e) {
      throw inaccessible(member.getDeclaringClass(), e);
    }
  }

  private static IllegalArgumentException inaccessible(Class<?> type, Exception cause) {
    return new IllegalArgumentException(
        "%s is not accessible: make it public and export its package, or add \"opens %s to io.ringcall;\" to %s"
            .formatted(type.getName(), type.getPackageName(), type.getModule()),
        cause);
  }

  private interface Finder {
    MethodHandle find() throws IllegalAccessException;
  }
}
