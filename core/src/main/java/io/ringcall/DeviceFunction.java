package io.ringcall;

import io.ringcall.internal.wire.Described;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * A remote function: its name, its kind, and the codecs of its argument and result. Immutable.
 *
 * <pre>{@code
 * DeviceFunction<String, Long> size = DeviceFunction.of("size", Codec.of(String.class), Codec.of(Long.class));
 * DeviceFunction.WithItems<String, byte[], Long> upload =
 *     DeviceFunction.of("upload", Codec.of(String.class), Codec.of(Long.class)).withItems(Codec.bytes());
 * }</pre>
 */
public final class DeviceFunction<A extends @Nullable Object, R extends @Nullable Object> {
  private static final int MAX_NAME_LENGTH = 255;
  private static final int FNV_OFFSET_BASIS = 0x811c9dc5;
  private static final int FNV_PRIME = 0x01000193;

  /** The shape of a call: what travels in each direction. */
  public enum Kind {
    /** One request, and at most one result. */
    UNARY,
    /** One request, whose reply nobody waits for. */
    FIRE_AND_FORGET,
    /** One request, and many results. */
    STREAMED_RESULTS,
    /** A request and the items that follow it, and at most one result. */
    STREAMED_ARGUMENTS,
    /** A request and the items that follow it, and many results. */
    TWO_WAY;

    /** Whether items follow the request. */
    public boolean streamsArguments() {
      return this == STREAMED_ARGUMENTS || this == TWO_WAY;
    }

    /** Whether there may be many results. */
    public boolean streamsResults() {
      return this == STREAMED_RESULTS || this == TWO_WAY;
    }

    /** Whether either direction is streamed, so that a call counts against {@code max-streams}. */
    public boolean streams() {
      return this != UNARY && this != FIRE_AND_FORGET;
    }
  }

  private final String name;
  private final int id;
  private final Kind kind;
  private final Codec<A> arguments;
  private final @Nullable Codec<?> items;
  private final Codec<R> result;
  private final boolean idempotent;

  // Made on need. A race makes two that are alike.
  private @Nullable DeviceFunction<A, R> asStream;

  private DeviceFunction(
      String name,
      Kind kind,
      Codec<A> arguments,
      @Nullable Codec<?> items,
      Codec<R> result,
      boolean idempotent) {
    this.name = checked(Objects.requireNonNull(name, "name"));
    this.id = name.chars().reduce(FNV_OFFSET_BASIS, (hash, c) -> (hash ^ c) * FNV_PRIME);
    this.kind = kind;
    this.arguments = Objects.requireNonNull(arguments, "arguments");
    this.items = items;
    this.result = Objects.requireNonNull(result, "result");
    this.idempotent = idempotent;
  }

  /**
   * Describes a {@link Kind#UNARY} function.
   *
   * @param name 1 to 255 printable ASCII characters, with no spaces
   * @throws IllegalArgumentException for any other name
   */
  public static <A extends @Nullable Object, R extends @Nullable Object> DeviceFunction<A, R> of(
      String name, Codec<A> arguments, Codec<R> result) {
    return new DeviceFunction<>(name, Kind.UNARY, arguments, null, result, false);
  }

  /**
   * This function with many results. {@code Device.stream} and {@code Service.Builder.handleStream}
   * apply this themselves.
   */
  public DeviceFunction<A, R> asStream() {
    DeviceFunction<A, R> twin = kind.streamsResults() ? this : asStream;
    if (twin == null) {
      Kind streaming = items == null ? Kind.STREAMED_RESULTS : Kind.TWO_WAY;
      twin = new DeviceFunction<>(name, streaming, arguments, items, result, idempotent);
      asStream = twin;
    }
    return twin;
  }

  /**
   * This function with calls that complete once they are sent, as {@link FireAndForget} gives.
   *
   * @throws IllegalArgumentException if it has a result, or streams
   */
  public DeviceFunction<A, R> asFireAndForget() {
    if (kind.streams() || !Described.layoutOf(result).equals(Described.VOID)) {
      throw new IllegalArgumentException(
          "%s%s cannot be fire-and-forget: that needs Codec.none() as the result, and no stream"
              .formatted(name, signature()));
    }
    return new DeviceFunction<>(name, Kind.FIRE_AND_FORGET, arguments, null, result, idempotent);
  }

  /** This function, which it does no harm to run twice, as {@link Idempotent} gives. */
  public DeviceFunction<A, R> asIdempotent() {
    return new DeviceFunction<>(name, kind, arguments, items, result, true);
  }

  /** Whether a call that may have run can be sent again. */
  public boolean isIdempotent() {
    return idempotent;
  }

  /** This function with a stream of items that follows its argument. */
  public <I> WithItems<A, I, R> withItems(Codec<I> items) {
    Objects.requireNonNull(items, "items");
    Kind streaming = kind.streamsResults() ? Kind.TWO_WAY : Kind.STREAMED_ARGUMENTS;
    return new WithItems<>(
        new DeviceFunction<>(name, streaming, arguments, items, result, idempotent), items);
  }

  /** The name that both ends know the function by. */
  public String name() {
    return name;
  }

  /** What stands for the name on the wire: its 32-bit FNV-1a hash, as in CUDA-Q. */
  public int id() {
    return id;
  }

  /** What travels in each direction. */
  public Kind kind() {
    return kind;
  }

  /** Its structural signature, such as {@code (string, stream u8[]) -> i64}. */
  public String signature() {
    StringJoiner parameters = new StringJoiner(", ", "(", ") -> ");
    String fixed = Described.layoutOf(arguments);
    if (!fixed.isEmpty() && !fixed.equals(Described.VOID)) {
      parameters.add(fixed);
    }
    if (items != null) {
      parameters.add("stream " + Described.layoutOf(items));
    }
    return parameters + (kind.streamsResults() ? "stream " : "") + Described.layoutOf(result);
  }

  /** The codec of the request's payload. */
  public Codec<A> arguments() {
    return arguments;
  }

  /** The codec of the items that follow the request, if its {@link #kind} has any. */
  public Optional<Codec<?>> items() {
    return Optional.ofNullable(items);
  }

  /** The codec of the reply's payload. */
  public Codec<R> result() {
    return result;
  }

  @Override
  public String toString() {
    return name;
  }

  // CUDA-Q hashes other characters differently from one platform to the next.
  private static String checked(String name) {
    if (name.isEmpty()
        || name.length() > MAX_NAME_LENGTH
        || name.chars().anyMatch(c -> c <= ' ' || c > '~')) {
      throw new IllegalArgumentException(
          "a function's name must be 1 to %d printable ASCII characters with no spaces: \"%s\" has %d"
              .formatted(MAX_NAME_LENGTH, name, name.length()));
    }
    return name;
  }

  /**
   * A function whose argument is followed by a stream of items of type {@code I}. {@code
   * Device.call} makes it a call with one result, and {@code Device.stream} a two-way stream.
   */
  public static final class WithItems<A extends @Nullable Object, I, R extends @Nullable Object> {
    private final DeviceFunction<A, R> function;
    private final Codec<I> items;

    private WithItems(DeviceFunction<A, R> function, Codec<I> items) {
      this.function = function;
      this.items = items;
    }

    /** The codec of each item. */
    public Codec<I> items() {
      return items;
    }

    /** Its name, kind and codecs. */
    public DeviceFunction<A, R> function() {
      return function;
    }

    @Override
    public String toString() {
      return function.name();
    }
  }
}
