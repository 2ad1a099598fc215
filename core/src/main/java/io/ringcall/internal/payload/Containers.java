package io.ringcall.internal.payload;

import io.ringcall.internal.types.JavaType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Chooses the collection or map that is built for a declared type. All are mutable. */
@SuppressWarnings({"unchecked", "rawtypes", "JdkObsolete"}) // Layouts hold their values as Objects.
final class Containers {
  /** How keys are told apart, which decides what a peer could do with them. */
  enum Keys {
    /** They may repeat. */
    NONE,
    HASHED,
    SORTED
  }

  /**
   * One class of container.
   *
   * @param maker is given the count of elements
   * @param holdsNull whether it takes null as an element or a key
   */
  record Kind<C>(Class<?> type, IntFunction<C> maker, Keys keys, boolean holdsNull) {}

  private Containers() {}

  static Optional<Kind<Collection<@Nullable Object>>> collection(JavaType type) {
    Class element = type.argument(0).raw();
    return first(
        type,
        Iterable.class,
        List.of(
            new Kind<>(ArrayList.class, ArrayList::new, Keys.NONE, true),
            new Kind<>(LinkedHashSet.class, count -> new LinkedHashSet<>(), Keys.HASHED, true),
            new Kind<>(TreeSet.class, count -> new TreeSet<>(), Keys.SORTED, false),
            new Kind<>(LinkedList.class, count -> new LinkedList<>(), Keys.NONE, true),
            new Kind<>(ArrayDeque.class, ArrayDeque::new, Keys.NONE, false),
            new Kind<Collection<@Nullable Object>>(
                EnumSet.class, count -> EnumSet.noneOf(element), Keys.NONE, false)));
  }

  static Optional<Kind<Map<@Nullable Object, @Nullable Object>>> map(JavaType type) {
    Class key = type.argument(0).raw();
    return first(
        type,
        Map.class,
        List.of(
            new Kind<>(LinkedHashMap.class, count -> new LinkedHashMap<>(), Keys.HASHED, true),
            new Kind<>(TreeMap.class, count -> new TreeMap<>(), Keys.SORTED, false),
            new Kind<>(
                ConcurrentHashMap.class, count -> new ConcurrentHashMap<>(), Keys.HASHED, false),
            new Kind<Map<@Nullable Object, @Nullable Object>>(
                EnumMap.class, count -> new EnumMap(key), Keys.NONE, false)));
  }

  /** The elements in the order in which the receiver is to hold them. */
  static Collection<?> elementsOf(Iterable<?> value) {
    // Its iterator is in no order, and the receiver's queue gives its elements up as they came.
    if (value instanceof PriorityQueue<?> queue) {
      List sorted = new ArrayList<>(queue);
      sorted.sort(queue.comparator());
      return sorted;
    }
    return value instanceof Collection<?> collection
        ? collection
        : StreamSupport.stream(value.spliterator(), false).toList();
  }

  /** The receiver sorts in the natural order, which would quietly replace any other. */
  static void refuseOwnOrder(@Nullable Comparator<?> order) {
    if (order != null && !order.equals(Comparator.naturalOrder())) {
      throw new PayloadException(
          "its comparator cannot travel: declare it as a Set or Map, which keeps the order that it was sent in");
    }
  }

  /** A concurrent collection can change without complaint, and the peer would misread the rest. */
  static void checkUnchanged(int count, int written) {
    if (written != count) {
      throw new PayloadException(
          "the collection went from %d to %d elements while it was written"
              .formatted(count, written));
    }
  }

  private static <C> Optional<Kind<C>> first(JavaType type, Class<?> family, List<Kind<C>> kinds) {
    Optional<Kind<C>> found =
        kinds.stream()
            .filter(kind -> family.isAssignableFrom(type.raw()))
            .filter(kind -> type.raw().isAssignableFrom(kind.type))
            .findFirst();
    Class<?> key = type.argument(0).raw();
    if (found.filter(kind -> kind.keys == Keys.SORTED).isPresent()
        && !Comparable.class.isAssignableFrom(key)) {
      throw new IllegalArgumentException(key.getTypeName() + " has no natural order to sort it by");
    }
    return found;
  }
}
