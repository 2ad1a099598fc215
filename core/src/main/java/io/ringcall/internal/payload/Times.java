package io.ringcall.internal.payload;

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
import java.time.temporal.ChronoField;
import java.util.Date;

/** Writes and reads dates and times, as aligned numbers. Their own factories check the ranges. */
final class Times {
  private static final int MAX_NANOS = 999_999_999;

  private Times() {}

  static void writeInstant(Instant value, SlotWriter writer) {
    writer.writeAligned(Long.BYTES, value.getEpochSecond());
    writer.writeInt(value.getNano());
  }

  static Instant readInstant(SlotReader reader) {
    long seconds = reader.readAligned(Long.BYTES);
    int nanos = reader.readInt();
    if (seconds < Instant.MIN.getEpochSecond()
        || seconds > Instant.MAX.getEpochSecond()
        || nanos < 0
        || nanos > MAX_NANOS) {
      throw new PayloadException("%d s and %d ns is not an instant".formatted(seconds, nanos));
    }
    return Instant.ofEpochSecond(seconds, nanos);
  }

  @SuppressWarnings("JavaUtilDate") // The toInstant() of a java.sql.Date throws.
  static void writeOldDate(Date value, SlotWriter writer) {
    writeInstant(Instant.ofEpochMilli(value.getTime()), writer);
  }

  static Date readOldDate(SlotReader reader) {
    return Date.from(readInstant(reader));
  }

  @SuppressWarnings("JavaDurationGetSecondsToToSeconds") // It is the half that getNano() goes with.
  static void writeDuration(Duration value, SlotWriter writer) {
    writer.writeAligned(Long.BYTES, value.getSeconds());
    writer.writeInt(value.getNano());
  }

  static Duration readDuration(SlotReader reader) {
    return Duration.ofSeconds(
        reader.readAligned(Long.BYTES),
        ChronoField.NANO_OF_SECOND.checkValidValue(reader.readInt()));
  }

  static void writePeriod(Period value, SlotWriter writer) {
    writer.writeAligned(Integer.BYTES, value.getYears());
    writer.writeInt(value.getMonths());
    writer.writeInt(value.getDays());
  }

  static Period readPeriod(SlotReader reader) {
    return Period.of(alignedInt(reader), reader.readInt(), reader.readInt());
  }

  static void writeDate(LocalDate value, SlotWriter writer) {
    writer.writeAligned(Long.BYTES, value.toEpochDay());
  }

  static LocalDate readDate(SlotReader reader) {
    return LocalDate.ofEpochDay(reader.readAligned(Long.BYTES));
  }

  static void writeTime(LocalTime value, SlotWriter writer) {
    writer.writeAligned(Long.BYTES, value.toNanoOfDay());
  }

  static LocalTime readTime(SlotReader reader) {
    return LocalTime.ofNanoOfDay(reader.readAligned(Long.BYTES));
  }

  static void writeDateTime(LocalDateTime value, SlotWriter writer) {
    writeDate(value.toLocalDate(), writer);
    writeTime(value.toLocalTime(), writer);
  }

  static LocalDateTime readDateTime(SlotReader reader) {
    return LocalDateTime.of(readDate(reader), readTime(reader));
  }

  static void writeOffsetTime(OffsetTime value, SlotWriter writer) {
    writeTime(value.toLocalTime(), writer);
    writer.writeInt(value.getOffset().getTotalSeconds());
  }

  static OffsetTime readOffsetTime(SlotReader reader) {
    return OffsetTime.of(readTime(reader), ZoneOffset.ofTotalSeconds(reader.readInt()));
  }

  static void writeOffsetDateTime(OffsetDateTime value, SlotWriter writer) {
    writeDateTime(value.toLocalDateTime(), writer);
    writer.writeInt(value.getOffset().getTotalSeconds());
  }

  static OffsetDateTime readOffsetDateTime(SlotReader reader) {
    return OffsetDateTime.of(readDateTime(reader), ZoneOffset.ofTotalSeconds(reader.readInt()));
  }

  static void writeZoned(ZonedDateTime value, SlotWriter writer) {
    writeOffsetDateTime(value.toOffsetDateTime(), writer);
    writer.writeString(value.getZone().getId());
  }

  /** Keeps the instant, should the two ends have different rules for the zone. */
  static ZonedDateTime readZoned(SlotReader reader) {
    return readOffsetDateTime(reader).atZoneSameInstant(ZoneId.of(reader.readString()));
  }

  static void writeYear(Year value, SlotWriter writer) {
    writer.writeAligned(Integer.BYTES, value.getValue());
  }

  static Year readYear(SlotReader reader) {
    return Year.of(alignedInt(reader));
  }

  static void writeYearMonth(YearMonth value, SlotWriter writer) {
    writer.writeAligned(Integer.BYTES, value.getYear());
    writer.writeInt(value.getMonthValue());
  }

  static YearMonth readYearMonth(SlotReader reader) {
    return YearMonth.of(alignedInt(reader), reader.readInt());
  }

  static void writeMonthDay(MonthDay value, SlotWriter writer) {
    writer.writeAligned(Integer.BYTES, value.getMonthValue());
    writer.writeInt(value.getDayOfMonth());
  }

  static MonthDay readMonthDay(SlotReader reader) {
    return MonthDay.of(alignedInt(reader), reader.readInt());
  }

  private static int alignedInt(SlotReader reader) {
    return (int) reader.readAligned(Integer.BYTES);
  }
}
