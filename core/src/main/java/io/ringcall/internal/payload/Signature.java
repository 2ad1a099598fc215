package io.ringcall.internal.payload;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.internal.payload.Shape.Member;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a function takes and gives, in a form that two ends can exchange and compare.
 *
 * @param items the type of the streamed last parameter, or null if there is none
 * @param streaming whether there may be many results
 * @param errors the exceptions that its method declares
 */
public record Signature(
    List<Member> namedParameters,
    @Nullable Shape items,
    Shape result,
    boolean streaming,
    List<Member> errors) {
  /** The most bytes that a signature's text may have. */
  public static final int MAX_LENGTH = 65_535;

  public Signature {
    namedParameters = List.copyOf(namedParameters);
    errors = List.copyOf(errors);
  }

  /** The signature of a function that has no names, and streams no argument. */
  public Signature(List<Shape> parameters, Shape result, boolean streaming) {
    this(
        parameters.stream().map(shape -> new Member("", shape)).toList(),
        null,
        result,
        streaming,
        List.of());
  }

  /** The signature of {@code function}; IllegalArgumentException if it is too long to exchange. */
  public static Signature of(DeviceFunction<?, ?> function) {
    Signature signature =
        new Signature(
            parametersOf(function.arguments()),
            function.items().map(Signature::shapeOf).orElse(null),
            shapeOf(function.result()),
            function.kind().streamsResults(),
            Payloads.errorsOf(function).members());
    for (String text : List.of(signature.toString(), signature.withNames())) {
      int length = text.getBytes(StandardCharsets.UTF_8).length;
      if (length > MAX_LENGTH) {
        throw new IllegalArgumentException(
            "the signature of %s has %d bytes, and the limit is %d: register a codec for its largest type"
                .formatted(function.name(), length, MAX_LENGTH));
      }
    }
    return signature;
  }

  /** Reads untrusted text, with names or without; IllegalArgumentException if it is malformed. */
  public static Signature parse(String text) {
    return new SignatureParser(text).signature();
  }

  /** The shapes of the parameters, apart from whether they may be null. */
  public List<Shape> parameters() {
    return namedParameters.stream().map(parameter -> parameter.shape().bare()).toList();
  }

  /** Whether a caller and a service understand each other by position, with no use of names. */
  public boolean canCall(Signature service) {
    return new PositionalMatch().agree(this, service);
  }

  /** The text that also has names, says where null may be, and lists the declared exceptions. */
  public String withNames() {
    ShapePrinter printer = ShapePrinter.withNames().text("(").members(namedParameters, ", ", true);
    if (items != null) {
      printer.text(namedParameters.isEmpty() ? "stream " : ", stream ").shape(items);
    }
    printer.text(streaming ? ") -> stream " : ") -> ").shape(result);
    if (!errors.isEmpty()) {
      printer.text(" throws (").members(errors, " | ", true).text(")");
    }
    return printer.toString();
  }

  /** The structure alone. */
  @Override
  public String toString() {
    Stream<String> streamed = Stream.ofNullable(items).map(item -> "stream " + item);
    return Stream.concat(parameters().stream().map(Shape::toString), streamed)
            .collect(Collectors.joining(", ", "(", ") -> "))
        + (streaming ? "stream " : "")
        + result;
  }

  private static List<Member> parametersOf(Codec<?> codec) {
    if (codec instanceof ArgumentsCodec arguments) {
      return arguments.members();
    }
    return codec instanceof NoneCodec ? List.of() : List.of(new Member("", shapeOf(codec)));
  }

  static Shape shapeOf(Codec<?> codec) {
    if (codec instanceof ValueCodec<?> value) {
      return value.part().layout().shape;
    }
    if (codec instanceof SizedResultCodec sized) {
      return sized.shape();
    }
    return codec instanceof NoneCodec ? Shape.Leaf.VOID : Shape.Leaf.RAW;
  }
}
