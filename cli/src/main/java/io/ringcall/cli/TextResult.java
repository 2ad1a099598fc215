package io.ringcall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ringcall.Codec;
import io.ringcall.PayloadReader;
import io.ringcall.internal.payload.Shape;
import io.ringcall.internal.payload.Shape.Leaf;
import io.ringcall.internal.payload.Shape.Primitive;
import io.ringcall.internal.payload.SlotReader;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A result as text, in the form that {@link TextArguments} reads. */
final class TextResult {
  private TextResult() {}

  /** Reads all of a payload. {@code length} is the argument that a sized array goes with. */
  static String read(Shape shape, int length, PayloadReader reader) {
    String text =
        shape instanceof Shape.SizedArray array
            ? array(array.element(), length, reader)
            : value(shape, reader, false);
    if (reader.remaining() > 0 && shape != Leaf.VOID) {
      throw new CommandFailure(
          "%d bytes are left after a result of type %s".formatted(reader.remaining(), shape));
    }
    return text;
  }

  private static String value(Shape shape, PayloadReader reader, boolean nested) {
    if (shape instanceof Primitive primitive) {
      return primitive(primitive, reader);
    }
    if (shape instanceof Shape.OptionalOf optional) {
      return reader.readBoolean() ? value(optional.value(), reader, nested) : "null";
    }
    if (shape instanceof Shape.ArrayOf array) {
      return array(array.element(), ((SlotReader) reader).readCountOfBits(1), reader);
    }
    if (shape instanceof Shape.ListOf list) {
      return joined("[", reader.readCount(1), () -> value(list.element(), reader, true), "]");
    }
    if (shape instanceof Shape.MapOf map) {
      return joined(
          "{",
          reader.readCount(1),
          () -> key(map.key(), reader) + ": " + value(map.value(), reader, true),
          "}");
    }
    if (shape instanceof Shape.RecordOf record) {
      return record(record, (SlotReader) reader);
    }
    String text = leaf((Leaf) shape, reader);
    return nested && shape != Leaf.DECIMAL ? Tokens.quote(text) : text;
  }

  /** JSON's keys are strings. */
  private static String key(Shape shape, PayloadReader reader) {
    boolean isScalar = shape instanceof Primitive || shape instanceof Leaf;
    return isScalar ? Tokens.quote(value(shape, reader, false)) : value(shape, reader, true);
  }

  private static String record(Shape.RecordOf record, SlotReader reader) {
    StringJoiner text = new StringJoiner(", ", "[", "]");
    SlotReader body = reader.openSized();
    try {
      for (Shape component : record.components()) {
        boolean unknownToSender = component instanceof Shape.OptionalOf && body.remaining() == 0;
        text.add(unknownToSender ? "null" : value(component, body, true));
      }
    } finally {
      body.close();
    }
    return text.toString();
  }

  private static String array(Primitive element, int length, PayloadReader reader) {
    if (element != Primitive.BOOL) {
      return joined("[", length, () -> primitive(element, reader), "]");
    }
    BitSet bits = BitSet.valueOf(reader.readBytes((int) ((length + 7L) / Byte.SIZE)));
    return IntStream.range(0, length)
        .mapToObj(i -> String.valueOf(bits.get(i)))
        .collect(Collectors.joining(", ", "[", "]"));
  }

  private static String joined(String open, int count, Supplier<String> element, String close) {
    StringJoiner text = new StringJoiner(", ", open, close);
    for (int i = 0; i < count; i++) {
      text.add(element.get());
    }
    return text.toString();
  }

  private static String primitive(Primitive type, PayloadReader reader) {
    reader.align(type.bytes());
    return switch (type) {
      case BOOL -> String.valueOf(reader.readBoolean());
      case I8 -> String.valueOf(reader.readByte());
      case I16 -> String.valueOf(reader.readShort());
      case I32 -> String.valueOf(reader.readInt());
      case I64 -> String.valueOf(reader.readLong());
      case F32 -> String.valueOf(reader.readFloat());
      case F64 -> String.valueOf(reader.readDouble());
    };
  }

  private static String leaf(Leaf type, PayloadReader reader) {
    return switch (type) {
      case STRING, ENUM -> reader.readString();
      case UUID -> Codec.of(UUID.class).decode(reader).toString();
      case INSTANT -> Codec.of(Instant.class).decode(reader).toString();
      case DECIMAL -> Codec.of(BigDecimal.class).decode(reader).toString();
      case OPAQUE -> bytes(reader.readBytes(reader.readCount(1)));
      case RAW -> bytes(reader.readBytes(reader.remaining()));
      case LENGTH, VOID -> "";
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
