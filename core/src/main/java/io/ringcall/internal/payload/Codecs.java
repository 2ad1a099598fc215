package io.ringcall.internal.payload;

import io.ringcall.Codec;
import io.ringcall.CodecRegistry;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.internal.hook.BuiltInCodecs;
import io.ringcall.internal.types.JavaType;
import org.jspecify.annotations.Nullable;

/** The built-in codecs, for {@link Codec} to hand out. */
public final class Codecs implements BuiltInCodecs {
  static final Codec<byte[]> BYTES =
      new Codec<>() {
        @Override
        public void encode(byte[] value, PayloadWriter writer) {
          ((SlotWriter) writer).writeArray(Layout.refuseNull(value));
        }

        @Override
        public byte[] decode(PayloadReader reader) {
          return reader.readBytes(reader.remaining());
        }
      };

  public Codecs() {}

  @Override
  public Codec<byte[]> bytes() {
    return BYTES;
  }

  /** Whether the codec is one of ours that may write an array. */
  static boolean isBuiltIn(Codec<?> codec) {
    return codec == BYTES || codec instanceof ArgumentsCodec || codec instanceof ValueCodec;
  }

  @SuppressWarnings("unchecked") // It reads and writes nothing, whatever the type.
  static <T extends @Nullable Object> Codec<T> none() {
    return (Codec<T>) NoneCodec.INSTANCE;
  }

  @Override
  public Codec<?> of(Class<?> type) {
    if (type == Void.class || type == void.class) {
      return none();
    }
    String place = "Codec.of(" + type.getSimpleName() + ")";
    Layouts layouts = new Layouts(CodecRegistry.empty());
    return ValueCodec.of(layouts.alone(place, JavaType.of(type)), layouts);
  }
}
