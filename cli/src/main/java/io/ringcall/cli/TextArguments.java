package io.ringcall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ringcall.Codec;
import io.ringcall.PayloadWriter;
import io.ringcall.internal.payload.Shape;
import io.ringcall.internal.payload.Shape.Leaf;
import io.ringcall.internal.payload.Shape.Member;
import io.ringcall.internal.payload.Shape.Primitive;
import io.ringcall.internal.payload.Signature;
import io.ringcall.internal.payload.SlotWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A call's arguments, read from text at once so that a mistake is found before anything is sent.
 */
final class TextArguments {
  private static final String HEX_PREFIX = "0x";
  private static final int MAX_DEPTH = 600;

  /** A parsed value, which can be written any number of times. */
  private interface Value {
    void writeTo(PayloadWriter writer);
  }

  private static final Value EMPTY_OPTIONAL = bind(false, PayloadWriter::writeBoolean);

  private final boolean json;
  private final Value all;
  private int resultLength;
  private int depth;

  /** As {@code json}, the texts may also be one object that names the parameters. */
  TextArguments(String function, Signature signature, List<String> texts, boolean json) {
    this.json = json;
    String shown = function + (json ? signature.withNames() : signature.toString());
    List<Member> parameters = signature.namedParameters();
    List<@Nullable Value> values =
        json && texts.size() == 1 && namesParameters(texts.get(0), parameters)
            ? named(shown, parameters, texts.get(0))
            : oneEach(shown, parameters, texts);
    this.all =
        writer -> {
          if (values.stream().anyMatch(Objects::isNull)) {
            ((SlotWriter) writer).beginArgumentsWithNull();
          }
          writeParts(values, (SlotWriter) writer);
        };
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

  /** A lone parameter may be given as it is, and then its own keys come first. */
  private static boolean namesParameters(String text, List<Member> parameters) {
    Tokens tokens = new Tokens(text);
    if (!tokens.take('{')) {
      return false;
    }
    if (parameters.size() != 1) {
      return true;
    }
    Shape shape = parameters.get(0).shape().bare();
    shape = shape instanceof Shape.OptionalOf optional ? optional.value() : shape;
    String key = tokens.take('}') ? "" : tokens.word(true);
    if (shape instanceof Shape.Composite composite) {
      return key.equals(keyOf(parameters, 0))
          && composite.members().stream().noneMatch(member -> member.name().equals(key));
    }
    return !(shape instanceof Shape.MapOf) && shape != Leaf.RAW;
  }

  private List<@Nullable Value> named(String function, List<Member> parameters, String text) {
    try {
      Tokens tokens = new Tokens(text);
      List<@Nullable Value> values = byName(parameters, tokens);
      tokens.expectEnd();
      return values;
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "the arguments of %s: %s".formatted(function, e.getMessage()), e);
    }
  }

  private List<@Nullable Value> oneEach(
      String function, List<Member> parameters, List<String> texts) {
    int count = parameters.size();
    boolean emptyPayload =
        texts.isEmpty() && count == 1 && parameters.get(0).shape().bare() == Leaf.RAW;
    Subcommand.require(
        emptyPayload || texts.size() == count,
        "%s takes %d argument%s, not %d"
            .formatted(function, count, count == 1 ? "" : "s", texts.size()));
    List<@Nullable Value> values = new ArrayList<>();
    for (int i = 0; i < texts.size(); i++) {
      try {
        values.add(whole(parameters.get(i).shape(), texts.get(i)));
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            "argument %d of %s: %s".formatted(i + 1, function, e.getMessage()), e);
      }
    }
    return values;
  }

  /** The shell has already delimited a value that has no parts, so it is taken as it is. */
  private @Nullable Value whole(Shape part, String text) {
    Shape shape = part.bare();
    boolean asItIs = !json || !(text.startsWith("\"") || text.equals("null"));
    if (asItIs && (shape instanceof Primitive || shape instanceof Leaf)) {
      return scalar(shape, text);
    }
    if (asItIs && shape instanceof Shape.OptionalOf optional) {
      return optional(text.equals("null") ? null : whole(optional.value(), text));
    }
    Tokens tokens = new Tokens(text);
    Value value = part(part, tokens, false);
    tokens.expectEnd();
    return value;
  }

  /** Gives null for a null. */
  private @Nullable Value part(Shape shape, Tokens tokens, boolean isKey) {
    boolean refusesNull = !(shape instanceof Shape.OrNull);
    if (!(shape.bare() instanceof Shape.OptionalOf)
        && (json || !refusesNull)
        && tokens.takeNull()) {
      Subcommand.require(!refusesNull, "null is not allowed for this " + shape);
      return null;
    }
    Subcommand.require(++depth <= MAX_DEPTH, "it is nested more than " + MAX_DEPTH + " deep");
    Value value = next(shape.bare(), tokens, isKey);
    depth--;
    return value;
  }

  private Value next(Shape shape, Tokens tokens, boolean isKey) {
    if (shape instanceof Shape.OptionalOf optional) {
      return optional(tokens.takeNull() ? null : next(optional.value(), tokens, isKey));
    }
    if (shape instanceof Shape.ArrayOf array && array.element() == Primitive.BOOL) {
      List<Boolean> bits = new ArrayList<>();
      tokens.forEach('[', ']', () -> bits.add(bool(tokens.word(false))));
      return bits(bits);
    }
    if (shape instanceof Shape.ArrayOf array) {
      return list(array.element(), tokens);
    }
    if (shape instanceof Shape.ListOf list) {
      return list(list.element(), tokens);
    }
    if (shape instanceof Shape.MapOf map) {
      return map(map, tokens);
    }
    if (shape instanceof Shape.RecordOf record) {
      return record(record, tokens);
    }
    if (shape instanceof Shape.OneOf choice) {
      return subtype(choice, tokens);
    }
    return scalar(shape, tokens.word(isKey));
  }

  private Value list(Shape element, Tokens tokens) {
    List<@Nullable Value> parts = new ArrayList<>();
    tokens.forEach('[', ']', () -> parts.add(part(element, tokens, false)));
    return group(parts.size(), parts);
  }

  private Value map(Shape.MapOf map, Tokens tokens) {
    // JSON's keys are strings, so a key that has parts comes as the text of its own JSON.
    boolean quotedKeys =
        json && !(map.key().bare() instanceof Primitive || map.key().bare() instanceof Leaf);
    List<@Nullable Value> parts = new ArrayList<>();
    tokens.forEach(
        '{',
        '}',
        () -> {
          parts.add(
              quotedKeys ? whole(map.key(), tokens.word(true)) : part(map.key(), tokens, true));
          tokens.expect(':');
          parts.add(part(map.value(), tokens, false));
        });
    return group(parts.size() / 2, parts);
  }

  private Value record(Shape.RecordOf record, Tokens tokens) {
    List<@Nullable Value> parts =
        json && tokens.isAt('{') ? byName(record.members(), tokens) : inOrder(record, tokens);
    return writer -> {
      SlotWriter slot = (SlotWriter) writer;
      long outer = slot.beginRecord();
      writeParts(parts, slot);
      slot.endRecord(outer);
    };
  }

  private List<@Nullable Value> inOrder(Shape.RecordOf record, Tokens tokens) {
    Iterator<Shape> shapes = record.components().iterator();
    String miscount = "the record %s has %d components".formatted(record, record.members().size());
    List<@Nullable Value> parts = new ArrayList<>();
    tokens.forEach(
        '[',
        ']',
        () -> {
          Subcommand.require(shapes.hasNext(), miscount);
          parts.add(part(shapes.next(), tokens, false));
        });
    shapes.forEachRemaining(
        omitted -> Subcommand.require(omitted.bare() instanceof Shape.OptionalOf, miscount));
    return parts;
  }

  /** A member that is left out is empty, if it can be. */
  private List<@Nullable Value> byName(List<Member> members, Tokens tokens) {
    List<String> keys =
        IntStream.range(0, members.size()).mapToObj(i -> keyOf(members, i)).toList();
    Map<String, @Nullable Value> given = new HashMap<>();
    tokens.forEach(
        '{',
        '}',
        () -> {
          String key = tokens.word(true);
          Subcommand.require(keys.contains(key), "'%s' is none of %s".formatted(key, keys));
          Subcommand.require(!given.containsKey(key), "'%s' is given twice".formatted(key));
          tokens.expect(':');
          given.put(key, part(members.get(keys.indexOf(key)).shape(), tokens, false));
        });
    List<@Nullable Value> parts = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      String key = keys.get(i);
      parts.add(given.containsKey(key) ? given.get(key) : empty(key, members.get(i).shape()));
    }
    return parts;
  }

  /** A member whose name was not kept goes by its position, from 1. */
  static String keyOf(List<Member> members, int index) {
    String name = members.get(index).name();
    return name.isEmpty() ? String.valueOf(index + 1) : name;
  }

  private static @Nullable Value empty(String key, Shape shape) {
    Subcommand.require(shape.canBeEmpty(), "'%s' is missing, and cannot be empty".formatted(key));
    if (shape.bare() instanceof Shape.OptionalOf) {
      return EMPTY_OPTIONAL;
    }
    return shape.hasEmptyValue() ? group(0, List.of()) : null;
  }

  private Value subtype(Shape.OneOf choice, Tokens tokens) {
    tokens.expect('{');
    String name = tokens.word(true);
    List<String> names = choice.members().stream().map(Member::name).toList();
    Subcommand.require(names.contains(name), "'%s' is none of %s".formatted(name, names));
    tokens.expect(':');
    Value value = next(choice.member(name).shape(), tokens, false);
    tokens.expect('}');
    return inTurn(List.of(bind(name, PayloadWriter::writeString), value));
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
      case CHAR -> {
        Subcommand.require(text.length() == 1, "'" + text + "' is not one character");
        yield bind((short) text.charAt(0), PayloadWriter::writeShort);
      }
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
      case BIGINT -> builtIn(BigInteger.class, new BigInteger(text));
      case DATE -> builtIn(LocalDate.class, LocalDate.parse(text));
      case TIME -> builtIn(LocalTime.class, LocalTime.parse(text));
      case DATETIME -> builtIn(LocalDateTime.class, LocalDateTime.parse(text));
      case OFFSET_TIME -> builtIn(OffsetTime.class, OffsetTime.parse(text));
      case OFFSET_DATETIME -> builtIn(OffsetDateTime.class, OffsetDateTime.parse(text));
      case ZONED_DATETIME -> builtIn(ZonedDateTime.class, ZonedDateTime.parse(text));
      case DURATION -> builtIn(Duration.class, Duration.parse(text));
      case PERIOD -> builtIn(Period.class, Period.parse(text));
      case YEAR -> builtIn(Year.class, Year.of(Integer.parseInt(text)));
      case YEAR_MONTH -> builtIn(YearMonth.class, YearMonth.parse(text));
      case MONTH_DAY -> builtIn(MonthDay.class, MonthDay.parse(text));
      case ZONE -> builtIn(ZoneId.class, ZoneId.of(text));
      case URI -> builtIn(URI.class, URI.create(text));
      case BUFFER, OUT_BUFFER ->
          throw new IllegalArgumentException("only a program can lend a shared buffer");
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
    return value == null
        ? EMPTY_OPTIONAL
        : inTurn(List.of(bind(true, PayloadWriter::writeBoolean), value));
  }

  private static Value group(int count, List<@Nullable Value> parts) {
    return writer -> {
      SlotWriter slot = (SlotWriter) writer;
      long outer = slot.beginGroup(count);
      writeParts(parts, slot);
      slot.endGroup(outer);
    };
  }

  private static void writeParts(List<@Nullable Value> parts, SlotWriter writer) {
    for (int i = 0; i < parts.size(); i++) {
      Value part = parts.get(i);
      writer.beginPart(i, part != null);
      if (part != null) {
        part.writeTo(writer);
      }
    }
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
