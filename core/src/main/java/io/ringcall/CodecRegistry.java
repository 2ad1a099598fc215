package io.ringcall;

import java.lang.invoke.MethodType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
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
  private static final CodecFactory NO_CODECS = type -> Optional.empty();
  private static final CodecRegistry EMPTY = new CodecRegistry(Map.of(), NO_CODECS, NO_CODECS);

  private final Map<Class<?>, Codec<?>> codecs;
  private final CodecFactory factory;
  private final CodecFactory fallback;

  private CodecRegistry(
      Map<Class<?>, Codec<?>> codecs, CodecFactory factory, CodecFactory fallback) {
    this.codecs = codecs;
    this.factory = factory;
    this.fallback = fallback;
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
    return new CodecRegistry(copy, factory, fallback);
  }

  /**
   * A copy that asks {@code factory} about every type that has no codec of its own, before the
   * built-in layouts and after earlier factories.
   */
  public CodecRegistry withFactory(CodecFactory factory) {
    return new CodecRegistry(codecs, inTurn(this.factory, factory), fallback);
  }

  /** As {@link #withFactory(CodecFactory)}, for {@code type} alone, with any type arguments. */
  public CodecRegistry withFactory(Class<?> type, CodecFactory factory) {
    Class<?> key = boxed(type);
    Objects.requireNonNull(factory, "factory");
    return withFactory(
        declared ->
            classOf(declared).equals(Optional.of(key))
                ? factory.codecFor(declared)
                : Optional.empty());
  }

  /** A copy that asks {@code factory} about the types that could not travel otherwise. */
  public CodecRegistry withFallback(CodecFactory factory) {
    return new CodecRegistry(codecs, this.factory, inTurn(fallback, factory));
  }

  /** The codec that wins over the built-in layout of {@code type}: its own, or a factory's. */
  public Optional<Codec<?>> codecFor(Type type) {
    return classOf(type).<Codec<?>>map(codecs::get).or(() -> factory.codecFor(type));
  }

  /** The codec that a fallback has for {@code type}. */
  public Optional<Codec<?>> fallbackFor(Type type) {
    return fallback.codecFor(type);
  }

  /** The codec registered for exactly {@code type}. */
  @SuppressWarnings("unchecked") // with() pairs each class with a codec of that class.
  public <T> Optional<Codec<T>> find(Class<T> type) {
    return Optional.ofNullable((Codec<T>) codecs.get(boxed(type)));
  }

  private static CodecFactory inTurn(CodecFactory first, CodecFactory factory) {
    Objects.requireNonNull(factory, "factory");
    return type -> first.codecFor(type).or(() -> factory.codecFor(type));
  }

  private static Optional<Class<?>> classOf(Type type) {
    Type raw = type instanceof ParameterizedType generic ? generic.getRawType() : type;
    return raw instanceof Class<?> known ? Optional.of(boxed(known)) : Optional.empty();
  }

  private static Class<?> boxed(Class<?> type) {
    return MethodType.methodType(Objects.requireNonNull(type, "type")).wrap().returnType();
  }
}
