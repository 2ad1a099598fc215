package io.ringcall.internal.wire;

import java.util.Arrays;

/** An extension of the native dialect. A connection has those whose bit both ends set. */
public enum Feature {
  STREAMED_ARGUMENTS(0, "streamed arguments"),
  STREAM_DEADLINES(1, "deadlines on streams"),
  NAMES(2, "names of types, null and declared exceptions"),
  PACKED_ITEMS(3, "items that share a frame"),
  LATE_REFUSALS(7, "refusals after the handler has started"),
  GROWING_WINDOWS(4, "windows that grow"),
  SHARED_BUFFERS(5, "shared buffers"),
  REPLY_METADATA(8, "metadata in replies"),
  READ_COUNTS(9, "counts of the frames read");

  /** The bits of every feature that this version has. */
  public static final int ALL = Arrays.stream(values()).mapToInt(feature -> feature.mask).sum();

  final int mask;
  private final String description;

  Feature(int bit, String description) {
    this.mask = 1 << bit;
    this.description = description;
  }

  /** The problem of a call that needs this feature from a service that lacks it. */
  public String describeAbsence() {
    return "the service does not support %s, which Ringcall has from 0.2.0; upgrade the service"
        .formatted(description);
  }
}
