package io.ringcall.jni.internal;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The C shim, function for function, so that a test can put a fake in its place. Only {@link Verbs}
 * and the objects that it makes call this: handles are raw pointers that nothing here checks.
 *
 * <p>A result from -4095 to -1 is a negated error number. Only {@link #readyToReceive} waits for
 * the network.
 */
public interface Shim {
  /** Loads librdmacm, which only iWARP needs. */
  ConnectionManager openConnectionManager() throws VerbsException;

  String errorText(int errorNumber);

  /** In bytes; {@link Long#MAX_VALUE} if there is none. */
  long lockedMemoryLimit();

  /**
   * Stores for each address of this process's network interfaces, as far as there is room: the
   * interface's index, 1 for a hardware address, and the high and low half of the GID that it
   * stands for. Returns how many there are.
   */
  int listAddresses(long[] out);

  /** Returns how many names it stored. */
  int listDevices(String[] names);

  /** Opens the device and a completion channel. Neither descriptor blocks. */
  long openDevice(String name);

  void closeDevice(long device);

  /**
   * Stores: ports, most completions in a queue, deepest work queue, completion fd, event fd, {@code
   * ibv_transport_type}, interrupt vectors, most READs in flight.
   */
  int queryDevice(long device, int[] out);

  /**
   * Stores: {@code ibv_port_state}, active MTU in bytes, 1 for Ethernet, GID table length, LID, 1
   * if packets need a global header, P_Key table length.
   */
  int queryPort(long device, int port, int[] out);

  int queryPartitionKey(long device, int port, int index);

  /**
   * Stores for each GID in use: port, index, {@code ibv_gid_type}, high and low half, and its
   * interface's index or 0. Returns how many there are.
   */
  int queryGids(long device, long[] out);

  /**
   * Takes and acknowledges an asynchronous event, and stores the queues' handle, queue pair number
   * or port that it concerns. Returns its {@code ibv_event_type}, or an error if there is none.
   */
  int takeEvent(long device, long[] subject);

  /** Zeroed pages of their own, or null. */
  @Nullable ByteBuffer map(int length);

  long address(ByteBuffer mapped);

  /** Gives the pages back and keeps the addresses, which then read as zeros. */
  void discard(long address, int length);

  void unmap(long address, int length);

  long createDomain(long device);

  void destroyDomain(long domain);

  /** Work requests, local ones too, then call the first byte {@code iova}. */
  long register(long domain, long address, int length, long iova, int access);

  int localKey(long region);

  int remoteKey(long region);

  void deregister(long region);

  /**
   * Makes one completion queue for receives and one for sends, which are polled into {@code out}.
   */
  long createQueues(long device, int capacity, int interruptVector, long out);

  void destroyQueues(long queues);

  /**
   * Polls the receive queue and, if that had something or {@code sendsRegardless} is set, the send
   * queue. Returns how many records it wrote, the sends first.
   */
  int poll(long queues, boolean sendsRegardless);

  /** Asks for one notification, of the next completion that is added. */
  int arm(long queues, boolean sends, boolean errorsOnly);

  /** The handle of queues that have fired, perhaps with {@link ShimLayout#SEND_QUEUE_BIT}; or 0. */
  long takeNotification(long device);

  /** At {@code work} lie {@code receiveDepth} records for receives, then those for sends. */
  long createPair(
      long domain,
      long queues,
      boolean reliable,
      int receiveDepth,
      int sendDepth,
      int maxInline,
      long work);

  int pairNumber(long pair);

  /** The longest inline send, which may be less than was asked for. */
  int grantedInline(long pair);

  void destroyPair(long pair);

  int initialise(long pair, int port, int partitionIndex, int access);

  int readyToReceive(
      long pair,
      int port,
      boolean global,
      int gidIndex,
      long peerGidHigh,
      long peerGidLow,
      int peerLid,
      int peerPair,
      int peerPsn,
      int mtu,
      int trafficClass,
      int serviceLevel,
      int rnrTimer,
      int reads);

  int readyToSend(long pair, int psn, int timeout, int retries, int rnrRetries, int reads);

  /** Posts the first records of each kind, the receives first. After a failure some are posted. */
  int post(long pair, int receives, int sends);
}
