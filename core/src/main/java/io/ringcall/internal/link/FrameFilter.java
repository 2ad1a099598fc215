package io.ringcall.internal.link;

import java.nio.ByteBuffer;

/** Judges a frame before it is delivered. Its bytes are as in {@link LinkHandler#onFrame}. */
@FunctionalInterface
public interface FrameFilter {
  boolean accepts(ByteBuffer buffer, int offset, int length);
}
