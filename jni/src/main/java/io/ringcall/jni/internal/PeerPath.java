package io.ringcall.jni.internal;

/**
 * The way to a peer on RoCE or InfiniBand.
 *
 * @param silenceNanos how long a reliable pair goes on sending to a peer that does not answer
 */
public record PeerPath(
    int gidIndex,
    Target target,
    int psn,
    int mtu,
    int trafficClass,
    int serviceLevel,
    long silenceNanos) {
  /** Soft-RoCE takes 7 retries to mean for ever. */
  static final int RETRIES = 6;

  // A try lasts 4.096 µs x 2^n. The shortest is 134 ms, which a busy Soft-RoCE needs.
  private static final long TRY_UNIT_NANOS = 4096;
  private static final int MIN_EXPONENT = 15;
  private static final int MAX_EXPONENT = 31;

  /**
   * The peer's queue pair.
   *
   * @param lid 0 on RoCE
   * @param global whether packets carry the GIDs, as they always do on RoCE
   * @param key of the peer's inbound memory
   * @param psn the peer's first packet number
   */
  public record Target(Gid gid, int lid, boolean global, int pair, int key, int psn) {
    public static Target onRoce(Gid gid, int pair, int key) {
      return new Target(gid, 0, true, pair, key, 0);
    }
  }

  /** The shortest with which the retries alone outlast {@link #silenceNanos}. */
  int timeoutExponent() {
    int exponent = MIN_EXPONENT;
    while (exponent < MAX_EXPONENT && (TRY_UNIT_NANOS << exponent) * RETRIES < silenceNanos) {
      exponent++;
    }
    return exponent;
  }
}
