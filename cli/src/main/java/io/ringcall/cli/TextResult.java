package io.ringcall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ringcall.Codec;
import io.ringcall.PayloadReader;
import io.ringcall.internal.payload.Leaves;
import io.ringcall.internal.payload.Shape;
import io.ringcall.internal.payload.Shape.Leaf;
import io.ringcall.internal.payload.Shape.Member;
import io.ringcall.internal.payload.Shape.Primitive;
import io.ringcall.internal.payload.SlotReader;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.IntFunction;

/** A result as text, in the form that {@link TextArguments} reads. */
final class TextResult {
  private static final Set<Shape> NUMBERS = Set.of(Leaf.DECIMAL, Leaf.BIGINT);
  private static final int MAX_DEPTH = 600;

  private final SlotReader reader;
  private final boolean json;
  private int depth;

  private TextResult(SlotReader reader, boolean json) {
    this.reader = reader;
    this.json = json;
  }

  /** Reads all of a payload. {@code length} is the argument that a sized array goes with. */
  static String read(Shape shape, int length, PayloadReader reader, boolean json) {
    TextResult result = new TextResult((SlotReader) reader, json);
    String text =
        shape instanceof Shape.SizedArray array
            ? result.array(array.element(), length)
            : result.value(shape, json);
    if (reader.remaining() > 0 && shape != Leaf.VOID) {
      throw new CommandFailure(
          "%d bytes are left after a result of type %s".formatted(reader.remaining(), shape));
    }
    return text;
  }

  private String part(int index, Shape shape, boolean quoted) {
    return reader.beginPart(index) ? value(shape.bare(), quoted) : "null";
  }

  private String value(Shape shape, boolean quoted) {
    // The reader bounds only records, and the service's type may put many lists between two.
    if (++depth > MAX_DEPTH) {
      throw new CommandFailure("the result is nested more than " + MAX_DEPTH + " deep");
    }
    String text = textOf(shape, quoted);
    depth--;
    return text;
  }

  private String textOf(Shape shape, boolean quoted) {
    if (shape instanceof Primitive primitive) {
      return primitive(primitive, quoted);
    }
    if (shape instanceof Shape.OptionalOf optional) {
      return reader.readBoolean() ? value(optional.value(), quoted) : "null";
    }
    if (shape instanceof Shape.ArrayOf array) {
      return array(array.element(), reader.readCountOfBits(1));
    }
    if (shape instanceof Shape.ListOf list) {
      return group("[", i -> part(i, list.element(), true), "]");
    }
    if (shape instanceof Shape.MapOf map) {
      return group(
          "{", i -> key(2 * i, map.key()) + ": " + part(2 * i + 1, map.value(), true), "}");
    }
    if (shape instanceof Shape.RecordOf record) {
      return record(record.members());
    }
    if (shape instanceof Shape.OneOf choice) {
      Member subtype = choice.member(reader.readString());
      return "{" + Tokens.quote(subtype.name()) + ": " + value(subtype.shape(), true) + "}";
    }
    String text = leaf((Leaf) shape);
    return quoted && !NUMBERS.contains(shape) ? Tokens.quote(text) : text;
  }

  /** JSON's keys are strings. */
  private String key(int index, Shape shape) {
    boolean isScalar = shape.bare() instanceof Primitive || shape.bare() instanceof Leaf;
    String text = part(index, shape, !isScalar);
    return isScalar || json ? Tokens.quote(text) : text;
  }

  private String record(List<Member> members) {
    boolean named = json && members.stream().noneMatch(member -> member.name().isEmpty());
    long outer = reader.outer();
    reader.beginRecord();
    String text =
        joined(
            named ? "{" : "[",
            members.size(),
            i ->
                (named ? Tokens.quote(members.get(i).name()) + ": " : "")
                    + component(i, members.get(i).shape()),
            named ? "}" : "]");
    reader.endRecord(outer);
    return text;
  }

  private String component(int index, Shape shape) {
    boolean unknownToSender = shape.bare() instanceof Shape.OptionalOf && reader.endsBefore(index);
    return unknownToSender ? "null" : part(index, shape, true);
  }

  private String group(String open, IntFunction<String> element, String close) {
    long outer = reader.outer();
    String text = joined(open, reader.beginGroup(1), element, close);
    reader.endGroup(outer);
    return text;
  }

  private String array(Primitive element, int length) {
    if (element != Primitive.BOOL) {
      return joined("[", length, i -> primitive(element, true), "]");
    }
    BitSet bits = BitSet.valueOf(reader.readBytes((int) ((length + 7L) / Byte.SIZE)));
    return joined("[", length, i -> String.valueOf(bits.get(i)), "]");
  }

  private static String joined(String open, int count, IntFunction<String> element, String close) {
    StringJoiner text = new StringJoiner(", ", open, close);
    for (int i = 0; i < count; i++) {
      text.add(element.apply(i));
    }
    return text.toString();
  }

  private String primitive(Primitive type, boolean quoted) {
    reader.align(type.bytes());
    String text =
        switch (type) {
          case BOOL -> String.valueOf(reader.readBoolean());
          case I8 -> String.valueOf(reader.readByte());
          case I16 -> String.valueOf(reader.readShort());
          case CHAR -> String.valueOf((char) reader.readShort());
          case I32 -> String.valueOf(reader.readInt());
          case I64 -> String.valueOf(reader.readLong());
          case F32 -> String.valueOf(reader.readFloat());
          case F64 -> String.valueOf(reader.readDouble());
        };
    boolean isText =
        type == Primitive.CHAR || (json && (text.equals("NaN") || text.endsWith("Infinity")));
    return quoted && isText ? Tokens.quote(text) : text;
  }

  private String leaf(Leaf type) {
    return switch (type) {
      case STRING, ENUM -> reader.readString();
      case OPAQUE -> bytes(reader.readBytes(reader.readCount(1)));
      case RAW -> bytes(reader.readBytes(reader.remaining()));
      case LENGTH, VOID -> "";
      default -> Codec.of(Objects.requireNonNull(Leaves.classOf(type))).decode(reader).toString();
    };
  }

  /** As text if that is printable and reads back as the same bytes, and else in hex. */
  private static String bytes(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    boolean readable =
        Arrays.equals(text.getBytes(UTF_8), bytes)
            && !text.startsWith("0x")
            && text.chars().noneMatch(Character::isISOControl);
    return readable ? text : "0x" + HexFormat.of().formatHex(bytes);
  }
}
