package io.ringcall.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.MonthDay;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Currency;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.spi.ToolProvider;

/** Draws Java types as source text, and values of the types that the compiler makes of it. */
final class RandomTypes {
  private static final List<Class<?>> PRIMITIVES =
      List.of(
          boolean.class,
          byte.class,
          short.class,
          char.class,
          int.class,
          long.class,
          float.class,
          double.class);

  final Random random;
  private final Map<Class<?>, Supplier<Object>> leaves = new LinkedHashMap<>();

  RandomTypes(long seed) {
    random = new Random(seed);
    leaves.put(Boolean.class, random::nextBoolean);
    leaves.put(Byte.class, () -> (byte) random.nextInt());
    leaves.put(Short.class, () -> (short) random.nextInt());
    leaves.put(Character.class, () -> (char) random.nextInt());
    leaves.put(Integer.class, random::nextInt);
    leaves.put(Long.class, random::nextLong);
    leaves.put(Float.class, random::nextFloat);
    leaves.put(Double.class, random::nextGaussian);
    leaves.put(
        String.class, () -> pick(List.of("", "plain", "é😀", "x".repeat(50))) + random.nextInt(99));
    leaves.put(DayOfWeek.class, () -> time().getDayOfWeek());
    leaves.put(UUID.class, () -> new UUID(random.nextLong(), random.nextLong()));
    leaves.put(BigInteger.class, () -> new BigInteger(random.nextInt(130), random).negate());
    leaves.put(
        BigDecimal.class, () -> BigDecimal.valueOf(random.nextLong(), random.nextInt(9) - 4));
    leaves.put(URI.class, () -> URI.create("urn:a%20b:" + random.nextInt()));
    leaves.put(
        ByteBuffer.class,
        () ->
            ByteBuffer.allocateDirect(9).putLong(1, random.nextLong()).position(random.nextInt(9)));
    leaves.put(Currency.class, () -> Currency.getInstance(pick(List.of("EUR", "JPY"))));
    leaves.put(Locale.class, () -> pick(List.of(Locale.ROOT, Locale.CANADA_FRENCH)));
    leaves.put(Date.class, () -> Date.from(time().toInstant()));
    leaves.put(Duration.class, () -> Duration.ofNanos(random.nextLong()));
    leaves.put(Period.class, () -> Period.of(random.nextInt(), random.nextInt(), random.nextInt()));
    leaves.put(ZoneId.class, () -> time().getZone());
    List<Supplier<Object>> times =
        List.of(
            this::time,
            () -> time().toInstant(),
            () -> time().toLocalDate(),
            () -> time().toLocalTime(),
            () -> time().toLocalDateTime(),
            () -> time().toOffsetDateTime(),
            () -> time().toOffsetDateTime().toOffsetTime(),
            () -> time().getOffset(),
            () -> Year.from(time()),
            () -> YearMonth.from(time()),
            () -> MonthDay.from(time()));
    times.forEach(time -> leaves.put(time.get().getClass(), time));
  }

  /** Compiles the members of a class named Types, and returns a loader for them. */
  static ClassLoader compile(Path folder, CharSequence members) throws IOException {
    Path source =
        Files.writeString(
            folder.resolve("Types.java"),
            "import java.util.*; public class Types {" + members + "}");
    ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
    assertThat(javac.run(System.out, System.err, "-proc:none", "-nowarn", source.toString()))
        .isZero();
    return new URLClassLoader(new URL[] {folder.toUri().toURL()});
  }

  /** Each type that has no parts, and the arrays of primitives. */
  List<String> simpleTypes() {
    List<String> names = new ArrayList<>();
    PRIMITIVES.forEach(type -> names.addAll(List.of(type.getName(), type.getName() + "[]")));
    leaves.keySet().forEach(type -> names.add(type.getName()));
    return names;
  }

  /** Any type, in which {@code declared} may appear. */
  String type(int depth, List<String> declared) {
    return random.nextInt(5) == 0 ? pick(PRIMITIVES).getName() : reference(depth, declared);
  }

  private String reference(int depth, List<String> declared) {
    if (depth == 0 || random.nextInt(3) == 0) {
      boolean own = !declared.isEmpty() && random.nextInt(3) == 0;
      return own ? pick(declared) : pick(List.copyOf(leaves.keySet())).getName();
    }
    return pick(List.of(
            "List<%s>",
            "Collection<%s>",
            "Optional<%s>",
            "%s[]",
            "Map<String, %s>",
            "Map<UUID, %s>",
            "SortedMap<Long, %s>",
            "EnumMap<java.time.DayOfWeek, %s>",
            "Set<java.time.Year>",
            "SortedSet<String>",
            "EnumSet<java.time.DayOfWeek>",
            "int[][]"))
        .replace("%s", reference(depth - 1, declared));
  }

  /** A value that is not null, but whose parts may be. */
  Object value(Type type, int depth) {
    if (type instanceof ParameterizedType generic) {
      return container((Class<?>) generic.getRawType(), generic.getActualTypeArguments(), depth);
    }
    if (type instanceof GenericArrayType array) {
      return array(array.getGenericComponentType(), depth);
    }
    Class<?> raw = (Class<?>) type;
    if (raw.isArray()) {
      return array(raw.getComponentType(), depth);
    }
    if (raw.isRecord()) {
      return record(raw, depth);
    }
    Class<?> boxed = raw.isPrimitive() ? Array.get(Array.newInstance(raw, 1), 0).getClass() : raw;
    return leaves.containsKey(boxed)
        ? leaves.get(boxed).get()
        : value(pick(List.of(raw.getPermittedSubclasses())), depth);
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private Object part(Type type, int depth) {
    boolean primitive = type instanceof Class<?> raw && raw.isPrimitive();
    return !primitive && (depth <= 0 || random.nextInt(6) == 0) ? null : value(type, depth - 1);
  }

  private Object record(Class<?> type, int depth) {
    Object[] values =
        Arrays.stream(type.getRecordComponents())
            .map(RecordComponent::getGenericType)
            .map(component -> part(component, depth))
            .toArray();
    try {
      return type.getConstructors()[0].newInstance(values);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(type.getName(), e);
    }
  }

  private Object array(Type element, int depth) {
    Object array = Array.newInstance(erased(element), random.nextInt(4));
    for (int i = 0; i < Array.getLength(array); i++) {
      Array.set(array, i, part(element, depth));
    }
    return array;
  }

  @SuppressWarnings({"unchecked", "rawtypes"})
  private Object container(Class<?> raw, Type[] arguments, int depth) {
    if (raw == Optional.class) {
      return Optional.ofNullable(part(arguments[0], depth));
    }
    boolean nullKeys = Set.of(List.class, Collection.class, Set.class, Map.class).contains(raw);
    Object container =
        Map.<Class<?>, Object>of(
                Set.class, new LinkedHashSet<>(),
                SortedSet.class, new TreeSet<>(),
                EnumSet.class, EnumSet.noneOf(DayOfWeek.class),
                Map.class, new LinkedHashMap<>(),
                SortedMap.class, new TreeMap<>(),
                EnumMap.class, new EnumMap<>(DayOfWeek.class))
            .getOrDefault(raw, new ArrayList<>());
    for (int left = random.nextInt(4); left > 0; left--) {
      Object key = nullKeys ? part(arguments[0], depth) : value(arguments[0], depth);
      if (container instanceof Map map) {
        map.put(key, part(arguments[1], depth));
      } else {
        ((Collection) container).add(key);
      }
    }
    return container;
  }

  private ZonedDateTime time() {
    return Instant.ofEpochSecond(random.nextInt() * 4L, random.nextInt(1_000_000_000))
        .atZone(ZoneId.of(pick(List.of("Europe/Paris", "+05:30", "Z"))));
  }

  private static Class<?> erased(Type type) {
    if (type instanceof GenericArrayType array) {
      return erased(array.getGenericComponentType()).arrayType();
    }
    return (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
  }
}
