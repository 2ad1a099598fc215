package io.ringcall.internal.payload;

import io.ringcall.internal.types.Handles;
import java.io.IOException;
import java.io.InputStream;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Makes copies of one class, each with its own constant. The JIT profiles and compiles each copy
 * apart, and inlines whatever the constant leads to, as if the class had been written for that one
 * type. The class reads {@link #constantOf} into a static final field, and has a constructor that
 * takes the same value. Thread-safe.
 */
final class Specializer<C, T> {
  private final Function<C, T> original;

  /** Null where classes cannot be read as resources, as in a native image. */
  private final byte @Nullable [] classFile;

  Specializer(Class<? extends T> template, Function<C, T> original) {
    this.original = original;
    this.classFile = read(template);
  }

  /** The constant of the copy that made {@code own}, or null in the original class. */
  static <C> @Nullable C constantOf(MethodHandles.Lookup own, Class<C> type) {
    try {
      return MethodHandles.classData(own, ConstantDescs.DEFAULT_NAME, type);
    } catch (IllegalAccessException e) {
      throw new LinkageError("a class cannot read its own data", e);
    }
  }

  /** An instance of a new copy, which is unloaded with it; or else, of the original class. */
  @SuppressWarnings("unchecked") // A copy has the original's superclass.
  T specialize(C constant) {
    if (classFile == null) {
      return original.apply(constant);
    }
    try {
      MethodHandles.Lookup copy =
          MethodHandles.lookup().defineHiddenClassWithClassData(classFile, constant, true);
      MethodType takingConstant = MethodType.methodType(void.class, constant.getClass());
      return (T) copy.findConstructor(copy.lookupClass(), takingConstant).invoke(constant);
    } catch (Throwable e) {
      throw Handles.rethrow(e);
    }
  }

  private static byte @Nullable [] read(Class<?> template) {
    try (InputStream file = template.getResourceAsStream(template.getSimpleName() + ".class")) {
      return file == null ? null : file.readAllBytes();
    } catch (IOException e) {
      return null;
    }
  }
}
