package io.ringcall.internal.payload;

import io.ringcall.Codec;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import org.jspecify.annotations.Nullable;

/** No value and no bytes. As a result, it also says whether the caller waits for the reply. */
final class NoneCodec implements Codec<@Nullable Object> {
  static final NoneCodec AWAITED = new NoneCodec();
  static final NoneCodec FIRE_AND_FORGET = new NoneCodec();

  private NoneCodec() {}

  @Override
  public void encode(@Nullable Object value, PayloadWriter writer) {}

  @Override
  @SuppressWarnings("NullAway") // It does not look at the @Nullable type argument.
  public @Nullable Object decode(PayloadReader reader) {
    return null;
  }
}
