package io.ringcall.internal.payload;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Compares two signatures by position, as an end that has no names must. */
final class PositionalMatch {
  static final List<Shape> RAW = List.of(Shape.Leaf.RAW);

  /** Any disagreement ends the comparison, so a pair that comes up again agrees. */
  private final Set<List<Shape>> seen = new HashSet<>();

  boolean agree(Signature caller, Signature service) {
    List<Shape> ours = caller.parameters();
    List<Shape> theirs = service.parameters();
    boolean parametersAgree =
        ours.equals(RAW)
            || theirs.equals(RAW)
            || (ours.size() == theirs.size() && startsAgree(ours, theirs));
    Shape ourItems = caller.items();
    Shape theirItems = service.items();
    boolean itemsAgree =
        (ourItems == null || theirItems == null)
            ? ourItems == null && theirItems == null
            : agreeOrRaw(ourItems, theirItems);
    return caller.streaming() == service.streaming()
        && parametersAgree
        && itemsAgree
        && agreeOrRaw(caller.result(), service.result());
  }

  private boolean agreeOrRaw(Shape ours, Shape theirs) {
    return ours == Shape.Leaf.RAW || theirs == Shape.Leaf.RAW || agree(ours, theirs);
  }

  private boolean agree(Shape ourPart, Shape theirPart) {
    Shape ours = ourPart.bare();
    Shape theirs = theirPart.bare();
    if (!seen.add(List.of(ours, theirs))) {
      return true;
    }
    if (ours instanceof Shape.ListOf a && theirs instanceof Shape.ListOf b) {
      return agree(a.element(), b.element());
    }
    if (ours instanceof Shape.MapOf a && theirs instanceof Shape.MapOf b) {
      return agree(a.key(), b.key()) && agree(a.value(), b.value());
    }
    if (ours instanceof Shape.OptionalOf a && theirs instanceof Shape.OptionalOf b) {
      return agree(a.value(), b.value());
    }
    if (ours instanceof Shape.RecordOf a && theirs instanceof Shape.RecordOf b) {
      return startsAgree(a.components(), b.components())
          && onlyOptionalsAfter(a.components().size(), b)
          && onlyOptionalsAfter(b.components().size(), a);
    }
    if (ours instanceof Shape.OneOf a && theirs instanceof Shape.OneOf b) {
      return a.members().size() == b.members().size()
          && IntStream.range(0, a.members().size())
              .allMatch(
                  i ->
                      a.members().get(i).name().equals(b.members().get(i).name())
                          && agree(a.members().get(i).shape(), b.members().get(i).shape()));
    }
    return ours.equals(theirs);
  }

  private boolean startsAgree(List<Shape> ours, List<Shape> theirs) {
    return IntStream.range(0, Math.min(ours.size(), theirs.size()))
        .allMatch(i -> agree(ours.get(i), theirs.get(i)));
  }

  private static boolean onlyOptionalsAfter(int count, Shape.RecordOf record) {
    return record.components().stream()
        .skip(count)
        .allMatch(component -> component.bare() instanceof Shape.OptionalOf);
  }
}
