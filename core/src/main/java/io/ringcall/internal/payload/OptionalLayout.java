package io.ringcall.internal.payload;

import java.util.Optional;

/** A bool, then the value if that is true. */
final class OptionalLayout extends Layout {
  private final Layout present;

  OptionalLayout(Layout present) {
    super(new Shape.OptionalOf(present.shape), 1);
    this.present = present;
  }

  @Override
  void write(Object value, SlotWriter writer) {
    Optional<?> optional = (Optional<?>) value;
    writer.writeBoolean(optional.isPresent());
    if (optional.isPresent()) {
      present.write(optional.get(), writer);
    }
  }

  @Override
  Object read(SlotReader reader) {
    if (!reader.readBoolean()) {
      return Optional.empty();
    }
    reader.spendHeap(HeapCost.OPTIONAL);
    return Optional.of(present.read(reader));
  }

  @Override
  Layout resolve(Shape theirs, Resolver resolver) {
    if (!(theirs instanceof Shape.OptionalOf optional)) {
      throw mismatch(theirs);
    }
    Layout resolved = resolver.resolve(present, optional.value());
    return resolved == present ? this : new OptionalLayout(resolved);
  }
}
