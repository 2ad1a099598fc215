package io.ringcall.internal.payload;

import io.ringcall.Codec;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.internal.wire.Described;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The arguments of an interface method, one after another. */
final class ArgumentsCodec implements Codec<@Nullable Object[]>, Described {
  private static final Object[] NO_ARGUMENTS = {};

  private final String[] places;
  private final Layout[] layouts;

  ArgumentsCodec(List<String> places, List<Layout> layouts) {
    this.places = places.toArray(String[]::new);
    this.layouts = layouts.toArray(Layout[]::new);
  }

  @Override
  public String layout() {
    return Arrays.stream(layouts)
        .map(layout -> layout.shape.toString())
        .collect(Collectors.joining(", "));
  }

  /** With no parameters the array may be null, as a proxy gives it. */
  @Override
  public void encode(@Nullable Object[] arguments, PayloadWriter writer) {
    for (int i = 0; i < layouts.length; i++) {
      layouts[i].writeAt(places[i], arguments[i], (SlotWriter) writer);
    }
  }

  @Override
  public @Nullable Object[] decode(PayloadReader reader) {
    Object[] arguments = layouts.length == 0 ? NO_ARGUMENTS : new Object[layouts.length];
    for (int i = 0; i < layouts.length; i++) {
      arguments[i] = layouts[i].readAt(places[i], (SlotReader) reader);
    }
    return arguments;
  }
}
