package io.ringcall;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A remote function: its name, and the codecs of its argument and result. Immutable. */
public final class DeviceFunction<A extends @Nullable Object, R extends @Nullable Object> {
  private static final int MAX_NAME_LENGTH = 255;
  private static final int FNV_OFFSET_BASIS = 0x811c9dc5;
  private static final int FNV_PRIME = 0x01000193;

  private final String name;
  private final int id;
  private final Codec<A> arguments;
  private final Codec<R> result;

  private DeviceFunction(String name, Codec<A> arguments, Codec<R> result) {
    this.name = checked(Objects.requireNonNull(name, "name"));
    this.id = name.chars().reduce(FNV_OFFSET_BASIS, (hash, c) -> (hash ^ c) * FNV_PRIME);
    this.arguments = Objects.requireNonNull(arguments, "arguments");
    this.result = Objects.requireNonNull(result, "result");
  }

  /**
   * Describes a function.
   *
   * @param name 1 to 255 printable ASCII characters, with no spaces
   * @throws IllegalArgumentException for any other name
   */
  public static <A extends @Nullable Object, R extends @Nullable Object> DeviceFunction<A, R> of(
      String name, Codec<A> arguments, Codec<R> result) {
    return new DeviceFunction<>(name, arguments, result);
  }

  /** The name that both ends know the function by. */
  public String name() {
    return name;
  }

  /** What stands for the name on the wire: its 32-bit FNV-1a hash, as in CUDA-Q. */
  public int id() {
    return id;
  }

  /** The codec of the request's payload. */
  public Codec<A> arguments() {
    return arguments;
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
}
