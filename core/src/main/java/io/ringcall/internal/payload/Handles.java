package io.ringcall.internal.payload;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import org.reactivestreams.Publisher;

/** Method handles on users' types, which need not be public. */
final class Handles {
  private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

  private Handles() {}

  /** Has the type {@code (Object record) Object}. */
  static MethodHandle accessor(RecordComponent component) {
    return unreflect(component.getAccessor()).asType(MethodType.genericMethodType(1));
  }

  /** Has the type {@code (Object[] components) Object}. */
  static MethodHandle canonicalConstructor(Class<?> record) {
    Class<?>[] types =
        Arrays.stream(record.getRecordComponents())
            .map(RecordComponent::getType)
            .toArray(Class<?>[]::new);
    try {
      return unreflect(record.getDeclaredConstructor(types))
          .asSpreader(Object[].class, types.length)
          .asType(MethodType.methodType(Object.class, Object[].class));
    } catch (NoSuchMethodException e) {
      throw new IllegalArgumentException(record.getName() + " has no canonical constructor", e);
    }
  }

  /** Has the type {@code (Object target, Object[] arguments) Publisher}. */
  static MethodHandle invoker(Method method) {
    return unreflect(method)
        .asSpreader(Object[].class, method.getParameterCount())
        .asType(MethodType.methodType(Publisher.class, Object.class, Object[].class));
  }

  /** Throws {@code failure} as it is, checked or not. */
  @SuppressWarnings("unchecked") // The cast is erased, which is the point.
  static <E extends Throwable> RuntimeException rethrow(Throwable failure) throws E {
    throw (E) failure;
  }

  private static MethodHandle unreflect(Executable member) {
    try {
      member.setAccessible(true);
      MethodHandle handle =
          member instanceof Method method
              ? LOOKUP.unreflect(method)
              : LOOKUP.unreflectConstructor((Constructor<?>) member);
      return handle.asFixedArity();
    } catch (InaccessibleObjectException | IllegalAccessException e) {
      Class<?> type = member.getDeclaringClass();
      throw new IllegalArgumentException(
          "%s is not accessible: make it public and export its package, or add \"opens %s to io.ringcall;\" to %s"
              .formatted(type.getName(), type.getPackageName(), type.getModule()),
          e);
    }
  }
}
