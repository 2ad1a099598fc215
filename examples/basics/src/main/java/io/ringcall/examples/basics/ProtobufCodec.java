package io.ringcall.examples.basics;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.ringcall.Codec;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Carries any protobuf message. Ringcall knows its length, so it needs no delimiter. */
public record ProtobufCodec<M extends MessageLite>(Parser<M> parser) implements Codec<M> {
  @Override
  public void encode(M message, PayloadWriter writer) {
    writer.writeBytes(message.toByteArray());
  }

  @Override
  public M decode(PayloadReader reader) {
    try {
      return parser.parseFrom(reader.readBytes(reader.remaining()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
