package io.ringcall.internal.types;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * An exception's message and fields. Most exceptions work their message out in a constructor, so
 * none of theirs can restore it. As in Java's serialization, only the JDK's part is constructed,
 * and the fields are then set.
 */
final class ExceptionStructure {
  private static final StackTraceElement[] NO_FRAMES = {};

  private ExceptionStructure() {}

  static Structure of(JavaType type) {
    if (Modifier.isAbstract(type.raw().getModifiers())) {
      throw new IllegalArgumentException(
          "it is abstract and not sealed, so nothing says which class to build");
    }
    try {
      List<Property> properties = new ArrayList<>();
      properties.add(
          new Property("detailMessage", JavaType.of(String.class), storedMessage(type.raw())));
      List<MethodHandle> setters = new ArrayList<>();
      for (StateField field : StateField.allOf(type)) {
        properties.add(new Property(field.name(), field.type(), Handles.getter(field.field())));
        setters.add(StateField.asSetter(Handles.setter(field.field())));
      }
      Constructor<?> constructor = withMessageAlone(type.raw());
      return new Structure(
          type.raw().getSimpleName(),
          properties,
          values -> {
            Throwable made = (Throwable) constructor.newInstance(values[0]);
            // The frames would be the event loop's, which say nothing about the call.
            made.setStackTrace(NO_FRAMES);
            for (int i = 1; i < values.length; i++) {
              setters.get(i - 1).invokeExact((Object) made, values[i]);
            }
            return made;
          },
          null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(
          "it inherits the state of " + StateField.jdkAncestorOf(type.raw()).getName(), e);
    }
  }

  /** Passes by any override of {@code getMessage}, which will run again at the other end. */
  private static MethodHandle storedMessage(Class<?> type) throws NoSuchMethodException {
    Method inJdk = StateField.jdkAncestorOf(type).getMethod("getMessage");
    if (StateField.isOfJdk(type.getMethod("getMessage").getDeclaringClass())) {
      return Handles.of(Throwable.class.getMethod("getMessage"));
    }
    Class<?> topmost = type;
    while (!StateField.isOfJdk(topmost.getSuperclass())) {
      topmost = topmost.getSuperclass();
    }
    return Handles.special(inJdk, topmost);
  }

  // The factory is supported, in jdk.unsupported, but naming it draws a warning from javac.
  private static Constructor<?> withMessageAlone(Class<?> type)
      throws ReflectiveOperationException {
    Class<?> base = StateField.jdkAncestorOf(type);
    while (base != Throwable.class && hasOnlyInheritedState(base)) {
      base = base.getSuperclass();
    }
    Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
    return (Constructor<?>)
        factory
            .getMethod("newConstructorForSerialization", Class.class, Constructor.class)
            .invoke(
                factory.getMethod("getReflectionFactory").invoke(null),
                type,
                base.getConstructor(String.class));
  }

  private static boolean hasOnlyInheritedState(Class<?> type) {
    return Arrays.stream(type.getDeclaredFields())
        .allMatch(field -> Modifier.isStatic(field.getModifiers()));
  }
}
