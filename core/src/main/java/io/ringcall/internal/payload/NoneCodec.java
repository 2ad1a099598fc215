package io.ringcall.internal.payload;

import io.ringcall.Codec;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.internal.wire.Described;
import org.jspecify.annotations.Nullable;

/** No value and no bytes. */
final class NoneCodec implements Codec<@Nullable Object>, Described {
  static final NoneCodec INSTANCE = new NoneCodec();

  private NoneCodec() {}

  @Override
  public String layout() {
    return VOID;
  }

  @Override
  public void encode(@Nullable Object value, PayloadWriter writer) {}

  @Override
  @SuppressWarnings("NullAway") // It does not look at the @Nullable type argument.
  public @Nullable Object decode(PayloadReader reader) {
    return null;
  }
}
