package io.ringcall.jni.internal;

/**
 * The shim's calls to librdmacm, so that a test can put a fake in their place. Only {@link
 * Connector} and {@link Verbs} call this. Results are as {@link Shim}'s, an address is the halves
 * of a {@link Gid}, and any call may block.
 */
public interface ConnectionManager {
  /** The channel's descriptor does not block. */
  long createChannel();

  void destroyChannel(long channel);

  long createId(long channel, int trafficClass);

  /** Refuses a request that has not been accepted. It waits for a connect that is under way. */
  void destroyId(long id);

  /** The name of the device on which the kernel has put it. */
  String deviceOf(long id);

  /** Listens on a free port of this address, and returns the port. */
  int listen(long id, long high, long low);

  int resolveAddress(long id, long high, long low, long peerHigh, long peerLow, int peerPort);

  int resolveRoute(long id);

  /** The token travels as the request's private data. */
  int connect(long id, int pairNumber, int reads, long token);

  int accept(long id, int pairNumber, int reads);

  /**
   * Takes and acknowledges an event, and stores its id, its status and a request's token. Returns
   * its {@code rdma_cm_event_type}, or EAGAIN if none came in time.
   */
  int takeEvent(long channel, int waitMillis, long[] out);
}
