package io.ringcall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ringcall.Codec;
import io.ringcall.PayloadWriter;
import io.ringcall.internal.payload.Shape;
import io.ringcall.internal.payload.Shape.Leaf;
import io.ringcall.internal.payload.Shape.Primitive;
import io.ringcall.internal.payload.Signature;
import io.ringcall.internal.payload.SlotWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A call's arguments, read from text at once so that a mistake is found before anything is sent.
 */
final class TextArguments {
  private static final String HEX_PREFIX = "0x";

  /** A parsed value, which can be written any number of times. */
  private interface Value {
    void writeTo(PayloadWriter writer);
  }

  private final Value all;
  private int resultLength;

  TextArguments(String function, Signature signature, List<String> texts) {
    List<Shape> shapes = signature.parameters();
    boolean emptyPayload = texts.isEmpty() && shapes.equals(List.of(Leaf.RAW));
    Subcommand.require(
        emptyPayload || texts.size() == shapes.size(),
        "%s%s takes %d argument%s, not %d"
            .formatted(
                function, signature, shapes.size(), shapes.size() == 1 ? "" : "s", texts.size()));
    List<Value> values = new ArrayList<>();
    for (int i = 0; i < texts.size(); i++) {
      try {
        values.add(whole(shapes.get(i), texts.get(i)));
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            "argument %d of %s%s: %s".formatted(i + 1, function, signature, e.getMessage()), e);
      }
    }
    this.all = inTurn(values);
  }

  void writeTo(PayloadWriter writer) {
    all.writeTo(writer);
  }

  /** The value of the {@code length} parameter, if there is one. */
  int resultLength() {
    return resultLength;
  }

  static byte[] hex(String text) {
    try {
      return HexFormat.of()
          .parseHex(text.replaceFirst("^" + HEX_PREFIX, "").replaceAll("[\\s:]", ""));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("'" + text + "' is not bytes in hex, two digits each", e);
    }
  }

  /** The shell has already delimited a value that has no parts, so it is taken as it is. */
  private Value whole(Shape shape, String text) {
    if (shape instanceof Primitive || shape instanceof Leaf) {
      return scalar(shape, text);
    }
    if (shape instanceof Shape.OptionalOf optional) {
      return optional(text.equals("null") ? null : whole(optional.value(), text));
    }
    Tokens tokens = new Tokens(text);
    Value value = next(shape, tokens, false);
    tokens.expectEnd();
    return value;
  }

  private Value next(Shape shape, Tokens tokens, boolean isKey) {
    if (shape instanceof Shape.OptionalOf optional) {
      return optional(tokens.takeNull() ? null : next(optional.value(), tokens, isKey));
    }
    if (shape instanceof Shape.ArrayOf array && array.element() == Primitive.BOOL) {
      return bits(elements(tokens, '[', ']', () -> bool(tokens.word(false))));
    }
    if (shape instanceof Shape.ArrayOf array) {
      return counted(elements(tokens, '[', ']', () -> next(array.element(), tokens, false)));
    }
    if (shape instanceof Shape.ListOf list) {
      return counted(elements(tokens, '[', ']', () -> next(list.element(), tokens, false)));
    }
    if (shape instanceof Shape.MapOf map) {
      return counted(elements(tokens, '{', '}', () -> entry(map, tokens)));
    }
    if (shape instanceof Shape.RecordOf record) {
      return record(record, tokens);
    }
    return scalar(shape, tokens.word(isKey));
  }

  private static <T> List<T> elements(Tokens tokens, char open, char close, Supplier<T> element) {
    tokens.expect(open);
    List<T> elements = new ArrayList<>();
    if (!tokens.take(close)) {
      do {
        elements.add(element.get());
      } while (tokens.take(','));
      tokens.expect(close);
    }
    return elements;
  }

  private Value entry(Shape.MapOf map, Tokens tokens) {
    Value key = next(map.key(), tokens, true);
    tokens.expect(':');
    return inTurn(List.of(key, next(map.value(), tokens, false)));
  }

  private Value record(Shape.RecordOf record, Tokens tokens) {
    Iterator<Shape> shapes = record.components().iterator();
    String miscount =
        "the record %s has %d components".formatted(record, record.components().size());
    List<Value> components =
        elements(
            tokens,
            '[',
            ']',
            () -> {
              Subcommand.require(shapes.hasNext(), miscount);
              return next(shapes.next(), tokens, false);
            });
    shapes.forEachRemaining(
        omitted -> Subcommand.require(omitted instanceof Shape.OptionalOf, miscount));
    return writer -> {
      SlotWriter slot = (SlotWriter) writer;
      long mark = slot.beginSized();
      inTurn(components).writeTo(slot);
      slot.endSized(mark);
    };
  }

  private Value scalar(Shape shape, String text) {
    try {
      return shape instanceof Primitive primitive
          ? aligned(primitive.bytes(), primitive(primitive, text))
          : leaf((Leaf) shape, text);
    } catch (NumberFormatException | DateTimeException e) {
      throw new IllegalArgumentException("'" + text + "' is not of type " + shape, e);
    }
  }

  private static Value primitive(Primitive type, String text) {
    return switch (type) {
      case BOOL -> bind(bool(text), PayloadWriter::writeBoolean);
      case I8 ->
          bind((byte) integer(text, Byte.MIN_VALUE, Byte.MAX_VALUE), PayloadWriter::writeByte);
      case I16 ->
          bind((short) integer(text, Short.MIN_VALUE, Short.MAX_VALUE), PayloadWriter::writeShort);
      case I32 ->
          bind((int) integer(text, Integer.MIN_VALUE, Integer.MAX_VALUE), PayloadWriter::writeInt);
      case I64 -> bind(integer(text, Long.MIN_VALUE, Long.MAX_VALUE), PayloadWriter::writeLong);
      case F32 -> bind(inRange(Float.parseFloat(text), text), PayloadWriter::writeFloat);
      case F64 -> bind(inRange(Double.parseDouble(text), text), PayloadWriter::writeDouble);
    };
  }

  private Value leaf(Leaf type, String text) {
    return switch (type) {
      case STRING, ENUM -> bind(text, PayloadWriter::writeString);
      case UUID -> builtIn(UUID.class, UUID.fromString(text));
      case INSTANT -> builtIn(Instant.class, Instant.parse(text));
      case DECIMAL -> builtIn(BigDecimal.class, new BigDecimal(text));
      case OPAQUE -> builtIn(byte[].class, bytes(text));
      case RAW, VOID -> bind(bytes(text), PayloadWriter::writeBytes);
      case LENGTH -> {
        resultLength = (int) integer(text, 0, Integer.MAX_VALUE);
        yield bind(resultLength, PayloadWriter::writeCount);
      }
    };
  }

  private static boolean bool(String text) {
    Subcommand.require(text.matches("true|false|1|0"), "'" + text + "' is not true or false");
    return text.equals("true") || text.equals("1");
  }

  private static long integer(String text, long min, long max) {
    BigInteger value =
        text.matches("-?0x\\p{XDigit}+")
            ? new BigInteger(text.replace(HEX_PREFIX, ""), 16)
            : new BigInteger(text);
    if (value.bitLength() >= Long.SIZE || value.longValue() < min || value.longValue() > max) {
      throw new IllegalArgumentException(text + " is outside " + min + " to " + max);
    }
    return value.longValue();
  }

  private static <T extends Number> T inRange(T value, String text) {
    Subcommand.require(
        !Double.isInfinite(value.doubleValue()) || text.contains("Infinity"),
        text + " is too large");
    return value;
  }

  private static byte[] bytes(String text) {
    return text.startsWith(HEX_PREFIX) ? hex(text) : text.getBytes(UTF_8);
  }

  private static Value bits(List<Boolean> bits) {
    BitSet set = new BitSet();
    IntStream.range(0, bits.size()).filter(bits::get).forEach(set::set);
    byte[] packed = Arrays.copyOf(set.toByteArray(), (bits.size() + Byte.SIZE - 1) / Byte.SIZE);
    return inTurn(
        List.of(
            bind(bits.size(), PayloadWriter::writeCount), bind(packed, PayloadWriter::writeBytes)));
  }

  private static Value optional(@Nullable Value value) {
    Value flag = bind(value != null, PayloadWriter::writeBoolean);
    return value == null ? flag : inTurn(List.of(flag, value));
  }

  private static Value counted(List<Value> elements) {
    return inTurn(List.of(bind(elements.size(), PayloadWriter::writeCount), inTurn(elements)));
  }

  private static Value aligned(int bytes, Value value) {
    return inTurn(List.of(bind(bytes, PayloadWriter::align), value));
  }

  private static <T> Value builtIn(Class<T> type, T value) {
    Codec<T> codec = Codec.of(type);
    return writer -> codec.encode(value, writer);
  }

  private static <T> Value bind(T value, BiConsumer<PayloadWriter, T> write) {
    return writer -> write.accept(writer, value);
  }

  private static Value inTurn(List<Value> values) {
    return writer -> values.forEach(value -> value.writeTo(writer));
  }
}
