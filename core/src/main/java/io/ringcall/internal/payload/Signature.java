package io.ringcall.internal.payload;

import io.ringcall.DeviceFunction;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a function takes and gives, in a form that two ends can exchange and compare.
 *
 * @param items the type of the streamed last parameter, or null if there is none
 * @param streaming whether there may be many results
 */
public record Signature(
    List<Shape> parameters, @Nullable Shape items, Shape result, boolean streaming) {
  /** The most characters that a signature's text may have. */
  public static final int MAX_LENGTH = 16_384;

  private static final List<Shape> RAW = List.of(Shape.Leaf.RAW);

  public Signature {
    parameters = List.copyOf(parameters);
  }

  /** The signature of a function that streams no argument. */
  public Signature(List<Shape> parameters, Shape result, boolean streaming) {
    this(parameters, null, result, streaming);
  }

  /** The signature of {@code function}; IllegalArgumentException if it is too long to exchange. */
  public static Signature of(DeviceFunction<?, ?> function) {
    String text = function.signature();
    int length = text.length();
    if (length > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "the signature of %s has %d characters, and the limit is %d: register a codec for its largest type"
              .formatted(function.name(), length, MAX_LENGTH));
    }
    return parse(text);
  }

  /** Reads untrusted text in the form of {@link #toString}; IllegalArgumentException otherwise. */
  public static Signature parse(String text) {
    return new SignatureParser(text).signature();
  }

  /** Whether a caller with this signature and a service with that one understand each other. */
  public boolean canCall(Signature service) {
    boolean parametersAgree =
        parameters.equals(RAW)
            || service.parameters.equals(RAW)
            || (parameters.size() == service.parameters.size()
                && startsAgree(parameters, service.parameters));
    boolean itemsAgree =
        (items == null || service.items == null)
            ? items == null && service.items == null
            : agreeOrRaw(items, service.items);
    return streaming == service.streaming
        && parametersAgree
        && itemsAgree
        && agreeOrRaw(result, service.result);
  }

  @Override
  public String toString() {
    Stream<String> streamed = Stream.ofNullable(items).map(item -> "stream " + item);
    return Stream.concat(parameters.stream().map(Shape::toString), streamed)
            .collect(Collectors.joining(", ", "(", ") -> "))
        + (streaming ? "stream " : "")
        + result;
  }

  private static boolean agreeOrRaw(Shape ours, Shape theirs) {
    return ours == Shape.Leaf.RAW || theirs == Shape.Leaf.RAW || agree(ours, theirs);
  }

  private static boolean agree(Shape ours, Shape theirs) {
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
    return ours.equals(theirs);
  }

  private static boolean startsAgree(List<Shape> ours, List<Shape> theirs) {
    return IntStream.range(0, Math.min(ours.size(), theirs.size()))
        .allMatch(i -> agree(ours.get(i), theirs.get(i)));
  }

  private static boolean onlyOptionalsAfter(int count, Shape.RecordOf record) {
    return record.components().stream().skip(count).allMatch(Shape.OptionalOf.class::isInstance);
  }
}
