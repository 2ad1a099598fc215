package io.ringcall;

import java.lang.reflect.Type;
import java.util.Optional;

/**
 * Makes codecs for whole families of types, as a JSON library can. It is asked while a proxy or a
 * service is built, and never during a call.
 *
 * @see CodecRegistry#withFallback
 * @see CodecRegistry#withFactory(CodecFactory)
 */
@FunctionalInterface
public interface CodecFactory {
  /**
   * A codec for the values of {@code type}, or empty to leave that type to others. The codec is
   * never given null.
   *
   * @param type the declared type with all its arguments, such as {@code Set<Long>}; it has no
   *     variable or wildcard left in it
   */
  Optional<Codec<?>> codecFor(Type type);
}
