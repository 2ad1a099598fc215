package io.ringcall.internal.payload;

import io.ringcall.internal.payload.Shape.Leaf;
import io.ringcall.internal.payload.Shape.Primitive;
import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.ByteBuffer;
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
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.zone.ZoneRulesProvider;
import java.util.Currency;
import java.util.Date;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The layouts of the JDK's values. The first class that is listed for a shape stands for it. */
public final class Leaves {
  static final Layout LENGTH =
      new LeafLayout<Integer>(
          Leaf.LENGTH,
          Long.BYTES,
          (length, writer) -> writer.writeCount(checkedLength(length)),
          reader -> checkedLength(reader.readAligned(Long.BYTES)));

  private static final int MAX_RESULT_LENGTH = 1 << 30;
  private static final Map<Class<?>, Layout> BY_CLASS = new HashMap<>();
  private static final Map<Shape, Class<?>> CLASSES = new HashMap<>();

  static {
    addPrimitive(boolean.class, Primitive.BOOL);
    addPrimitive(byte.class, Primitive.I8);
    addPrimitive(short.class, Primitive.I16);
    addPrimitive(char.class, Primitive.CHAR);
    addPrimitive(int.class, Primitive.I32);
    addPrimitive(long.class, Primitive.I64);
    addPrimitive(float.class, Primitive.F32);
    addPrimitive(double.class, Primitive.F64);
    add(String.class, new StringLayout());
    add(UUID.class, Leaf.UUID, 16, Leaves::writeUuid, Leaves::readUuid);
    add(BigDecimal.class, Leaf.DECIMAL, 13, Leaves::writeDecimal, Leaves::readDecimal);
    add(BigInteger.class, Leaf.BIGINT, 9, Leaves::writeInteger, Leaves::readInteger);
    add(
        ByteBuffer.class,
        new Shape.ArrayOf(Primitive.I8),
        8,
        Leaves::writeBuffer,
        Leaves::readBuffer);
    addText(URI.class, Leaf.URI, URI::toString, URI::create);
    addText(Currency.class, Leaf.STRING, Currency::getCurrencyCode, Currency::getInstance);
    addText(Locale.class, Leaf.STRING, Leaves::tagOf, Leaves::localeOf);
    addText(ZoneId.class, Leaf.ZONE, ZoneId::getId, ZoneId::of);
    addText(ZoneOffset.class, Leaf.ZONE, ZoneOffset::getId, ZoneOffset::of);
    add(Instant.class, Leaf.INSTANT, 12, Times::writeInstant, Times::readInstant);
    add(Date.class, Leaf.INSTANT, 12, Times::writeOldDate, Times::readOldDate);
    add(Duration.class, Leaf.DURATION, 12, Times::writeDuration, Times::readDuration);
    add(Period.class, Leaf.PERIOD, 12, Times::writePeriod, Times::readPeriod);
    add(LocalDate.class, Leaf.DATE, 8, Times::writeDate, Times::readDate);
    add(LocalTime.class, Leaf.TIME, 8, Times::writeTime, Times::readTime);
    add(LocalDateTime.class, Leaf.DATETIME, 16, Times::writeDateTime, Times::readDateTime);
    add(OffsetTime.class, Leaf.OFFSET_TIME, 12, Times::writeOffsetTime, Times::readOffsetTime);
    add(
        OffsetDateTime.class,
        Leaf.OFFSET_DATETIME,
        20,
        Times::writeOffsetDateTime,
        Times::readOffsetDateTime);
    add(ZonedDateTime.class, Leaf.ZONED_DATETIME, 28, Times::writeZoned, Times::readZoned);
    add(Year.class, Leaf.YEAR, 4, Times::writeYear, Times::readYear);
    add(YearMonth.class, Leaf.YEAR_MONTH, 8, Times::writeYearMonth, Times::readYearMonth);
    add(MonthDay.class, Leaf.MONTH_DAY, 8, Times::writeMonthDay, Times::readMonthDay);
  }

  private Leaves() {}

  /** The class whose layout has this shape, or null if that is none of the JDK's values. */
  public static @Nullable Class<?> classOf(Shape shape) {
    return CLASSES.get(shape);
  }

  static @Nullable Layout of(Class<?> type) {
    // The JDK reads these tables from a file on first use, which must not be on a loop.
    if (type == ZoneId.class || type == ZonedDateTime.class) {
      var unused = ZoneRulesProvider.getVersions("Etc/UTC");
    } else if (type == Currency.class) {
      Currency.getInstance("XXX");
    }
    return BY_CLASS.get(type);
  }

  static @Nullable Layout of(Shape shape) {
    return BY_CLASS.get(CLASSES.get(shape));
  }

  private static void addPrimitive(Class<?> type, Primitive primitive) {
    add(MethodType.methodType(type).wrap().returnType(), new PrimitiveLayout(primitive));
    add(type, new PrimitiveLayout(primitive));
    add(type.arrayType(), new ArrayLayout(primitive));
  }

  private static <T> void addText(
      Class<T> type, Shape shape, Function<T, String> print, Function<String, T> parse) {
    add(
        type,
        shape,
        Long.BYTES,
        (value, writer) -> writer.writeString(print.apply(value)),
        reader -> parse.apply(reader.readString()));
  }

  private static <T> void add(
      Class<T> type,
      Shape shape,
      int minBytes,
      BiConsumer<T, SlotWriter> encoder,
      Function<SlotReader, T> decoder) {
    add(type, new LeafLayout<>(shape, minBytes, encoder, decoder));
  }

  private static void add(Class<?> type, Layout layout) {
    BY_CLASS.put(type, layout);
    CLASSES.putIfAbsent(layout.shape, type);
  }

  /** A tag silently leaves out what is ill-formed, such as the language "en_US". */
  private static String tagOf(Locale value) {
    String tag = value.toLanguageTag();
    Locale read = Locale.forLanguageTag(tag);
    if (read.getLanguage().isEmpty() != value.getLanguage().isEmpty()
        || !read.getCountry().equals(value.getCountry())) {
      throw new PayloadException(
          "the locale \"%s\" has no language tag: make it with Locale.forLanguageTag"
              .formatted(Excerpt.of(value.toString())));
    }
    return tag;
  }

  /** Unlike {@link Locale#forLanguageTag}, a builder refuses an ill-formed tag. */
  private static Locale localeOf(String tag) {
    return new Locale.Builder().setLanguageTag(tag).build();
  }

  private static void writeUuid(UUID value, SlotWriter writer) {
    writer.writeAligned(Long.BYTES, value.getMostSignificantBits());
    writer.writeLong(value.getLeastSignificantBits());
  }

  private static UUID readUuid(SlotReader reader) {
    return new UUID(reader.readAligned(Long.BYTES), reader.readLong());
  }

  private static void writeDecimal(BigDecimal value, SlotWriter writer) {
    writer.writeAligned(Integer.BYTES, value.scale());
    writeInteger(value.unscaledValue(), writer);
  }

  private static BigDecimal readDecimal(SlotReader reader) {
    int scale = (int) reader.readAligned(Integer.BYTES);
    return new BigDecimal(readInteger(reader), scale);
  }

  private static void writeInteger(BigInteger value, SlotWriter writer) {
    byte[] digits = value.toByteArray();
    writer.writeCount(digits.length);
    writer.writeBytes(digits);
  }

  private static BigInteger readInteger(SlotReader reader) {
    byte[] digits = reader.readBytes(reader.readCount(1));
    if (digits.length == 0) {
      throw new PayloadException("a number needs at least 1 byte of digits, and has 0");
    }
    return new BigInteger(digits);
  }

  /** Leaves the buffer's position alone, as one call may encode it more than once. */
  private static void writeBuffer(ByteBuffer value, SlotWriter writer) {
    int length = value.remaining();
    writer.writeCount(length);
    int at = writer.claim(length);
    if (at != SlotWriter.NOWHERE) {
      writer.buffer.put(at, value, value.position(), length);
    }
  }

  private static ByteBuffer readBuffer(SlotReader reader) {
    return ByteBuffer.wrap(reader.readBytes(reader.readCount(1)));
  }

  private static int checkedLength(long length) {
    if (length < 0 || length > MAX_RESULT_LENGTH) {
      throw new PayloadException(
          "a @ResultLength must be from 0 to %d, and is %d".formatted(MAX_RESULT_LENGTH, length));
    }
    return (int) length;
  }
}
