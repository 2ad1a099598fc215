package io.ringcall;

/** The two wire formats. */
public enum Dialect {
  /** Between two Ringcall ends: cancellation, deadlines, streams and replies in any order. */
  NATIVE,
  /** CUDA-Q's {@code device_call} frames: one reply per request, in request order. */
  PLAIN
}
