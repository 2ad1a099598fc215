package io.ringcall.internal.payload;

import io.ringcall.internal.payload.Shape.Member;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Which of our components or parameters goes in each place on the wire. Immutable. */
final class Arrangement {
  private static final int NONE = -1;
  private static final Object[] NO_VALUES = {};

  private final List<Part> ours;
  private final Part[] wire;

  /** For each part on the wire, the index of ours that it holds, or {@link #NONE}. */
  private final int[] sources;

  /** Those of ours that are not on the wire. */
  private final int[] absent;

  private Arrangement(List<Part> ours, Part[] wire, int[] sources) {
    this.ours = ours;
    this.wire = wire;
    this.sources = sources;
    this.absent = IntStream.range(0, ours.size()).filter(i -> !contains(sources, i)).toArray();
  }

  static Arrangement asDeclared(List<Part> parts) {
    return new Arrangement(
        parts, parts.toArray(Part[]::new), IntStream.range(0, parts.size()).toArray());
  }

  /**
   * What only the sender has is passed over. What only the receiver has must be able to be empty.
   */
  static Arrangement ofComponents(
      List<Part> parts, Shape.RecordOf ours, Shape.RecordOf theirs, Resolver resolver) {
    String owner = "component " + theirs.name() + ".";
    Arrangement matched = match(parts, ours.members(), theirs.members(), owner, resolver);
    if (resolver.isSending()) {
      matched.requireTheirsEmpty();
    } else {
      matched.requireOursEmpty();
    }
    if (matched.absent.length == parts.size() && !parts.isEmpty() && matched.size() > 0) {
      throw new MismatchException(
          "the caller's %s and the service's %s have no component in common"
              .formatted(ours.name(), theirs.name()));
    }
    return matched;
  }

  /**
   * Only one version may have parameters that the other lacks, and each must be able to be empty.
   */
  static Arrangement ofParameters(
      List<Part> parts, List<Member> ours, List<Member> theirs, Resolver resolver) {
    Arrangement matched = match(parts, ours, theirs, "parameter ", resolver);
    if (matched.absent.length > 0 && contains(matched.sources, NONE)) {
      int first = matched.absent[0];
      if (first < theirs.size()) {
        // If the one in its place is at fault, this throws with the better reason.
        resolver.resolve(parts.get(first), theirs.get(first).shape());
      }
      throw new MismatchException(
          parts.get(first).place() + " matches none of the service's parameters");
    }
    matched.requireOursEmpty();
    matched.requireTheirsEmpty();
    return matched;
  }

  /** Whether the wire has exactly our own parts. */
  boolean isAsDeclared() {
    return Arrays.asList(wire).equals(ours);
  }

  List<Part> ours() {
    return ours;
  }

  int size() {
    return wire.length;
  }

  /** The index of our value that goes at {@code index} on the wire, or a negative one for none. */
  int sourceOf(int index) {
    return sources[index];
  }

  /** {@code arguments} may be null if we have no parts. */
  void writeArguments(@Nullable Object[] arguments, SlotWriter writer) {
    for (int i = 0; i < wire.length; i++) {
      if (isNull(i, sources[i] == NONE ? null : arguments[sources[i]])) {
        writer.beginArgumentsWithNull();
        break;
      }
    }
    for (int i = 0; i < wire.length; i++) {
      write(i, sources[i] == NONE ? null : arguments[sources[i]], writer);
    }
  }

  /** Whether {@link #write} would write this value as null. */
  private boolean isNull(int index, @Nullable Object value) {
    return value == null && (sources[index] != NONE || !wire[index].layout().shape.hasEmptyValue());
  }

  /** {@code value} is null where {@link #sourceOf} has none. */
  void write(int index, @Nullable Object value, SlotWriter writer) {
    boolean filled = value == null && !isNull(index, null);
    wire[index].write(index, filled ? ForeignLayout.NOTHING : value, writer);
  }

  /** Gives a value for each of our parts. */
  @Nullable Object[] read(SlotReader reader) {
    @Nullable Object[] values = ours.isEmpty() ? NO_VALUES : new Object[ours.size()];
    for (int i = 0; i < wire.length; i++) {
      Object value = wire[i].read(i, reader);
      if (sources[i] != NONE) {
        values[sources[i]] = value;
      }
    }
    for (int index : absent) {
      values[index] = ours.get(index).empty();
    }
    return values;
  }

  /** Matches by name, and then by position where neither has a namesake and the types agree. */
  private static Arrangement match(
      List<Part> parts, List<Member> ours, List<Member> theirs, String owner, Resolver resolver) {
    List<String> ourNames = ours.stream().map(Member::name).toList();
    int[] sources = new int[theirs.size()];
    Arrays.fill(sources, NONE);
    for (int i = 0; i < sources.length; i++) {
      int namesake = theirs.get(i).name().isEmpty() ? NONE : ourNames.indexOf(theirs.get(i).name());
      sources[i] = namesake == NONE || contains(sources, namesake) ? NONE : namesake;
    }
    Part[] wire = new Part[sources.length];
    for (int i = 0; i < wire.length; i++) {
      Member member = theirs.get(i);
      if (sources[i] == NONE
          && i < parts.size()
          && !contains(sources, i)
          && resolver.agrees(parts.get(i), member.shape())) {
        sources[i] = i;
      }
      wire[i] =
          sources[i] == NONE
              ? ForeignLayout.part(
                  owner + (member.name().isEmpty() ? i + 1 : member.name()), member.shape())
              : resolver.resolve(parts.get(sources[i]), member.shape());
    }
    return new Arrangement(parts, wire, sources);
  }

  private void requireOursEmpty() {
    for (int index : absent) {
      requireEmpty(ours.get(index), "service");
    }
  }

  private void requireTheirsEmpty() {
    for (int i = 0; i < wire.length; i++) {
      if (sources[i] == NONE) {
        requireEmpty(wire[i], "caller");
      }
    }
  }

  private static void requireEmpty(Part part, String lacking) {
    if (!part.shape().canBeEmpty()) {
      throw new MismatchException(
          "%s cannot be empty, and the %s has nothing for it".formatted(part.place(), lacking));
    }
  }

  private static boolean contains(int[] indexes, int index) {
    return Arrays.stream(indexes).anyMatch(each -> each == index);
  }
}
