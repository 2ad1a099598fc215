package io.ringcall.jackson;

import io.ringcall.Codec;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Type;

/** One type as JSON, streamed into the slot and out of it. It names neither version of Jackson. */
record JsonCodec(Type type, Printer printer, Parser parser) implements Codec<Object> {
  interface Printer {
    void print(OutputStream out, Object value) throws IOException;
  }

  interface Parser {
    Object parse(InputStream in) throws IOException;
  }

  @Override
  public void encode(Object value, PayloadWriter writer) {
    try {
      printer.print(writer.asOutputStream(), value);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot write " + type.getTypeName() + " as JSON", e);
    }
  }

  @Override
  public Object decode(PayloadReader reader) {
    try {
      return parser.parse(reader.asInputStream());
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + type.getTypeName() + " from JSON", e);
    }
  }
}
