package io.ringcall.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Array;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Properties of types that are drawn at random, and compiled. Set ringcall.seed to draw others. */
class TypePropertiesTest {
  private static final int FAMILIES = 40;
  private static final int VALUES = 20;

  private final RandomTypes draw = new RandomTypes(Long.getLong("ringcall.seed", 1));
  @TempDir Path folder;

  @Test
  void everyTypeMakesTheRoundTripAtAnyNesting() throws Exception {
    StringBuilder source = new StringBuilder();
    List<String> declared = new ArrayList<>(List.of("Any"));
    source.append("public sealed interface Any {}");
    for (int i = 0; i < FAMILIES; i++) {
      declared.add("R" + i);
      List<String> types =
          i == 0
              ? draw.simpleTypes()
              : IntStream.range(0, draw.random.nextInt(6))
                  .mapToObj(n -> draw.type(3, declared))
                  .toList();
      Map<String, String> components = new LinkedHashMap<>();
      types.forEach(type -> components.put("c" + components.size(), type));
      source.append(recordOf("R" + i, components, i % 8 == 0 ? "implements Any" : ""));
    }
    ClassLoader loader = RandomTypes.compile(folder, source);
    for (int i = 0; i < FAMILIES; i++) {
      Trip trip = Trip.of(loader.loadClass("Types$R" + i + "Api"), "echo");
      for (int n = 0; n < VALUES; n++) {
        Object value = draw.value(loader.loadClass("Types$R" + i), 5);
        assertThat(contentOf(trip.answer(trip.sendOne(value)))).isEqualTo(contentOf(value));
      }
    }
  }

  @Test
  void twoVersionsDeliverEachValueToItsNamesakeOrRefuse() throws Exception {
    StringBuilder source = new StringBuilder();
    for (int i = 0; i < FAMILIES; i++) {
      Map<String, String> inner = components(List.of());
      Map<String, String> outer = components(List.of("Inner", "Outer"));
      for (String version : List.of("A", "B")) {
        source.append("public static class %s%d {".formatted(version, i));
        source
            .append(recordOf("Inner", mutated(inner), ""))
            .append(recordOf("Outer", mutated(outer), ""));
        source.append("}");
      }
    }
    ClassLoader loader = RandomTypes.compile(folder, source);
    int delivered = 0;
    for (int i = 0; i < FAMILIES; i++) {
      Class<?> ours = loader.loadClass("Types$A" + i + "$Outer");
      Class<?> theirs = loader.loadClass("Types$B" + i + "$Outer");
      Trip trip;
      try {
        trip =
            Trip.between(
                loader.loadClass(ours.getName() + "Api"),
                loader.loadClass(theirs.getName() + "Api"),
                "echo");
      } catch (MismatchException refused) {
        assertThat(refused.getMessage()).containsPattern("cannot be empty|where the service has");
        continue;
      }
      delivered++;
      for (int n = 0; n < VALUES; n++) {
        Object sent = draw.value(ours, 4);
        assertDelivered(contentOf(sent), contentOf(trip.sendOne(sent)));
        Object answered = draw.value(theirs, 4);
        assertDelivered(contentOf(answered), contentOf(trip.answer(answered)));
      }
    }
    assertThat(delivered).isBetween(FAMILIES / 4, FAMILIES - 1);
  }

  private Map<String, String> components(List<String> declared) {
    Map<String, String> components = new LinkedHashMap<>(Map.of("id", "long"));
    declared.forEach(type -> components.put("all" + type, "List<" + type + ">"));
    IntStream.range(0, 5).forEach(i -> components.put("c" + i, draw.type(2, declared)));
    return components;
  }

  /** Drops some components, now and then changes a type, and shuffles the rest. */
  private Map<String, String> mutated(Map<String, String> components) {
    List<String> names = new ArrayList<>(components.keySet());
    names.removeIf(name -> !name.equals("id") && draw.random.nextInt(8) == 0);
    Collections.shuffle(names, draw.random);
    Map<String, String> version = new LinkedHashMap<>();
    names.forEach(
        name ->
            version.put(name, draw.random.nextInt(150) == 0 ? "float[]" : components.get(name)));
    return version;
  }

  private static String recordOf(String name, Map<String, String> components, String parents) {
    return "public record %s(%s) %s {} public interface %1$sApi { %1$s echo(%1$s value); }%n"
        .formatted(
            name,
            components.entrySet().stream()
                .map(component -> component.getValue() + " " + component.getKey())
                .collect(Collectors.joining(", ")),
            parents);
  }

  /** A component with no namesake is empty, or was renamed: it has the value of one with none. */
  private static void assertDelivered(Object sent, Object received) {
    if (sent instanceof Components from && received instanceof Components to) {
      List<String> sentNames = List.copyOf(from.values.keySet());
      List<String> names = List.copyOf(to.values.keySet());
      for (int i = 0; i < names.size(); i++) {
        Object value = to.values.get(names.get(i));
        if (sentNames.contains(names.get(i))) {
          assertDelivered(from.values.get(names.get(i)), value);
        } else if (value != null && !value.equals(List.of())) {
          assertThat(names).doesNotContain(sentNames.get(i));
          assertDelivered(from.values.get(sentNames.get(i)), value);
        }
      }
    } else if (sent instanceof List<?> from && received instanceof List<?> to) {
      assertThat(to).hasSameSizeAs(from);
      IntStream.range(0, from.size()).forEach(i -> assertDelivered(from.get(i), to.get(i)));
    } else {
      assertThat(received).isEqualTo(sent);
    }
  }

  private record Components(String type, Map<String, Object> values) {}

  /** A value as lists, components and leaves, which compare by content. */
  private static Object contentOf(Object value) {
    if (value instanceof Record) {
      Map<String, Object> values = new LinkedHashMap<>();
      for (RecordComponent component : value.getClass().getRecordComponents()) {
        try {
          values.put(component.getName(), contentOf(component.getAccessor().invoke(value)));
        } catch (ReflectiveOperationException e) {
          throw new LinkageError(component.getName(), e);
        }
      }
      return new Components(value.getClass().getSimpleName(), values);
    }
    if (value instanceof Optional<?> optional) {
      return contentOf(optional.stream().toList());
    }
    if (value instanceof Map<?, ?> map) {
      return contentOf(
          map.entrySet().stream().map(e -> Arrays.asList(e.getKey(), e.getValue())).toList());
    }
    if (value instanceof Collection<?> collection) {
      return collection.stream().map(TypePropertiesTest::contentOf).toList();
    }
    if (value instanceof ByteBuffer bytes) {
      return IntStream.range(bytes.position(), bytes.limit()).mapToObj(bytes::get).toList();
    }
    if (value != null && value.getClass().isArray()) {
      return IntStream.range(0, Array.getLength(value))
          .mapToObj(i -> contentOf(Array.get(value, i)))
          .toList();
    }
    return value;
  }
}
