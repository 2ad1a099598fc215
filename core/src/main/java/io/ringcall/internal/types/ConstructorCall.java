package io.ringcall.internal.types;

import io.ringcall.internal.types.Structure.Maker;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A constructor, and the field that each of its parameters fills.
 *
 * <p>A class file need not keep the names of parameters. Then those of one type are taken to be in
 * the order of their fields. As that is a guess, each object is checked, and made again with the
 * arguments exchanged if they landed in one another's fields.
 */
final class ConstructorCall implements Maker {
  private final Class<?> type;
  private final Maker constructor;
  private final List<StateField> fields;
  private final List<Property> properties;

  /** For each parameter, the index of its property. */
  private final int[] fills;

  /** The parameters whose property is a guess. */
  private final int[] guessed;

  private ConstructorCall(
      Constructor<?> constructor,
      List<StateField> fields,
      List<Property> properties,
      int[] fills,
      int[] guessed) {
    this.type = constructor.getDeclaringClass();
    this.constructor = Structure.spreading(Handles.of(constructor));
    this.fields = fields;
    this.properties = properties;
    this.fills = fills;
    this.guessed = guessed;
  }

  /** Empty if the constructor is out of reach, or takes something that is no field. */
  static Optional<ConstructorCall> of(
      Constructor<?> constructor, List<StateField> fields, List<Property> properties) {
    if (constructor.isSynthetic() || !constructor.trySetAccessible()) {
      return Optional.empty();
    }
    Class<?>[] types = constructor.getParameterTypes();
    boolean takesAll = types.length == fields.size();
    int[] byName =
        IntStream.range(0, types.length).map(i -> namesake(constructor, i, fields)).toArray();
    if (Arrays.stream(byName).allMatch(field -> field >= 0)) {
      return Optional.of(new ConstructorCall(constructor, fields, properties, byName, new int[0]));
    }
    List<StateField> free = new ArrayList<>(fields);
    free.sort(Comparator.comparing(field -> !takesAll && !field.isFinal()));
    int[] fills = new int[types.length];
    for (int i = 0; i < types.length; i++) {
      Class<?> type = types[i];
      Optional<StateField> field =
          free.stream()
              .filter(each -> each.type().raw() == type)
              .findFirst()
              .or(() -> free.stream().filter(each -> each.fits(type)).findFirst());
      if (field.isEmpty()) {
        return Optional.empty();
      }
      free.remove(field.get());
      fills[i] = fields.indexOf(field.get());
    }
    int[] guessed =
        IntStream.range(0, types.length)
            .filter(
                i ->
                    !takesAll
                        || isComparableValue(types[i])
                        || fields.stream().filter(each -> each.fits(types[i])).count() > 1)
            .toArray();
    return Optional.of(new ConstructorCall(constructor, fields, properties, fills, guessed));
  }

  int size() {
    return fills.length;
  }

  /** A guess at a field that is not final does not count, as that can be set afterwards. */
  boolean sets(int property) {
    return Arrays.stream(fills).anyMatch(filled -> filled == property)
        && (fields.get(property).isFinal()
            || Arrays.stream(guessed).noneMatch(parameter -> fills[parameter] == property));
  }

  @Override
  public Object make(@Nullable Object[] values) throws Throwable {
    @Nullable Object[] arguments = new Object[fills.length];
    for (int i = 0; i < fills.length; i++) {
      arguments[i] = values[fills[i]];
    }
    Object made = constructor.make(arguments);
    if (!holds(made, values)) {
      made = constructor.make(exchanged(arguments, made, values));
      if (!holds(made, values)) {
        throw new UnclearConstructorException(
            "the constructor of %s does not say which of its parameters are %s, or changes them: add one that takes the fields as they are, under their names, and compile it with -parameters"
                .formatted(
                    type.getSimpleName(),
                    Arrays.stream(guessed)
                        .mapToObj(i -> properties.get(fills[i]).name())
                        .collect(Collectors.joining(", "))));
      }
    }
    return made;
  }

  /** A constructor may put a default in place of null. */
  private boolean holds(Object made, @Nullable Object[] values) {
    for (int parameter : guessed) {
      Object given = values[fills[parameter]];
      if (given != null
          && fields.get(fills[parameter]).isFinal()
          && !alike(given, properties.get(fills[parameter]).get(made))) {
        return false;
      }
    }
    return true;
  }

  /** Gives each parameter the value of the property in which its last argument was found. */
  private @Nullable Object[] exchanged(
      @Nullable Object[] arguments, Object made, @Nullable Object[] values) {
    @Nullable Object[] exchanged = arguments.clone();
    List<Integer> unclaimed =
        IntStream.of(guessed)
            .mapToObj(i -> fills[i])
            .collect(Collectors.toCollection(ArrayList::new));
    for (int parameter : guessed) {
      for (int i = 0; i < unclaimed.size(); i++) {
        if (alike(arguments[parameter], properties.get(unclaimed.get(i)).get(made))) {
          exchanged[parameter] = values[unclaimed.remove(i)];
          break;
        }
      }
    }
    return exchanged;
  }

  /** Even the only number or text may be in another unit than its field, as dollars for cents. */
  private static boolean isComparableValue(Class<?> type) {
    return type.isPrimitive()
        || (StateField.isOfJdk(type) && Comparable.class.isAssignableFrom(type));
  }

  /** A constructor may copy or wrap a collection, and not every wrapper has an {@code equals}. */
  private static boolean alike(@Nullable Object given, @Nullable Object held) {
    return Objects.deepEquals(given, held)
        || (given instanceof Collection<?> a
            && held instanceof Collection<?> b
            && Arrays.equals(a.toArray(), b.toArray()));
  }

  /** The index of the field that a parameter is named after, or -1. */
  private static int namesake(Constructor<?> constructor, int index, List<StateField> fields) {
    String name = Language.of(constructor.getDeclaringClass()).parameterName(constructor, index);
    int field = fields.stream().map(StateField::name).toList().indexOf(name);
    return field >= 0 && fields.get(field).fits(constructor.getParameterTypes()[index])
        ? field
        : -1;
  }
}
