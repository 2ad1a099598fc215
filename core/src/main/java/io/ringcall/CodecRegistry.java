package io.ringcall;

import java.lang.invoke.MethodType;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * The user's codecs for types in interface methods. Immutable.
 *
 * <p>A registered codec wins over the built-in layout. As a method's only parameter, or its result,
 * it has the whole payload, as in a {@link DeviceFunction}. Anywhere else its bytes are preceded by
 * their length, and it sees only those.
 */
public final class CodecRegistry {
  private static final CodecRegistry EMPTY = new CodecRegistry(Map.of());

  private final Map<Class<?>, Codec<?>> codecs;

  private CodecRegistry(Map<Class<?>, Codec<?>> codecs) {
    this.codecs = codecs;
  }

  /** The registry with no codecs. */
  public static CodecRegistry empty() {
    return EMPTY;
  }

  /**
   * A copy in which {@code codec} serves whatever is declared as exactly {@code type}. A primitive
   * and its box count as one type.
   */
  public <T> CodecRegistry with(Class<T> type, Codec<T> codec) {
    Class<?> key = boxed(type);
    if (key == Void.class) {
      throw new IllegalArgumentException("cannot register a codec for Void, which has no value");
    }
    Map<Class<?>, Codec<?>> copy = new HashMap<>(codecs);
    copy.put(key, Objects.requireNonNull(codec, "codec"));
    return new CodecRegistry(copy);
  }

  /** The codec registered for exactly {@code type}. */
  @SuppressWarnings("unchecked") // with() pairs each class with a codec of that class.
  public <T> Optional<Codec<T>> find(Class<T> type) {
    return Optional.ofNullable((Codec<T>) codecs.get(boxed(type)));
  }

  private static Class<?> boxed(Class<?> type) {
    return MethodType.methodType(Objects.requireNonNull(type, "type")).wrap().returnType();
  }
}
