package io.ringcall.jni.internal;

import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * A queue pair with a protection domain and memory of its own, so that its peer can reach nothing
 * else. Work is gathered in Java, and {@link #post} hands it all over in one crossing. Closing
 * destroys the queue pair, then the keys, and only then gives the memory back.
 *
 * <p>Owned by its device's thread, except for {@link #connect}.
 */
public final class QueuePair extends Resource {
  /**
   * What to make.
   *
   * @param remoteWrite whether the peer may write to the inbound memory, at offsets from 0. If so,
   *     receives cannot hold bytes
   * @param maxInline the most bytes worth sending inline; the device may grant fewer
   */
  public record Shape(
      boolean reliable,
      boolean remoteWrite,
      int inboundBytes,
      int outboundBytes,
      int receiveDepth,
      int sendDepth,
      int maxInline) {}

  /** The way to the peer. The PSNs are the first packet numbers of each direction. */
  public record Route(
      int gidIndex,
      Gid peerGid,
      int peerPair,
      int peerKey,
      int peerPsn,
      int psn,
      int mtu,
      int trafficClass,
      int serviceLevel) {}

  // 4.096 µs x 2^15 is 134 ms for each try. Soft-RoCE takes 7 retries to mean for ever.
  private static final int ACK_TIMEOUT_EXPONENT = 15;
  private static final int RETRIES = 6;
  private static final int RNR_RETRY_FOR_EVER = 7;
  private static final int RNR_TIMER_640_MICROS = 12;

  // The first tries may end before the peer has answered ARP.
  private static final int ROUTE_TRIES = 5;
  private static final long ROUTE_PAUSE_MILLIS = 200;

  private static final int SMALLEST_INLINE = 32;
  private static final int BYTES_PER_QUEUE_ENTRY = 64;

  private final Verbs verbs;
  private final Shim shim;
  private final String device;
  private final int port;
  private final Shape shape;
  private final Memory inbound;
  private final Memory outbound;
  private final ByteBuffer work;
  private final long handle;
  private final int number;
  private final int inboundKey;
  private final int outboundKey;
  private final int remoteKey;

  private int maxInline;
  private int peerKey;
  private int receives;
  private int sends;

  /** Makes a pair that takes receives, and cannot send until it is connected. */
  public QueuePair(CompletionQueues queues, int port, Shape shape) throws VerbsException {
    super(queues);
    this.verbs = queues.device.verbs;
    this.shim = verbs.shim;
    this.device = queues.device.name();
    this.port = port;
    this.shape = shape;
    try {
      inbound = new Memory(shim, this, shape.inboundBytes());
      outbound = new Memory(shim, this, shape.outboundBytes());
      Memory records = new Memory(shim, this, Math.multiplyExact(depth(), ShimLayout.WORK_BYTES));
      work = records.buffer;
      long domain = verbs.check("ibv_alloc_pd", device, shim.createDomain(queues.device.handle));
      onClose(() -> shim.destroyDomain(domain));
      int access = ShimLayout.LOCAL_WRITE | (shape.remoteWrite() ? ShimLayout.REMOTE_WRITE : 0);
      long inboundRegion =
          register(domain, inbound, shape.remoteWrite() ? 0 : inbound.address, access);
      inboundKey = shim.localKey(inboundRegion);
      remoteKey = shim.remoteKey(inboundRegion);
      outboundKey = shim.localKey(register(domain, outbound, outbound.address, 0));
      handle = create(domain, queues.handle, records.address);
      number = shim.pairNumber(handle);
      verbs.check("ibv_modify_qp to INIT", device, shim.initialise(handle, port, access));
    } catch (VerbsException | RuntimeException e) {
      close();
      throw e;
    }
  }

  public int number() {
    return number;
  }

  /** What the peer needs to write to {@link #inbound}. */
  public int remoteKey() {
    return remoteKey;
  }

  /** Little-endian. It reads as zeros once the pair has closed. */
  public ByteBuffer inbound() {
    return inbound.buffer;
  }

  /** Little-endian. What is sent from it is the device's until a later send has completed. */
  public ByteBuffer outbound() {
    return outbound.buffer;
  }

  /** As {@link #connect(Route, long)}, with every try. */
  public void connect(Route route) throws VerbsException {
    connect(route, Long.MAX_VALUE);
  }

  /**
   * Makes the pair ready to receive and to send. The kernel looks the peer up on the network, which
   * may take a second for each try, so any thread may call this; a close waits for the current try.
   *
   * @param patienceNanos after this long, a failed try is the last
   */
  public void connect(Route route, long patienceNanos) throws VerbsException {
    long start = System.nanoTime();
    int result = readyToReceive(route);
    for (int tries = 1;
        result != 0 && tries < ROUTE_TRIES && System.nanoTime() - start < patienceNanos && pause();
        tries++) {
      result = readyToReceive(route);
    }
    verbs.check("ibv_modify_qp to RTR, towards " + route.peerGid() + ",", device, result);
    verbs.check("ibv_modify_qp to RTS", device, readyToSend(route));
  }

  /**
   * Adds a receive into {@link #inbound}. One that only takes a write's immediate has length 0.
   *
   * <p>An mlx5 card puts a short SEND in the completion, and its driver then copies it to the
   * receive's address as a pointer. So memory that is addressed from 0 cannot take one.
   */
  public void addReceive(long id, int offset, int length) {
    checkUsable();
    Objects.checkFromIndexSize(offset, length, shape.inboundBytes());
    if (length > 0 && shape.remoteWrite()) {
      throw new IllegalArgumentException("memory that the peer writes to cannot take a SEND");
    }
    int at = Objects.checkIndex(receives, shape.receiveDepth()) * ShimLayout.WORK_BYTES;
    put(at, id, shape.remoteWrite() ? 0 : inbound.address + offset, length, inboundKey);
    receives++;
  }

  /**
   * Adds a send from {@link #outbound}, inline if it is short enough.
   *
   * @param flags an opcode of {@link ShimLayout}, perhaps with {@link ShimLayout#SIGNALLED}
   */
  public void addSend(long id, int flags, int offset, int length, int remoteOffset, int immediate) {
    checkUsable();
    Objects.checkFromIndexSize(offset, length, shape.outboundBytes());
    int index = shape.receiveDepth() + Objects.checkIndex(sends, shape.sendDepth());
    int at = index * ShimLayout.WORK_BYTES;
    put(at, id, outbound.address + offset, length, outboundKey);
    work.putInt(at + ShimLayout.WORK_REMOTE_OFFSET, remoteOffset);
    work.putInt(at + ShimLayout.WORK_REMOTE_KEY, peerKey);
    work.putInt(at + ShimLayout.WORK_IMMEDIATE, immediate);
    work.putInt(
        at + ShimLayout.WORK_FLAGS,
        length > 0 && length <= maxInline ? flags | ShimLayout.INLINE : flags);
    sends++;
  }

  public int unpostedReceives() {
    return receives;
  }

  public int unpostedSends() {
    return sends;
  }

  /** Posts what has been added, the receives first. After a failure, close the pair. */
  public void post() throws VerbsException {
    checkUsable();
    int result = shim.post(handle, receives, sends);
    receives = 0;
    sends = 0;
    verbs.check("posting work", device, result);
  }

  private synchronized int readyToReceive(Route route) {
    checkOpen();
    return shim.readyToReceive(
        handle,
        port,
        route.gidIndex(),
        route.peerGid().high(),
        route.peerGid().low(),
        route.peerPair(),
        route.peerPsn(),
        route.mtu(),
        route.trafficClass(),
        route.serviceLevel(),
        RNR_TIMER_640_MICROS);
  }

  private synchronized int readyToSend(Route route) {
    checkOpen();
    peerKey = route.peerKey();
    return shim.readyToSend(handle, route.psn(), ACK_TIMEOUT_EXPONENT, RETRIES, RNR_RETRY_FOR_EVER);
  }

  private static boolean pause() {
    try {
      Thread.sleep(ROUTE_PAUSE_MILLIS);
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private void put(int at, long id, long address, int length, int key) {
    work.putLong(at, id);
    work.putLong(at + ShimLayout.WORK_ADDRESS, address);
    work.putInt(at + ShimLayout.WORK_LENGTH, length);
    work.putInt(at + ShimLayout.WORK_LOCAL_KEY, key);
  }

  private long register(long domain, Memory memory, long iova, int access) throws VerbsException {
    long region = shim.register(domain, memory.address, memory.buffer.capacity(), iova, access);
    verbs.checkLocking("ibv_reg_mr", device, lockedBytes(), region);
    onClose(() -> shim.deregister(region));
    return region;
  }

  // A device does not say how much it can send inline, except by refusing.
  private long create(long domain, long queues, long records) throws VerbsException {
    maxInline = shape.maxInline();
    while (true) {
      long pair =
          shim.createPair(
              domain,
              queues,
              shape.reliable(),
              shape.receiveDepth(),
              shape.sendDepth(),
              maxInline,
              records);
      if (!Verbs.failed(pair) || maxInline == 0) {
        verbs.checkLocking("ibv_create_qp", device, lockedBytes(), pair);
        onClose(() -> shim.destroyPair(pair));
        return pair;
      }
      maxInline = maxInline > SMALLEST_INLINE ? maxInline / 2 : 0;
    }
  }

  private int depth() {
    return Math.addExact(shape.receiveDepth(), shape.sendDepth());
  }

  private long lockedBytes() {
    return (long) depth() * BYTES_PER_QUEUE_ENTRY + shape.inboundBytes() + shape.outboundBytes();
  }
}
