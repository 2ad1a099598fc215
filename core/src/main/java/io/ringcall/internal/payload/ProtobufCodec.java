package io.ringcall.internal.payload;

import io.ringcall.Codec;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.internal.types.Handles;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A protobuf message, written straight into the slot and parsed from there. It finds protobuf
 * through the message's own class, so that Ringcall does not depend on the library.
 */
final class ProtobufCodec implements Codec<Object> {
  private static final String MESSAGE = "com.google.protobuf.MessageLite";

  private final String name;
  private final MethodHandle size;
  private final MethodHandle open;
  private final MethodHandle write;
  private final MethodHandle flush;
  private final MethodHandle parse;

  private ProtobufCodec(Class<?> type, Class<?> message) throws Throwable {
    Class<?> output =
        Class.forName("com.google.protobuf.CodedOutputStream", false, message.getClassLoader());
    Object prototype = Handles.of(type.getMethod("getDefaultInstance")).invoke();
    MethodHandle parserOf = Handles.of(message.getMethod("getParserForType"));
    name = type.getSimpleName();
    size = erased(Handles.of(message.getMethod("getSerializedSize")));
    open = erased(Handles.of(output.getMethod("newInstance", ByteBuffer.class)));
    write = erased(Handles.of(message.getMethod("writeTo", output)));
    flush = erased(Handles.of(output.getMethod("flush")));
    parse =
        erased(
            Handles.of(parserOf.type().returnType().getMethod("parseFrom", ByteBuffer.class))
                .bindTo(parserOf.invoke(prototype)));
  }

  /** Empty unless {@code type} is a protobuf message. */
  static Optional<Codec<?>> of(Class<?> type) {
    return ancestorsOf(type)
        .filter(ancestor -> ancestor.getName().equals(MESSAGE))
        .findFirst()
        .map(
            message -> {
              try {
                return new ProtobufCodec(type, message);
              } catch (ReflectiveOperationException e) {
                throw new IllegalArgumentException(
                    "it is not the class of one generated message", e);
              } catch (Throwable e) {
                throw Handles.rethrow(e);
              }
            });
  }

  @Override
  public void encode(Object message, PayloadWriter writer) {
    SlotWriter slot = (SlotWriter) writer;
    try {
      int bytes = (int) size.invokeExact(message);
      int at = slot.claim(bytes);
      if (at != SlotWriter.NOWHERE) {
        Object output = (Object) open.invokeExact((Object) slot.buffer.slice(at, bytes));
        write.invokeExact(message, output);
        flush.invokeExact(output);
      }
    } catch (Throwable e) {
      throw Handles.rethrow(e);
    }
  }

  @Override
  public Object decode(PayloadReader reader) {
    SlotReader slot = (SlotReader) reader;
    int bytes = slot.remaining();
    try {
      return (Object) parse.invokeExact((Object) slot.buffer.slice(slot.take(bytes), bytes));
    } catch (IOException e) {
      throw new PayloadException(
          "the %d bytes are not a %s: %s"
              .formatted(bytes, name, Excerpt.of(String.valueOf(e.getMessage()))));
    } catch (Throwable e) {
      throw Handles.rethrow(e);
    }
  }

  private static MethodHandle erased(MethodHandle handle) {
    return handle.asType(handle.type().erase());
  }

  private static Stream<Class<?>> ancestorsOf(Class<?> type) {
    Stream<Class<?>> parents =
        Stream.concat(Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()));
    return Stream.concat(Stream.of(type), parents.flatMap(ProtobufCodec::ancestorsOf));
  }
}
