package io.ringcall.internal.payload;

import java.util.List;
import java.util.Locale;

/** The structure of a value on the wire. Each prints as it is in a signature without names. */
public sealed interface Shape {
  /** How many lists, maps, optionals and records may be around a type where it is first named. */
  int MAX_DEPTH = 100;

  /** This shape, apart from whether it may be null. */
  default Shape bare() {
    return this;
  }

  /** Whether it has a value that holds nothing and is not null. */
  default boolean hasEmptyValue() {
    Shape bare = bare();
    return bare instanceof OptionalOf
        || bare instanceof ListOf
        || bare instanceof MapOf
        || bare instanceof ArrayOf;
  }

  /** Whether a value of it can be left out by a version that does not know it. */
  default boolean canBeEmpty() {
    return this instanceof OrNull || hasEmptyValue();
  }

  /** A fixed-size value, aligned to its own size. */
  enum Primitive implements Shape {
    BOOL(1),
    I8(1),
    I16(2),
    CHAR(2),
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
    BIGINT,
    DATE,
    TIME,
    DATETIME,
    OFFSET_TIME,
    OFFSET_DATETIME,
    ZONED_DATETIME,
    DURATION,
    PERIOD,
    YEAR,
    YEAR_MONTH,
    MONTH_DAY,
    ZONE,
    URI,
    /** A shared buffer that the handler reads. */
    BUFFER,
    /** A shared buffer that the handler may also write. */
    OUT_BUFFER,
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
      return ShapePrinter.plain(this);
    }
  }

  /** A count, then each key and its value. */
  record MapOf(Shape key, Shape value) implements Shape {
    @Override
    public String toString() {
      return ShapePrinter.plain(this);
    }
  }

  /** A bool, then the value if that is true. */
  record OptionalOf(Shape value) implements Shape {
    @Override
    public String toString() {
      return ShapePrinter.plain(this);
    }
  }

  /** A parameter, component or element that may be null. Its group says whether it is. */
  record OrNull(Shape value) implements Shape {
    @Override
    public Shape bare() {
      return value;
    }

    @Override
    public String toString() {
      return value.toString();
    }
  }

  /** A parameter, a component or a subtype. The name is empty where it is not known. */
  record Member(String name, Shape shape) {}

  /** A type with members. It may contain itself, so it is defined late, and equals only itself. */
  abstract sealed class Composite implements Shape {
    private final String name;
    private List<Member> members = List.of();

    Composite(String name) {
      this.name = name;
    }

    public String name() {
      return name;
    }

    public List<Member> members() {
      return members;
    }

    void define(List<Member> members) {
      this.members = List.copyOf(members);
    }

    @Override
    public String toString() {
      return ShapePrinter.plain(this);
    }
  }

  /** A count of bytes, then the components; trailing optionals may be left out. */
  final class RecordOf extends Composite {
    RecordOf(String name) {
      super(name);
    }

    public List<Shape> components() {
      return members().stream().map(Member::shape).toList();
    }
  }

  /** The name of one member, as a string, then a value of that member. */
  final class OneOf extends Composite {
    OneOf(String name) {
      super(name);
    }

    /** The member of this name; a PayloadException if there is none. */
    public Member member(String name) {
      return members().stream()
          .filter(member -> member.name().equals(name))
          .findFirst()
          .orElseThrow(() -> lacks(name));
    }

    PayloadException lacks(String subtype) {
      return new PayloadException(
          "%s has no subtype \"%s\"".formatted(name(), Excerpt.of(subtype)));
    }
  }
}
