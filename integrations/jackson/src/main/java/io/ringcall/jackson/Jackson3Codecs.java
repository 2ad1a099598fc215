package io.ringcall.jackson;

import io.ringcall.CodecFactory;
import java.util.Objects;
import java.util.Optional;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectMapper;

/**
 * JSON by Jackson 3.
 *
 * <pre>{@code
 * CodecRegistry codecs = CodecRegistry.empty().withFallback(Jackson3Codecs.of(mapper));
 * }</pre>
 */
public final class Jackson3Codecs {
  private Jackson3Codecs() {}

  /** A factory that takes every type that it is asked about, and gives it to {@code mapper}. */
  public static CodecFactory of(ObjectMapper mapper) {
    Objects.requireNonNull(mapper, "mapper");
    return declared -> {
      JavaType type = mapper.constructType(declared);
      return Optional.of(
          new JsonCodec(
              declared, mapper.writerFor(type)::writeValue, mapper.readerFor(type)::readValue));
    };
  }
}
