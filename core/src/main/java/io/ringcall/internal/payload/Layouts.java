package io.ringcall.internal.payload;

import io.ringcall.CodecRegistry;
import io.ringcall.SharedBuffer;
import io.ringcall.internal.payload.SealedLayout.Variant;
import io.ringcall.internal.types.JavaType;
import io.ringcall.internal.types.Property;
import io.ringcall.internal.types.Structure;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Chooses the layout of a Java type. Used by one thread, while a method or codec is bound. */
final class Layouts {
  /** With records, enums, and all primitives but char, the types that Ringcall 0.1 has. */
  private static final Set<Class<?>> ORIGINAL =
      Set.of(
          String.class,
          UUID.class,
          Instant.class,
          BigDecimal.class,
          List.class,
          Map.class,
          Optional.class);

  /** A sealed class that is not abstract has two layouts: the choice, and its own components. */
  private record Key(JavaType type, boolean choice) {}

  private final CodecRegistry codecs;
  private final LayoutMemo<Key> made = new LayoutMemo<>();
  private int depth;
  private @Nullable Class<?> newType;

  Layouts(CodecRegistry codecs) {
    this.codecs = codecs;
  }

  /** A value that is all of its payload. */
  Part alone(String place, JavaType type) {
    Part part = among(place, type);
    return part.layout() instanceof CodecLayout codec
        ? new Part(place, codec.alone(), part.nullable())
        : part;
  }

  /** A value that shares its payload. */
  Part among(String place, JavaType type) {
    return new Part(place, at(place, () -> of(type, true)), type.nullable());
  }

  /** The components of an exception, whatever codecs or subtypes it has. */
  Layout ofException(JavaType type) {
    int mark = made.mark();
    try {
      return record(type);
    } catch (IllegalArgumentException e) {
      made.rollBack(mark);
      throw e;
    }
  }

  /** The first type so far whose layout Ringcall 0.1 lacks, or null. */
  @Nullable Class<?> newType() {
    return newType;
  }

  private Layout at(String place, Supplier<Layout> layout) {
    depth++;
    try {
      return layout.get();
    } catch (IllegalArgumentException e) {
      throw new CannotTravelException(place + ": " + e.getMessage(), e.getCause());
    } finally {
      depth--;
    }
  }

  private Layout of(JavaType declared, boolean withSubtypes) {
    if (declared.raw() == SharedBuffer.class) {
      throw new CannotTravelException(
          "a SharedBuffer can only be a parameter of an interface method; for a large result, have the caller lend one with @Out",
          null);
    }
    JavaType type = declared.withNullable(false);
    Optional<Layout> chosen =
        codecs.codecFor(type.toType()).map(codec -> new CodecLayout(codec, false));
    if (chosen.isPresent()) {
      return chosen.get();
    }
    int mark = made.mark();
    try {
      Layout layout = builtIn(type, withSubtypes);
      if (newType == null && !isOriginal(type.raw(), layout)) {
        newType = type.raw();
      }
      return layout;
    } catch (IllegalArgumentException e) {
      made.rollBack(mark);
      return fallback(type)
          .orElseThrow(() -> e instanceof CannotTravelException ? e : cannotTravel(type, e));
    }
  }

  private Layout builtIn(JavaType type, boolean withSubtypes) {
    Class<?> raw = type.raw();
    if (depth > Shape.MAX_DEPTH) {
      throw new IllegalArgumentException("it is nested more than " + Shape.MAX_DEPTH + " deep");
    }
    if (raw == Object.class) {
      throw new IllegalArgumentException(
          "name a concrete type, and leave no raw type, wildcard or variable");
    }
    Layout leaf = Leaves.of(raw);
    if (leaf != null) {
      return leaf;
    }
    if (raw.isEnum()) {
      return new EnumLayout(raw);
    }
    if (raw.isArray()) {
      return ListLayout.ofArray(among("array element", type.argument(0)), raw.getComponentType());
    }
    if (raw == Optional.class) {
      return new OptionalLayout(among("optional value", type.argument(0)).layout());
    }
    return Optional.ofNullable(OptionalLayout.ofPrimitive(raw))
        .or(() -> container(type))
        .or(() -> ProtobufCodec.of(raw).map(codec -> new CodecLayout(codec, false)))
        .or(() -> withSubtypes && Subtypes.has(raw) ? Optional.of(sealed(type)) : Optional.empty())
        .or(() -> Structure.isOpaque(type) ? fallback(type) : Optional.empty())
        .orElseGet(() -> record(type));
  }

  private Optional<Layout> container(JavaType type) {
    JavaType first = type.argument(0);
    return Containers.collection(type)
        .map(kind -> ListLayout.ofCollection(among("list element", first), kind))
        .or(
            () ->
                Containers.map(type)
                    .map(
                        kind ->
                            MapLayout.of(
                                among("map key", first),
                                among("map value", type.argument(1)),
                                kind)));
  }

  private Layout record(JavaType type) {
    Key key = new Key(type, false);
    Layout known = made.find(key);
    if (known != null) {
      return known;
    }
    Structure structure = Structure.of(type);
    RecordLayout layout = new RecordLayout(structure);
    made.put(key, layout);
    List<Part> parts = new ArrayList<>();
    for (Property property : structure.properties()) {
      parts.add(among("component " + structure.name() + "." + property.name(), property.type()));
    }
    layout.define(parts);
    return layout;
  }

  private Layout sealed(JavaType type) {
    Key key = new Key(type, true);
    Layout known = made.find(key);
    if (known != null) {
      return known;
    }
    SealedLayout layout = new SealedLayout(type.raw().getSimpleName());
    made.put(key, layout);
    List<Variant> variants = new ArrayList<>();
    Subtypes.of(List.of(type))
        .forEach(
            (name, subtype) ->
                variants.add(
                    new Variant(
                        name,
                        subtype.raw(),
                        at("subtype " + name, () -> of(subtype, false)),
                        true)));
    layout.define(variants);
    return layout;
  }

  private Optional<Layout> fallback(JavaType type) {
    return codecs.fallbackFor(type.toType()).map(codec -> new CodecLayout(codec, false));
  }

  private static boolean isOriginal(Class<?> raw, Layout layout) {
    Shape element = layout instanceof ArrayLayout array ? array.element : layout.shape;
    return element instanceof Shape.Primitive
        ? element != Shape.Primitive.CHAR
        : raw.isRecord() || raw.isEnum() || ORIGINAL.contains(raw) || layout instanceof CodecLayout;
  }

  private static CannotTravelException cannotTravel(JavaType type, IllegalArgumentException why) {
    return new CannotTravelException(
        "%s cannot travel: %s. Use another type, or give it a codec or a fallback in a CodecRegistry"
            .formatted(type.raw().getTypeName(), why.getMessage()),
        why.getCause());
  }

  /** A refusal that already names the type at fault. */
  private static final class CannotTravelException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    CannotTravelException(String message, @Nullable Throwable cause) {
      super(message, cause);
    }
  }
}
