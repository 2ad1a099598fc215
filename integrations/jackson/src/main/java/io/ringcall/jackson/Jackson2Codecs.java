package io.ringcall.jackson;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.ringcall.CodecFactory;
import java.util.Objects;
import java.util.Optional;

/**
 * JSON by Jackson 2.
 *
 * <pre>{@code
 * CodecRegistry codecs = CodecRegistry.empty().withFallback(Jackson2Codecs.of(mapper));
 * }</pre>
 */
public final class Jackson2Codecs {
  private Jackson2Codecs() {}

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
