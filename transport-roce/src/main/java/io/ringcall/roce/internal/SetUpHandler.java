package io.ringcall.roce.internal;

import io.ringcall.internal.link.LinkHandler;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Stands in for a link's handler while the link is being set up, and hears only of its end. */
record SetUpHandler(Consumer<Throwable> onFailure) implements LinkHandler {
  @Override
  public void onFrame(ByteBuffer buffer, int offset, int length) {
    // No request has been sent yet, so the frame answers none, and is dropped.
  }

  @Override
  public void onWritable() {}

  @Override
  public void onEndOfInput() {}

  @Override
  public void onClosed(@Nullable Throwable cause) {
    if (cause != null) {
      onFailure.accept(cause);
    }
  }
}
