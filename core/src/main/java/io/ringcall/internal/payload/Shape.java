package io.ringcall.internal.payload;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * The structure of a value on the wire, with no Java names. Each prints as it is in a signature.
 */
public sealed interface Shape {
  /** How many lists, maps, optionals and records may be around a value. */
  int MAX_DEPTH = 32;

  /** A fixed-size value, aligned to its own size. */
  enum Primitive implements Shape {
    BOOL(1),
    I8(1),
    I16(2),
    I32(4),
    I64(8),
    F32(4),
    F64(8);

    private final int bytes;

    Primitive(int bytes) {
      this.bytes = bytes;
    }

    public int bytes() {
      return bytes;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Any other shape that has no parts. */
  enum Leaf implements Shape {
    STRING,
    ENUM,
    UUID,
    INSTANT,
    DECIMAL,
    /** A count, then the bytes of a user's codec. */
    OPAQUE,
    /** All of the arguments, or the result, in a user's codec or none. */
    RAW,
    /** The parameter that gives the length of a {@link SizedArray}. */
    LENGTH,
    /** No result. */
    VOID;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A count, then the elements; bools are packed. */
  record ArrayOf(Primitive element) implements Shape {
    @Override
    public String toString() {
      return element + "[]";
    }
  }

  /** A result with no count, since the {@link Leaf#LENGTH} parameter gave it. */
  record SizedArray(Primitive element) implements Shape {
    @Override
    public String toString() {
      return element + "[length]";
    }
  }

  /** A count, then the elements. */
  record ListOf(Shape element) implements Shape {
    @Override
    public String toString() {
      return "list<" + element + ">";
    }
  }

  /** A count, then each key and its value. */
  record MapOf(Shape key, Shape value) implements Shape {
    @Override
    public String toString() {
      return "map<" + key + ", " + value + ">";
    }
  }

  /** A bool, then the value if that is true. */
  record OptionalOf(Shape value) implements Shape {
    @Override
    public String toString() {
      return "optional<" + value + ">";
    }
  }

  /** A count of bytes, then the components; trailing optionals may be left out. */
  record RecordOf(List<Shape> components) implements Shape {
    public RecordOf {
      components = List.copyOf(components);
    }

    @Override
    public String toString() {
      return components.stream().map(Shape::toString).collect(Collectors.joining(", ", "{", "}"));
    }
  }
}
