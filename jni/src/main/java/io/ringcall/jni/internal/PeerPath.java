package io.ringcall.jni.internal;

/**
 * The way to a peer on RoCE or InfiniBand.
 *
 * @param silenceNanos the longest that a reliable pair goes on sending to a peer that does not
 *     answer
 */
public record PeerPath(
    int gidIndex,
    RemotePair target,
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

  private static final int HEARTBEATS_PER_SILENCE = 8;
  private static final long TAIL_PROBE_ALLOWANCE_NANOS = 64_000_000;

  /**
   * The peer's queue pair.
   *
   * @param lid 0 on RoCE
   * @param global whether packets carry the GIDs, as they always do on RoCE
   * @param key of the peer's inbound memory
   * @param psn the peer's first packet number
   */
  public record RemotePair(Gid gid, int lid, boolean global, int pair, int key, int psn) {
    public static RemotePair onRoce(Gid gid, int pair, int key) {
      return new RemotePair(gid, 0, true, pair, key, 0);
    }
  }

  /**
   * The longest try that ends between a heartbeat's tail probe and the next heartbeat, since
   * Soft-RoCE starts its timer afresh with each send. All the tries then fit in the silence too.
   */
  int timeoutExponent() {
    long quietNanos = silenceNanos / HEARTBEATS_PER_SILENCE - TAIL_PROBE_ALLOWANCE_NANOS;
    int exponent = MIN_EXPONENT;
    while (exponent < MAX_EXPONENT && TRY_UNIT_NANOS << (exponent + 1) <= quietNanos) {
      exponent++;
    }
    return exponent;
  }
}
