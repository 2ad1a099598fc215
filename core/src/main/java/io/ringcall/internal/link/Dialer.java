package io.ringcall.internal.link;

/** Hears, on the loop, the one outcome of {@link Transport#connect}. */
public interface Dialer {
  /** The link is ready. It may be written to, or closed, from inside this call. */
  LinkHandler onConnected(Link link);

  /**
   * The attempt failed and holds nothing. Another follows after a back-off.
   *
   * @param cause a {@link io.ringcall.DeviceCallException} if waiting will not help (no RDMA, a bad
   *     certificate), so that calls fail at once with its reason and text; after any other they
   *     wait for the next attempt
   */
  void onFailed(Throwable cause);
}
