package io.ringcall.internal.payload;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A bool, then the value if that is true. */
final class OptionalLayout extends Layout {
  /** One of the JDK's optional classes. {@code open} gives null for the empty one. */
  private record Form(
      Object empty, Function<Object, Object> wrap, Function<Object, @Nullable Object> open) {}

  private static final Form OF_OBJECT =
      new Form(Optional.empty(), Optional::of, value -> ((Optional<?>) value).orElse(null));

  private static final Map<Class<?>, Layout> OF_PRIMITIVES =
      Map.of(
          OptionalInt.class,
          new OptionalLayout(
              new PrimitiveLayout(Shape.Primitive.I32),
              new Form(
                  OptionalInt.empty(),
                  box -> OptionalInt.of((Integer) box),
                  value ->
                      value instanceof OptionalInt one && one.isPresent() ? one.getAsInt() : null)),
          OptionalLong.class,
          new OptionalLayout(
              new PrimitiveLayout(Shape.Primitive.I64),
              new Form(
                  OptionalLong.empty(),
                  box -> OptionalLong.of((Long) box),
                  value ->
                      value instanceof OptionalLong one && one.isPresent()
                          ? one.getAsLong()
                          : null)),
          OptionalDouble.class,
          new OptionalLayout(
              new PrimitiveLayout(Shape.Primitive.F64),
              new Form(
                  OptionalDouble.empty(),
                  box -> OptionalDouble.of((Double) box),
                  value ->
                      value instanceof OptionalDouble one && one.isPresent()
                          ? one.getAsDouble()
                          : null)));

  private final Layout present;
  private final Form form;

  OptionalLayout(Layout present) {
    this(present, OF_OBJECT);
  }

  private OptionalLayout(Layout present, Form form) {
    super(new Shape.OptionalOf(present.shape), 1);
    this.present = present;
    this.form = form;
  }

  /** The layout of {@code OptionalInt} or one of its kin, or null for any other class. */
  static @Nullable Layout ofPrimitive(Class<?> type) {
    return OF_PRIMITIVES.get(type);
  }

  @Override
  void write(Object value, SlotWriter writer) {
    Object inside = form.open.apply(value);
    writer.writeBoolean(inside != null);
    if (inside != null) {
      present.write(inside, writer);
    }
  }

  @Override
  Object read(SlotReader reader) {
    if (!reader.readBoolean()) {
      return form.empty;
    }
    reader.spendHeap(HeapCost.OPTIONAL);
    return form.wrap.apply(present.read(reader));
  }

  @Override
  Layout resolve(Shape theirs, Resolver resolver) {
    if (!(theirs instanceof Shape.OptionalOf optional)) {
      throw mismatch(theirs);
    }
    Layout resolved = resolver.resolve(present, optional.value());
    return resolved == present ? this : new OptionalLayout(resolved, form);
  }
}
