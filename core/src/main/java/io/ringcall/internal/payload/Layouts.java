package io.ringcall.internal.payload;

import io.ringcall.CodecRegistry;
import java.lang.invoke.MethodType;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Chooses the layout of a Java type. Used by one thread, while an interface or codec is bound. */
final class Layouts {
  private static final Map<Class<?>, Layout> BUILT_IN = builtIn();

  private final CodecRegistry codecs;
  private final Set<JavaType> enclosingRecords = new HashSet<>();

  Layouts(CodecRegistry codecs) {
    this.codecs = codecs;
  }

  /** The layout of a value that is all of its payload. */
  Layout alone(String place, JavaType type) {
    return codecs.find(type.raw()).map(LeafLayout::raw).orElseGet(() -> among(place, type));
  }

  /** The layout of a value that shares its payload. */
  Layout among(String place, JavaType type) {
    return at(place, type, 0);
  }

  private Layout at(String place, JavaType type, int depth) {
    try {
      return of(type, depth);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(place + ": " + e.getMessage(), e.getCause());
    }
  }

  private Layout of(JavaType type, int depth) {
    if (depth > Shape.MAX_DEPTH) {
      throw cannotTravel(type, "it is nested more than " + Shape.MAX_DEPTH + " deep");
    }
    return codecs
        .find(type.raw())
        .map(LeafLayout::opaque)
        .orElseGet(() -> structural(type, depth + 1));
  }

  private Layout structural(JavaType type, int partDepth) {
    Class<?> raw = type.raw();
    Layout builtIn = BUILT_IN.get(raw);
    if (builtIn != null) {
      return builtIn;
    }
    if (raw.isEnum()) {
      return LeafLayout.ofEnum(raw);
    }
    if (raw.isRecord()) {
      return record(type, partDepth);
    }
    if (raw == List.class) {
      return new ListLayout(at("list element", type.argument(0), partDepth));
    }
    if (raw == Map.class) {
      return new MapLayout(
          at("map key", type.argument(0), partDepth), at("map value", type.argument(1), partDepth));
    }
    if (raw == Optional.class) {
      return new OptionalLayout(at("optional value", type.argument(0), partDepth));
    }
    if (raw == Object.class) {
      throw cannotTravel(type, "name a concrete type, and leave no raw type, wildcard or variable");
    }
    throw cannotTravel(
        type,
        "use a primitive (not char), an array of those, String, an enum, a record, List, Map, Optional, UUID, Instant or BigDecimal, or add a codec to a CodecRegistry");
  }

  private Layout record(JavaType type, int partDepth) {
    if (!enclosingRecords.add(type)) {
      throw cannotTravel(type, "it contains itself; flatten it, or add a codec to a CodecRegistry");
    }
    List<Layout> components = new ArrayList<>();
    for (RecordComponent component : type.raw().getRecordComponents()) {
      components.add(
          at(RecordLayout.placeOf(component), type.resolve(component.getGenericType()), partDepth));
    }
    enclosingRecords.remove(type);
    return new RecordLayout(type.raw(), components);
  }

  private static IllegalArgumentException cannotTravel(JavaType type, String why) {
    return new IllegalArgumentException(type.raw().getTypeName() + " cannot travel: " + why);
  }

  private static Map<Class<?>, Layout> builtIn() {
    Map<Class<?>, Layout> layouts = new HashMap<>();
    Map.<Class<?>, Shape.Primitive>of(
            boolean.class,
            Shape.Primitive.BOOL,
            byte.class,
            Shape.Primitive.I8,
            short.class,
            Shape.Primitive.I16,
            int.class,
            Shape.Primitive.I32,
            long.class,
            Shape.Primitive.I64,
            float.class,
            Shape.Primitive.F32,
            double.class,
            Shape.Primitive.F64)
        .forEach(
            (type, primitive) -> {
              layouts.put(type, new PrimitiveLayout(primitive));
              layouts.put(
                  MethodType.methodType(type).wrap().returnType(), new PrimitiveLayout(primitive));
              layouts.put(type.arrayType(), new ArrayLayout(primitive));
            });
    layouts.put(String.class, LeafLayout.STRING);
    layouts.put(UUID.class, LeafLayout.UUID);
    layouts.put(Instant.class, LeafLayout.INSTANT);
    layouts.put(BigDecimal.class, LeafLayout.DECIMAL);
    return Map.copyOf(layouts);
  }
}
