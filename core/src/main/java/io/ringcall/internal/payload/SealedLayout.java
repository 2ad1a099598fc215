package io.ringcall.internal.payload;

import io.ringcall.internal.payload.Shape.Member;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The name of a subtype, then its value. The name chooses among those that the type permits. */
final class SealedLayout extends Layout {
  /** One subtype. {@code shared} says whether the service has it too. */
  record Variant(String name, Class<?> type, Layout layout, boolean shared) {}

  // Set once, after the layouts of the subtypes, which may lead back to this one.
  private List<Variant> variants = List.of();
  private final Map<String, Layout> byName = new HashMap<>();

  SealedLayout(String name) {
    this(new Shape.OneOf(name));
  }

  private SealedLayout(Shape shape) {
    super(shape, Long.BYTES);
  }

  /** A subclass must come before its superclass. */
  void define(List<Variant> subtypes) {
    ((Shape.OneOf) shape)
        .define(subtypes.stream().map(each -> new Member(each.name, each.layout.shape)).toList());
    use(subtypes);
  }

  @Override
  void write(Object value, SlotWriter writer) {
    for (int i = 0; i < variants.size(); i++) {
      Variant variant = variants.get(i);
      if (variant.shared && variant.type.isInstance(value)) {
        writer.writeString(variant.name);
        variant.layout.write(value, writer);
        return;
      }
      if (variant.type.isInstance(value)) {
        break;
      }
    }
    throw new PayloadException(
        "the service's %s has no subtype %s".formatted(name(), value.getClass().getSimpleName()));
  }

  @Override
  Object read(SlotReader reader) {
    String name = reader.readString();
    Layout layout = byName.get(name);
    if (layout == null) {
      throw ((Shape.OneOf) shape).lacks(name);
    }
    return layout.read(reader);
  }

  /** A subtype that one end lacks fails only the calls that carry it. */
  @Override
  Layout resolve(Shape theirs, Resolver resolver) {
    if (!(theirs instanceof Shape.OneOf choice)) {
      throw mismatch(theirs);
    }
    SealedLayout resolved = new SealedLayout(shape);
    resolver.assume(this, theirs, resolved);
    List<Variant> matched = new ArrayList<>();
    for (Variant ours : variants) {
      matched.add(
          choice.members().stream()
              .filter(member -> member.name().equals(ours.name))
              .findFirst()
              .map(member -> resolver.resolve(ours.layout, member.shape()))
              .map(layout -> new Variant(ours.name, ours.type, layout, true))
              .orElse(new Variant(ours.name, ours.type, ours.layout, false)));
    }
    resolved.use(matched);
    return matched.equals(variants) ? this : resolved;
  }

  private void use(List<Variant> subtypes) {
    variants = List.copyOf(subtypes);
    subtypes.stream().filter(Variant::shared).forEach(each -> byName.put(each.name, each.layout));
  }

  private String name() {
    return ((Shape.OneOf) shape).name();
  }
}
