package io.ringcall.examples.decoder;

import io.ringcall.DeviceCallException;
import java.lang.System.Logger.Level;
import java.util.BitSet;

/** One caller's state in one decoder, by CUDA-QX's rules. Owned by that caller's loop. */
final class DecodingSession {
  private enum State {
    COLLECTING,
    READY,
    FAILED
  }

  private final Decoder decoder;
  private final boolean[] measurements;
  private final BitSet corrections = new BitSet();
  private State state = State.COLLECTING;
  private int collected;

  DecodingSession(Decoder decoder) {
    this.decoder = decoder;
    this.measurements = new boolean[decoder.measurements()];
  }

  /** Never throws: a kernel does not wait for this answer, so a failure shows at the next read. */
  void enqueue(BitSet bits, int count) {
    if (state == State.FAILED || count > measurements.length - collected) {
      state = State.FAILED;
      return;
    }
    state = State.COLLECTING;
    for (int i = 0; i < count; i++) {
      measurements[collected++] = bits.get(i);
    }
    if (collected == measurements.length) {
      collected = 0;
      decode();
    }
  }

  /** Returns the corrections, packed. */
  byte[] read(long observables, boolean reset) {
    // CUDA-QX reports a failure before a wrong count, unless no decoder could have that count.
    if (state == State.FAILED && observables > 0) {
      throw DeviceCallException.withStatus(
          Decoding.INTERNAL_ERROR, "an earlier enqueue_syndromes failed; call reset_decoder");
    }
    if (observables != decoder.observables()) {
      throw DeviceCallException.withStatus(
          Decoding.BAD_REQUEST,
          "the decoder has " + decoder.observables() + " observables, not " + observables);
    }
    if (state == State.COLLECTING) {
      throw DeviceCallException.withStatus(
          Decoding.NOT_READY, "it has " + collected + " of " + measurements.length + " bits");
    }
    byte[] packed = new byte[(decoder.observables() + Byte.SIZE - 1) / Byte.SIZE];
    corrections.stream().forEach(i -> packed[i / Byte.SIZE] |= (byte) (1 << (i % Byte.SIZE)));
    if (reset) {
      reset();
    }
    return packed;
  }

  void fail() {
    state = State.FAILED;
  }

  void reset() {
    state = State.COLLECTING;
    collected = 0;
    corrections.clear();
  }

  private void decode() {
    try {
      boolean[] flips = decoder.decode(measurements);
      for (int i = 0; i < decoder.observables(); i++) {
        corrections.set(i, corrections.get(i) ^ flips[i]);
      }
      state = State.READY;
    } catch (RuntimeException e) {
      System.getLogger(getClass().getName()).log(Level.ERROR, "the decoder failed", e);
      state = State.FAILED;
    }
  }
}
