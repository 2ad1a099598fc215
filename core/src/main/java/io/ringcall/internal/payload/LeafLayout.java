package io.ringcall.internal.payload;

import io.ringcall.Codec;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** The layouts that have no parts and are not primitives. */
final class LeafLayout<T> extends Layout {
  static final Layout STRING =
      new LeafLayout<String>(
          Shape.Leaf.STRING,
          8,
          (value, writer) -> writer.writeString(value),
          SlotReader::readString);
  static final Layout UUID =
      new LeafLayout<>(Shape.Leaf.UUID, 16, LeafLayout::writeUuid, LeafLayout::readUuid);
  static final Layout INSTANT =
      new LeafLayout<>(Shape.Leaf.INSTANT, 12, LeafLayout::writeInstant, LeafLayout::readInstant);
  static final Layout DECIMAL =
      new LeafLayout<>(Shape.Leaf.DECIMAL, 13, LeafLayout::writeDecimal, LeafLayout::readDecimal);
  static final Layout LENGTH =
      new LeafLayout<Integer>(
          Shape.Leaf.LENGTH, 8, LeafLayout::writeLength, LeafLayout::readLength);

  private static final int MAX_RESULT_LENGTH = 1 << 30;
  private static final int MAX_NANOS = 999_999_999;

  private final BiConsumer<T, SlotWriter> encoder;
  private final Function<SlotReader, T> decoder;

  private LeafLayout(
      Shape shape,
      int minBytes,
      BiConsumer<T, SlotWriter> encoder,
      Function<SlotReader, T> decoder) {
    super(shape, minBytes);
    this.encoder = encoder;
    this.decoder = decoder;
  }

  /** An enum by name, so that constants can be added and reordered. */
  static Layout ofEnum(Class<?> type) {
    Map<String, Enum<?>> constants = new HashMap<>();
    for (Object constant : type.getEnumConstants()) {
      constants.put(((Enum<?>) constant).name(), (Enum<?>) constant);
    }
    return new LeafLayout<Enum<?>>(
        Shape.Leaf.ENUM,
        8,
        (value, writer) -> writer.writeString(value.name()),
        reader -> {
          String name = reader.readString();
          Enum<?> constant = constants.get(name);
          if (constant == null) {
            throw new PayloadException(
                "%s has no constant \"%s\"".formatted(type.getSimpleName(), Excerpt.of(name)));
          }
          return constant;
        });
  }

  /** A user's codec that has the whole payload. */
  static <T> Layout raw(Codec<T> codec) {
    return new LeafLayout<T>(Shape.Leaf.RAW, 0, codec::encode, codec::decode);
  }

  /** A user's codec among other values. */
  static <T> Layout opaque(Codec<T> codec) {
    return new LeafLayout<T>(
        Shape.Leaf.OPAQUE,
        8,
        (value, writer) -> {
          long mark = writer.beginSized();
          codec.encode(value, writer);
          writer.endSized(mark);
        },
        reader -> {
          SlotReader own = reader.openSized();
          try {
            return codec.decode(own);
          } finally {
            own.close();
          }
        });
  }

  @Override
  @SuppressWarnings("unchecked") // A layout is given only values of the type that it was bound to.
  void write(Object value, SlotWriter writer) {
    encoder.accept((T) value, writer);
  }

  @Override
  Object read(SlotReader reader) {
    T value = decoder.apply(reader);
    if (value == null) {
      throw new PayloadException("the registered codec decoded null");
    }
    return value;
  }

  private static void writeUuid(UUID value, SlotWriter writer) {
    writer.align(Long.BYTES);
    writer.writeLong(value.getMostSignificantBits());
    writer.writeLong(value.getLeastSignificantBits());
  }

  private static UUID readUuid(SlotReader reader) {
    reader.align(Long.BYTES);
    return new UUID(reader.readLong(), reader.readLong());
  }

  private static void writeInstant(Instant value, SlotWriter writer) {
    writer.align(Long.BYTES);
    writer.writeLong(value.getEpochSecond());
    writer.writeInt(value.getNano());
  }

  private static Instant readInstant(SlotReader reader) {
    reader.align(Long.BYTES);
    long seconds = reader.readLong();
    int nanos = reader.readInt();
    if (seconds < Instant.MIN.getEpochSecond()
        || seconds > Instant.MAX.getEpochSecond()
        || nanos < 0
        || nanos > MAX_NANOS) {
      throw new PayloadException("%d s and %d ns is not an instant".formatted(seconds, nanos));
    }
    return Instant.ofEpochSecond(seconds, nanos);
  }

  private static void writeDecimal(BigDecimal value, SlotWriter writer) {
    byte[] unscaled = value.unscaledValue().toByteArray();
    writer.align(Integer.BYTES);
    writer.writeInt(value.scale());
    writer.writeCount(unscaled.length);
    writer.writeBytes(unscaled);
  }

  private static BigDecimal readDecimal(SlotReader reader) {
    reader.align(Integer.BYTES);
    int scale = reader.readInt();
    byte[] unscaled = reader.readBytes(reader.readCount(1));
    if (unscaled.length == 0) {
      throw new PayloadException("a decimal needs at least 1 byte of digits, and has 0");
    }
    return new BigDecimal(new BigInteger(unscaled), scale);
  }

  private static void writeLength(Integer length, SlotWriter writer) {
    writer.writeCount(checkedLength(length));
  }

  private static Integer readLength(SlotReader reader) {
    reader.align(Long.BYTES);
    return checkedLength(reader.readLong());
  }

  private static int checkedLength(long length) {
    if (length < 0 || length > MAX_RESULT_LENGTH) {
      throw new PayloadException(
          "a @ResultLength must be from 0 to %d, and is %d".formatted(MAX_RESULT_LENGTH, length));
    }
    return (int) length;
  }
}
