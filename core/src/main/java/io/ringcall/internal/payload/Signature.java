package io.ringcall.internal.payload;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What a function takes and gives, in a form that two ends can exchange and compare. */
public record Signature(List<Shape> parameters, Shape result, boolean streaming) {
  /** The most characters that a signature's text may have. */
  public static final int MAX_LENGTH = 16_384;

  private static final List<Shape> RAW = List.of(Shape.Leaf.RAW);

  public Signature {
    parameters = List.copyOf(parameters);
  }

  /** The signature of {@code function}; IllegalArgumentException if it is too long to exchange. */
  public static Signature of(DeviceFunction<?, ?> function, boolean streaming) {
    Signature signature =
        new Signature(parametersOf(function.arguments()), shapeOf(function.result()), streaming);
    int length = signature.toString().length();
    if (length > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "the signature of %s has %d characters, and the limit is %d: register a codec for its largest type"
              .formatted(function.name(), length, MAX_LENGTH));
    }
    return signature;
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
    boolean resultsAgree =
        result == Shape.Leaf.RAW
            || service.result == Shape.Leaf.RAW
            || agree(result, service.result);
    return streaming == service.streaming && parametersAgree && resultsAgree;
  }

  @Override
  public String toString() {
    return parameters.stream().map(Shape::toString).collect(Collectors.joining(", ", "(", ") -> "))
        + (streaming ? "stream " : "")
        + result;
  }

  private static List<Shape> parametersOf(Codec<?> codec) {
    if (codec instanceof ArgumentsCodec arguments) {
      return arguments.shapes();
    }
    Shape shape = shapeOf(codec);
    return shape == Shape.Leaf.VOID ? List.of() : List.of(shape);
  }

  private static Shape shapeOf(Codec<?> codec) {
    if (codec instanceof ValueCodec<?> value) {
      return value.shape();
    }
    if (codec instanceof SizedResultCodec sized) {
      return sized.shape();
    }
    return codec instanceof NoneCodec ? Shape.Leaf.VOID : Shape.Leaf.RAW;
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
