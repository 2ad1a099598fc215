package io.ringcall.internal.payload;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Encodes and decodes the payloads of a call. These are on the hot path, so they tell the built-in
 * codecs from the user's by final class, which is one comparison.
 */
public final class Payloads {
  private Payloads() {}

  public static <A extends @Nullable Object> void encodeArguments(
      DeviceFunction<A, ?> function, A argument, SlotWriter writer) {
    writer.setArraysKeep(Codecs.isBuiltIn(function.arguments()));
    function.arguments().encode(argument, writer);
    writer.finish();
  }

  /** Ignores any bytes after the arguments, as CUDA-Q's services do. */
  public static <A extends @Nullable Object> A decodeArguments(
      DeviceFunction<A, ?> function, SlotReader reader) {
    return function.arguments().decode(reader);
  }

  public static <A extends @Nullable Object, R extends @Nullable Object> void encodeResult(
      DeviceFunction<A, R> function, A argument, R result, SlotWriter writer) {
    if (function.result() instanceof SizedResultCodec sized) {
      sized.write(argument, result, writer);
    } else {
      writer.setArraysKeep(Codecs.isBuiltIn(function.result()));
      function.result().encode(result, writer);
    }
    writer.finish();
  }

  /** A result in a built-in layout must fill the payload exactly. */
  @SuppressWarnings("unchecked") // Only a function whose R is Object has a sized result.
  public static <A extends @Nullable Object, R extends @Nullable Object> R decodeResult(
      DeviceFunction<A, R> function, A argument, SlotReader reader) {
    Codec<R> codec = function.result();
    if (codec instanceof SizedResultCodec sized) {
      return (R) sized.read(argument, reader);
    }
    R result = codec.decode(reader);
    if (codec instanceof ValueCodec<?> value) {
      value.checkAllRead(reader);
    }
    return result;
  }

  /** The bytes that a {@code @ResultLength} result will take, or 0 for any other. */
  public static <A extends @Nullable Object> long resultLength(
      DeviceFunction<A, ?> function, A argument) {
    return function.result() instanceof SizedResultCodec sized ? sized.bytes(argument) : 0;
  }

  public static DeclaredErrors errorsOf(DeviceFunction<?, ?> function) {
    return function.arguments() instanceof ArgumentsCodec method
        ? method.errors()
        : DeclaredErrors.NONE;
  }

  /** The parameters that are shared buffers. If there are any, the argument is an array. */
  public static List<BufferParameter> buffersOf(DeviceFunction<?, ?> function) {
    return function.arguments() instanceof ArgumentsCodec method ? method.buffers() : List.of();
  }

  public static boolean hasResult(DeviceFunction<?, ?> function) {
    return !(function.result() instanceof NoneCodec);
  }

  @SuppressWarnings("unchecked") // The caller's source has the type that the codec was given for.
  public static void encodeItem(DeviceFunction<?, ?> function, Object item, SlotWriter writer) {
    Codec<Object> codec = (Codec<Object>) function.items().orElseThrow();
    writer.setArraysKeep(Codecs.isBuiltIn(codec));
    codec.encode(item, writer);
    writer.finish();
  }

  /** Reads one of the items that follow a request. As for a result, none of it may be left over. */
  public static Object decodeItem(DeviceFunction<?, ?> function, SlotReader reader) {
    Codec<?> codec = function.items().orElseThrow();
    Object item = codec.decode(reader);
    if (item == null) {
      throw new NullPointerException("the codec returned null");
    }
    if (codec instanceof ValueCodec<?> value) {
      value.checkAllRead(reader);
    }
    return item;
  }
}
