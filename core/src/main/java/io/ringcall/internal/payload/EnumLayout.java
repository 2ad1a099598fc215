package io.ringcall.internal.payload;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An enum by name, so that constants can be added and reordered. */
final class EnumLayout extends Layout {
  private final String name;
  private final Map<String, Enum<?>> constants = new HashMap<>();
  private final @Nullable Enum<?> unknown;

  EnumLayout(Class<?> type) {
    super(Shape.Leaf.ENUM, Long.BYTES);
    name = type.getSimpleName();
    for (Object constant : type.getEnumConstants()) {
      constants.put(((Enum<?>) constant).name(), (Enum<?>) constant);
    }
    // A protobuf enum may have both, and then UNKNOWN is one of its ordinary values.
    unknown = constants.get(constants.containsKey("UNRECOGNIZED") ? "UNRECOGNIZED" : "UNKNOWN");
  }

  /** Whether this is the constant that stands for all that this end lacks. */
  boolean isUnknown(@Nullable Object constant) {
    return unknown != null && unknown.equals(constant);
  }

  @Override
  void write(Object value, SlotWriter writer) {
    writer.writeString(((Enum<?>) value).name());
  }

  @Override
  Object read(SlotReader reader) {
    String sent = reader.readString();
    Enum<?> constant = constants.getOrDefault(sent, unknown);
    if (constant == null) {
      throw new PayloadException(
          "%s has no constant \"%s\", and none named UNKNOWN".formatted(name, Excerpt.of(sent)));
    }
    return constant;
  }
}
