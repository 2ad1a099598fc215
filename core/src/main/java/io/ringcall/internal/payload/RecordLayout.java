package io.ringcall.internal.payload;

import io.ringcall.internal.payload.Shape.Member;
import io.ringcall.internal.types.Property;
import io.ringcall.internal.types.Structure;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A record, a class or an exception: a count of bytes, then the components. */
final class RecordLayout extends Layout {
  private final Structure structure;

  // Set once, after the layouts of the components, which may lead back to this one.
  private List<Part> parts = List.of();

  @SuppressWarnings("NullAway.Init")
  private RecordBody body;

  private @Nullable Layout inGroup;

  RecordLayout(Structure structure) {
    this(structure, new Shape.RecordOf(structure.name()));
  }

  private RecordLayout(Structure structure, Shape shape) {
    super(shape, Long.BYTES);
    this.structure = structure;
  }

  /** Takes one part for each of the structure's properties. */
  void define(List<Part> components) {
    List<Part> all = new ArrayList<>(components);
    for (int i = all.size() - 1; i >= 0 && all.get(i).layout() instanceof OptionalLayout; i--) {
      all.set(i, all.get(i).asTrailing());
    }
    parts = List.copyOf(all);
    List<Property> properties = structure.properties();
    ((Shape.RecordOf) shape)
        .define(
            IntStream.range(0, parts.size())
                .mapToObj(i -> new Member(Names.of(properties.get(i).name()), parts.get(i).shape()))
                .toList());
    body =
        RecordCompiler.suits(structure)
            ? RecordCompiler.compile(structure, shape, parts)
            : new ArrangedBody(structure, shape, Arrangement.asDeclared(parts));
  }

  /** The components as they are on the wire, or none if that has another version of the record. */
  List<Part> parts() {
    return parts;
  }

  @Override
  void write(Object value, SlotWriter writer) {
    writer.draft();
    body.write(value, writer);
  }

  @Override
  Object read(SlotReader reader) {
    reader.fetch();
    return body.read(reader);
  }

  @Override
  Layout inGroup() {
    // A type that contains itself is asked before it has a body.
    if (inGroup == null && body != null) {
      inGroup = body.inGroup();
    }
    return Objects.requireNonNullElse(inGroup, this);
  }

  @Override
  Layout resolve(Shape theirs, Resolver resolver) {
    if (!(theirs instanceof Shape.RecordOf record)) {
      throw mismatch(theirs);
    }
    RecordLayout resolved = new RecordLayout(structure, shape);
    resolver.assume(this, theirs, resolved);
    Arrangement arrangement =
        Arrangement.ofComponents(parts, (Shape.RecordOf) shape, record, resolver);
    resolved.body = new ArrangedBody(structure, shape, arrangement);
    return arrangement.isAsDeclared() ? this : resolved;
  }
}
