package io.ringcall.grpc;

import io.grpc.Drainable;
import io.grpc.KnownLength;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.MethodDescriptor.PrototypeMarshaller;
import io.ringcall.Codec;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * A marshaller as a codec. A generated protobuf message never changes, so the loop writes it into
 * the slot and parses it from there. Any other may change once it is sent, and its marshaller may
 * block or keep the stream, so the application's thread turns it into bytes and back.
 */
final class MessageCodec<T> implements Codec<Parcel> {
  private static final String PROTOBUF_MARSHALLERS = "io.grpc.protobuf.lite";

  private final Marshaller<T> marshaller;
  private final @Nullable Codec<Object> protobuf;
  private final int maxSize;

  /** A message that is larger than {@code maxSize} is not read. */
  MessageCodec(Marshaller<T> marshaller, int maxSize) {
    this.marshaller = marshaller;
    this.protobuf = protobufCodecOf(marshaller);
    this.maxSize = maxSize;
  }

  Parcel pack(T message) {
    try (InputStream stream = marshaller.stream(message)) {
      if (protobuf != null) {
        return new Parcel(message, stream.available(), protobuf);
      }
      if (stream instanceof Drainable drainable) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(stream.available());
        drainable.drainTo(bytes);
        return Parcel.of(bytes.toByteArray());
      }
      return Parcel.of(stream.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Throws what the marshaller throws. */
  @SuppressWarnings("unchecked") // What is not bytes came from this marshaller.
  T unpack(Parcel parcel) {
    return parcel.content() instanceof byte[] bytes
        ? marshaller.parse(new SizedStream(new ByteArrayInputStream(bytes)))
        : (T) parcel.content();
  }

  @Override
  public void encode(Parcel parcel, PayloadWriter writer) {
    parcel.writer().encode(parcel.content(), writer);
  }

  // The marshaller parses, since only it knows the extension registry and the recursion limit.
  @Override
  public Parcel decode(PayloadReader reader) {
    int size = reader.remaining();
    if (size > maxSize) {
      return Parcel.unread(size);
    }
    if (protobuf == null) {
      return copy(reader, size);
    }
    try {
      return new Parcel(marshaller.parse(new SizedStream(reader.asInputStream())), size, protobuf);
    } catch (RuntimeException malformed) {
      // It fails again in unpack, in its turn among the call's messages.
      return copy(reader, size);
    }
  }

  private static Parcel copy(PayloadReader reader, int size) {
    byte[] bytes = new byte[size];
    reader.getBytes(0, bytes, 0, size);
    return Parcel.of(bytes);
  }

  @SuppressWarnings("unchecked") // It is given only the marshaller's own messages.
  private static @Nullable Codec<Object> protobufCodecOf(Marshaller<?> marshaller) {
    if (!(marshaller instanceof PrototypeMarshaller<?> prototype)
        || !marshaller.getClass().getPackageName().equals(PROTOBUF_MARSHALLERS)) {
      return null;
    }
    try {
      return (Codec<Object>) Codec.of(prototype.getMessageClass());
    } catch (IllegalArgumentException notGenerated) {
      return null;
    }
  }

  private static final class SizedStream extends FilterInputStream implements KnownLength {
    SizedStream(InputStream exact) {
      super(exact);
    }
  }
}
