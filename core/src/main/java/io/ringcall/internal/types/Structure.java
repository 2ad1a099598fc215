package io.ringcall.internal.types;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a record, a class or an exception is taken apart and put together again.
 *
 * @param canonical a constructor that takes exactly the properties, as primitives and {@code
 *     Object}s; only a record is known to have one
 */
public record Structure(
    String name, List<Property> properties, Maker maker, @Nullable MethodHandle canonical) {

  /** Makes an instance from one value for each property, and throws what the user's code throws. */
  public interface Maker {
    Object make(@Nullable Object[] values) throws Throwable;
  }

  /** The structure of {@code type}; IllegalArgumentException, saying why, if it has none. */
  public static Structure of(JavaType type) {
    if (type.raw().isRecord()) {
      return ofRecord(type);
    }
    return Throwable.class.isAssignableFrom(type.raw())
        ? ExceptionStructure.of(type)
        : ClassStructure.of(type);
  }

  /** Whether the class has state that it shows to nobody, as the classes of libraries do. */
  public static boolean isOpaque(JavaType type) {
    return !type.raw().isRecord() && StateField.allOf(type).stream().anyMatch(StateField::isHidden);
  }

  private static Structure ofRecord(JavaType type) {
    RecordComponent[] components = type.raw().getRecordComponents();
    List<Property> properties =
        Arrays.stream(components).map(component -> propertyOf(component, type)).toList();
    MethodHandle canonical;
    try {
      canonical =
          Handles.of(
              type.raw()
                  .getDeclaredConstructor(
                      Arrays.stream(components)
                          .map(RecordComponent::getType)
                          .toArray(Class<?>[]::new)));
    } catch (NoSuchMethodException e) {
      throw new IllegalArgumentException("it has no canonical constructor", e);
    }
    return new Structure(
        type.raw().getSimpleName(),
        properties,
        spreading(canonical),
        canonical.asType(canonical.type().erase()));
  }

  static Maker spreading(MethodHandle constructor) {
    MethodHandle spread =
        constructor
            .asSpreader(Object[].class, constructor.type().parameterCount())
            .asType(MethodType.methodType(Object.class, Object[].class));
    return values -> (Object) spread.invokeExact(values);
  }

  private static Property propertyOf(RecordComponent component, JavaType owner) {
    JavaType type = owner.resolve(component.getAnnotatedType(), component);
    return new Property(
        component.getName(),
        Language.of(owner.raw()).propertyType(owner.raw(), component.getName(), type),
        Handles.of(component.getAccessor()));
  }
}
