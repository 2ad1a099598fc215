package io.ringcall.internal.payload;

import io.ringcall.Codec;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.internal.payload.Shape.Member;
import io.ringcall.internal.wire.Described;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of an interface method, one after another. Only a method has this codec, so it also
 * holds what a method has and a bare function lacks: an interface, and declared exceptions.
 *
 * @param newType a type among the parameters whose layout Ringcall 0.1 lacks
 */
record ArgumentsCodec(
    List<Member> members,
    Arrangement arrangement,
    @Nullable Class<?> newType,
    Origin origin,
    DeclaredErrors errors,
    List<BufferParameter> buffers)
    implements Codec<@Nullable Object[]>, Described {

  @Override
  public String layout() {
    return members.stream()
        .map(member -> member.shape().toString())
        .collect(Collectors.joining(", "));
  }

  /** With no parameters the array may be null, as a proxy gives it. */
  @Override
  public void encode(@Nullable Object[] arguments, PayloadWriter writer) {
    arrangement.writeArguments(arguments, (SlotWriter) writer);
  }

  @Override
  public @Nullable Object[] decode(PayloadReader reader) {
    ((SlotReader) reader).beginArguments();
    return arrangement.read((SlotReader) reader);
  }
}
