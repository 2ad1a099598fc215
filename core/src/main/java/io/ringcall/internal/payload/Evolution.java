package io.ringcall.internal.payload;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.internal.payload.Shape.Leaf;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Fits a caller's function to a service's version of it, once for each connection. */
public final class Evolution {
  private Evolution() {}

  /**
   * The function that writes and reads the bytes of {@code theirs}, which has names. That is {@code
   * ours} itself if the two are the same.
   *
   * @throws MismatchException if they cannot be matched
   */
  public static <A extends @Nullable Object, R extends @Nullable Object>
      DeviceFunction<A, R> byName(DeviceFunction<A, R> ours, Signature theirs) {
    Signature signature = Signature.of(ours);
    if (signature.withNames().equals(theirs.withNames())) {
      return ours;
    }
    Shape theirItems = theirs.items();
    if (signature.streaming() != theirs.streaming()
        || ours.items().isEmpty() != (theirItems == null)) {
      throw new MismatchException("one end streams where the other does not");
    }
    Resolver sending = Resolver.sending();
    Resolver receiving = Resolver.receiving();
    DeviceFunction<A, R> resolved =
        DeviceFunction.of(
            ours.name(),
            arguments(ours.arguments(), signature, theirs, sending, receiving),
            value(ours.result(), theirs.result(), receiving));
    if (ours.kind() == DeviceFunction.Kind.FIRE_AND_FORGET) {
      return resolved.asFireAndForget();
    }
    if (theirItems != null) {
      resolved =
          resolved.withItems(value(ours.items().orElseThrow(), theirItems, sending)).function();
    }
    return theirs.streaming() ? resolved.asStream() : resolved;
  }

  /**
   * Checks {@code ours} against a service of Ringcall 0.1, which lists no names.
   *
   * @throws MismatchException if that service would misread it
   */
  public static void checkByPosition(DeviceFunction<?, ?> ours, Signature theirs) {
    Signature signature = Signature.of(ours);
    Class<?> sent = newTypeOf(ours.arguments());
    Class<?> received = newTypeOf(ours.result());
    // That version needs a codec for such a type, and the bytes of a codec are not ours.
    boolean meetsCodec =
        (sent != null && theirs.parameters().equals(PositionalMatch.RAW))
            || (received != null && theirs.result() == Leaf.RAW);
    if (meetsCodec || !signature.canCall(theirs)) {
      Class<?> named = sent != null ? sent : received;
      throw new MismatchException(
          named == null
              ? "the service is Ringcall 0.1, which matches by position"
              : "the service is Ringcall 0.1, which has no layout for " + named.getTypeName());
    }
  }

  private static @Nullable Class<?> newTypeOf(Codec<?> codec) {
    if (codec instanceof ArgumentsCodec arguments) {
      return arguments.newType();
    }
    return codec instanceof ValueCodec<?> value && value.part().layout().shape != Leaf.RAW
        ? value.newType()
        : null;
  }

  private static <T extends @Nullable Object> Codec<T> value(
      Codec<T> ours, Shape theirs, Resolver resolver) {
    Shape shape = Signature.shapeOf(ours);
    if (shape == Leaf.RAW || theirs == Leaf.RAW || shape.equals(theirs)) {
      return ours;
    }
    if (ours instanceof ValueCodec<T> value) {
      return new ValueCodec<>(resolver.resolve(value.part(), theirs), value.newType());
    }
    throw new MismatchException(
        "the caller has %s where the service has %s"
            .formatted(shape, Excerpt.of(theirs.toString())));
  }

  @SuppressWarnings("unchecked") // Only a function whose A is Object[] has an ArgumentsCodec.
  private static <A extends @Nullable Object> Codec<A> arguments(
      Codec<A> codec, Signature ours, Signature theirs, Resolver sending, Resolver receiving) {
    if (codec instanceof ArgumentsCodec method) {
      List<Part> parts = method.arrangement().ours();
      Arrangement arrangement =
          oneIsBytes(ours, theirs)
              ? Arrangement.asDeclared(parts.stream().map(Part::withoutNull).toList())
              : Arrangement.ofParameters(
                  parts, method.members(), theirs.namedParameters(), sending);
      DeclaredErrors errors = method.errors().resolve(theirs.errors(), receiving);
      return (Codec<A>)
          new ArgumentsCodec(
              method.members(),
              arrangement,
              method.newType(),
              method.origin(),
              errors,
              method.buffers());
    }
    if (ours.parameters().equals(PositionalMatch.RAW)
        || theirs.parameters().equals(PositionalMatch.RAW)) {
      return codec;
    }
    List<Part> parts = codec instanceof ValueCodec<A> value ? List.of(value.part()) : List.of();
    Arrangement arrangement =
        Arrangement.ofParameters(parts, ours.namedParameters(), theirs.namedParameters(), sending);
    return arrangement.isAsDeclared() ? codec : new SoleArgument<>(arrangement);
  }

  /**
   * Whether one end takes the arguments as bytes, which match anything. A parameter with a codec is
   * raw too, but only until its method gains another.
   */
  private static boolean oneIsBytes(Signature ours, Signature theirs) {
    List<Shape> a = ours.parameters();
    List<Shape> b = theirs.parameters();
    return (a.equals(PositionalMatch.RAW) || b.equals(PositionalMatch.RAW))
        && !(startsWithCodec(a) && startsWithCodec(b));
  }

  private static boolean startsWithCodec(List<Shape> parameters) {
    return !parameters.isEmpty()
        && (parameters.get(0) == Leaf.RAW || parameters.get(0) == Leaf.OPAQUE);
  }

  /** The argument of a function that is no method, among the parameters of one that is. */
  private record SoleArgument<A extends @Nullable Object>(Arrangement arrangement)
      implements Codec<A> {
    @Override
    public void encode(A argument, PayloadWriter writer) {
      arrangement.writeArguments(new @Nullable Object[] {argument}, (SlotWriter) writer);
    }

    @Override
    public A decode(PayloadReader reader) {
      throw new UnsupportedOperationException("only a caller resolves a function");
    }
  }
}
