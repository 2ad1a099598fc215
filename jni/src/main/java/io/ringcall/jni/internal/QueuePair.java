package io.ringcall.jni.internal;

import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * A queue pair with a protection domain and memory of its own, so that its peer can reach nothing
 * else. Work is gathered in Java, and {@link #post} hands it all over in one crossing. Closing
 * destroys the queue pair, then the keys, and only then gives the memory back.
 *
 * <p>Owned by its device's thread, except for {@link #connect} and {@link #register}.
 */
public final class QueuePair extends Resource {
  /**
   * What to make.
   *
   * @param remoteWrite whether the peer may write to the inbound memory, at offsets from {@link
   *     #inboundAddress}. Where that is 0, receives cannot hold bytes
   * @param maxInline the most bytes worth sending inline; the device may grant fewer
   */
  public record PairShape(
      boolean reliable,
      boolean remoteWrite,
      int inboundBytes,
      int outboundBytes,
      int receiveDepth,
      int sendDepth,
      int maxInline) {}

  /** The READs that may be in flight each way. Both ends assume it, so it never travels. */
  public static final int READS = 8;

  private static final int RNR_RETRY_FOR_EVER = 7;
  private static final int RNR_TIMER_640_MICROS = 12;

  // The first tries may end before the peer has answered ARP.
  private static final int ROUTE_TRIES = 5;
  private static final long ROUTE_PAUSE_MILLIS = 200;

  private static final int SMALLEST_INLINE = 32;
  private static final int BYTES_PER_QUEUE_ENTRY = 64;

  final Verbs verbs;
  final String device;
  final int reads;

  private final Shim shim;
  private final boolean iwarp;
  private final int port;
  private final PairShape shape;
  private final Memory inbound;
  private final Memory outbound;
  private final ByteBuffer work;
  private final long handle;
  private final int number;
  private final Domain domain;
  private final Registration inboundRegion;
  private final Registration outboundRegion;

  private int maxInline;
  private long peerAddress;
  private int peerKey;
  private int receives;
  private int sends;

  /** Makes a pair that takes receives, and cannot send until it is connected. */
  public QueuePair(CompletionQueues queues, int port, int partitionIndex, PairShape shape)
      throws VerbsException {
    super(queues);
    this.verbs = queues.device.verbs;
    this.shim = verbs.shim;
    this.device = queues.device.name();
    this.port = port;
    this.shape = shape;
    this.iwarp = queues.device.isIwarp();
    this.reads = shape.reliable() && queues.device.maxReads() >= READS ? READS : 0;
    try {
      inbound = new Memory(shim, this, shape.inboundBytes());
      outbound = new Memory(shim, this, shape.outboundBytes());
      Memory records = new Memory(shim, this, Math.multiplyExact(depth(), ShimLayout.WORK_BYTES));
      work = records.buffer;
      domain = new Domain(queues.device, this);
      int access = ShimLayout.LOCAL_WRITE | (shape.remoteWrite() ? ShimLayout.REMOTE_WRITE : 0);
      int readAccess = canRead() ? ShimLayout.REMOTE_READ : 0;
      // Soft-iWARP can address memory only by its pointers, and a fence there reads the peer's.
      inboundRegion =
          domain.register(
              inbound.buffer,
              shape.remoteWrite() && !iwarp,
              iwarp ? access | readAccess : access,
              lockedBytes());
      outboundRegion = domain.register(outbound.buffer, false, 0, lockedBytes());
      handle = create(queues.handle, records.address);
      number = shim.pairNumber(handle);
      verbs.check(
          "ibv_modify_qp to INIT",
          device,
          shim.initialise(handle, port, partitionIndex, access | readAccess));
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
    return inboundRegion.remoteKey();
  }

  /** What the peer calls the first byte of {@link #inbound}: 0, except on iWARP. */
  public long inboundAddress() {
    return inboundRegion.address();
  }

  public boolean canRead() {
    return reads > 0;
  }

  /** Little-endian. It reads as zeros once the pair has closed. */
  public ByteBuffer inbound() {
    return inbound.buffer;
  }

  /** Little-endian. What is sent from it is the device's until a later send has completed. */
  public ByteBuffer outbound() {
    return outbound.buffer;
  }

  /**
   * Names the peer's inbound memory, where a {@link Connector} takes the place of {@link #connect}.
   */
  public void aimAt(long address, int key) {
    peerAddress = address;
    peerKey = key;
  }

  /**
   * Makes the pair ready to receive and to send. The kernel looks the peer up on the network, which
   * may take a second for each try, so any thread may call this; a close waits for the current try.
   *
   * @param patienceNanos after this long, a failed try is the last
   */
  public void connect(PeerPath route, long patienceNanos) throws VerbsException {
    long start = System.nanoTime();
    int result = readyToReceive(route);
    for (int tries = 1;
        result != 0 && tries < ROUTE_TRIES && System.nanoTime() - start < patienceNanos && pause();
        tries++) {
      result = readyToReceive(route);
    }
    verbs.check("ibv_modify_qp to RTR, towards " + route.target().gid() + ",", device, result);
    verbs.check("ibv_modify_qp to RTS", device, readyToSend(route));
  }

  /**
   * Pins a direct buffer, for {@link #addTransfer} or for the peer. That takes long, so any thread
   * may call this; a close waits for it, and ends the registration.
   *
   * @param access the access flags of {@link ShimLayout}
   */
  public synchronized Registration register(ByteBuffer memory, int access) throws VerbsException {
    checkOpen();
    if (!memory.isDirect() || memory.isReadOnly() || memory.capacity() == 0) {
      throw new IllegalArgumentException(
          "only a direct, writable buffer that is not empty can be registered, not " + memory);
    }
    return domain.register(memory, false, access, memory.capacity());
  }

  /** The access that the target of a READ needs. iWARP answers a READ with the peer's writes. */
  public int readTargetAccess() {
    return ShimLayout.LOCAL_WRITE | (iwarp ? ShimLayout.REMOTE_WRITE : 0);
  }

  /**
   * Adds a receive into {@link #inbound}. One that only takes a write's immediate has length 0.
   *
   * <p>An mlx5 card puts a short SEND in the completion, and its driver then copies it to the
   * receive's address as a pointer. So memory that is addressed from 0 cannot take one.
   */
  public void addReceive(long id, int offset, int length) {
    checkUsable();
    if (length > 0 && inboundAddress() == 0) {
      throw new IllegalArgumentException("memory that the peer writes to cannot take a SEND");
    }
    int at = Objects.checkIndex(receives, shape.receiveDepth()) * ShimLayout.WORK_BYTES;
    put(at, id, inboundRegion, offset, length);
    receives++;
  }

  /**
   * Adds a send from {@link #outbound}, inline if it is short enough.
   *
   * @param flags an opcode of {@link ShimLayout}, perhaps with {@link ShimLayout#SIGNALLED}
   */
  public void addSend(long id, int flags, int offset, int length, int remoteOffset, int immediate) {
    int inline = length > 0 && length <= maxInline ? ShimLayout.INLINE : 0;
    int at =
        addWork(
            id,
            flags | inline,
            outboundRegion,
            offset,
            length,
            peerAddress + remoteOffset,
            peerKey);
    work.putInt(at + ShimLayout.WORK_IMMEDIATE, immediate);
  }

  /**
   * Adds a READ into registered memory, or a WRITE from it, which is the device's until it
   * completes.
   */
  public void addTransfer(
      long id,
      int flags,
      Registration local,
      int offset,
      int length,
      long remoteAddress,
      int remoteKey) {
    if (!domain.holds(local)) {
      throw new IllegalArgumentException("the memory is not registered with this queue pair");
    }
    addWork(id, flags, local, offset, length, remoteAddress, remoteKey);
  }

  /**
   * Adds a signalled request that completes once all before it have reached the peer. On iWARP a
   * write completes as soon as TCP has it, so this reads a byte into the last of {@link #inbound}.
   */
  public void addFence(long id) {
    if (iwarp) {
      addWork(
          id,
          ShimLayout.READ | ShimLayout.SIGNALLED,
          inboundRegion,
          shape.inboundBytes() - 1,
          1,
          peerAddress,
          peerKey);
    } else {
      addSend(id, ShimLayout.WRITE | ShimLayout.SIGNALLED, 0, 0, 0, 0);
    }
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

  private synchronized int readyToReceive(PeerPath route) {
    checkOpen();
    PeerPath.RemotePair target = route.target();
    return shim.readyToReceive(
        handle,
        port,
        target.global(),
        route.gidIndex(),
        target.gid().high(),
        target.gid().low(),
        target.lid(),
        target.pair(),
        target.psn(),
        route.mtu(),
        route.trafficClass(),
        route.serviceLevel(),
        RNR_TIMER_640_MICROS,
        reads);
  }

  private synchronized int readyToSend(PeerPath route) {
    checkOpen();
    aimAt(0, route.target().key());
    return shim.readyToSend(
        handle, route.psn(), route.timeoutExponent(), PeerPath.RETRIES, RNR_RETRY_FOR_EVER, reads);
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

  private int addWork(
      long id,
      int flags,
      Registration local,
      int offset,
      int length,
      long remoteAddress,
      int remoteKey) {
    checkUsable();
    int index = shape.receiveDepth() + Objects.checkIndex(sends, shape.sendDepth());
    int at = index * ShimLayout.WORK_BYTES;
    put(at, id, local, offset, length);
    work.putLong(at + ShimLayout.WORK_REMOTE_ADDRESS, remoteAddress);
    work.putInt(at + ShimLayout.WORK_REMOTE_KEY, remoteKey);
    work.putInt(at + ShimLayout.WORK_FLAGS, flags);
    sends++;
    return at;
  }

  private void put(int at, long id, Registration local, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, local.length());
    work.putLong(at, id);
    work.putLong(at + ShimLayout.WORK_ADDRESS, local.address() + offset);
    work.putInt(at + ShimLayout.WORK_LENGTH, length);
    work.putInt(at + ShimLayout.WORK_LOCAL_KEY, local.localKey);
  }

  // A device does not say how much it can send inline, except by refusing or by granting less.
  private long create(long queues, long records) throws VerbsException {
    maxInline = shape.maxInline();
    while (true) {
      long pair =
          shim.createPair(
              domain.handle,
              queues,
              shape.reliable(),
              shape.receiveDepth(),
              shape.sendDepth(),
              maxInline,
              records);
      if (!Verbs.failed(pair) || maxInline == 0) {
        verbs.checkLocking("ibv_create_qp", device, lockedBytes(), pair);
        onClose(() -> shim.destroyPair(pair));
        maxInline = Math.min(maxInline, shim.grantedInline(pair));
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
