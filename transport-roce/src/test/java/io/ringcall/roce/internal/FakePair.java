package io.ringcall.roce.internal;

import io.ringcall.jni.internal.Fabric;
import io.ringcall.jni.internal.Gid;
import io.ringcall.jni.internal.PeerPath;
import io.ringcall.jni.internal.Port;
import io.ringcall.jni.internal.Port.GidEntry;
import io.ringcall.jni.internal.QueuePair.PairShape;
import io.ringcall.jni.internal.ShimLayout;
import io.ringcall.roce.internal.FakeShim.Completion;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;

/** A queue pair of {@link FakeShim}, whose monitor guards it. */
final class FakePair {
  static final int LENGTH_ERROR = 1;
  static final int PROTECTION_ERROR = 4;
  static final int FLUSHED = 5;
  static final int REMOTE_ACCESS_ERROR = 10;
  static final int RETRIES_EXCEEDED = 12;

  private static final int MAX_BYTES_IN_COMPLETION = 64;
  private static final byte SCRIBBLE = (byte) 0xDB;

  enum State {
    RESET,
    INIT,
    RTR,
    RTS,
    ERROR
  }

  /** One work request, on the wire. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Message(
      FakePair from,
      long id,
      long number,
      int flags,
      byte[] bytes,
      long remoteOffset,
      int remoteKey,
      int immediate,
      ByteBuffer local) {
    int opcode() {
      return flags & ShimLayout.OPCODE_MASK;
    }

    Message with(byte[] otherBytes, long otherOffset, int otherImmediate) {
      return new Message(
          from, id, number, flags, otherBytes, otherOffset, remoteKey, otherImmediate, local);
    }

    /** As a write that is half placed, and so has no completion yet. */
    void deliverOnlyBytesFrom(int offset) {
      byte[] rest = Arrays.copyOfRange(bytes, offset, bytes.length);
      new Message(
              from, id, number, ShimLayout.WRITE, rest, remoteOffset + offset, remoteKey, 0, local)
          .deliver();
    }

    void deliver() {
      synchronized (from.shim) {
        FakePair to = from.peer();
        int status = to == null ? RETRIES_EXCEEDED : to.take(this);
        if (from.shape.reliable()) {
          from.complete(this, status);
        }
      }
    }
  }

  private record Receive(long id, long address, ByteBuffer bytes) {}

  /** {@code source} is null for an inline send, and for a READ. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Send(long number, boolean isRead, ByteBuffer source, byte[] asPosted) {}

  final int number;
  final FakeDevices.Domain domain;
  final FakeShim.Queues queues;
  final PairShape shape;

  State state = State.RESET;
  PeerPath route;
  int access;
  int psn;
  int partitionIndex;
  int readsAsked;
  int readsServed;
  long retryNanos;

  private final FakeShim shim;
  private final ByteBuffer records;
  private final Queue<Receive> receives = new ArrayDeque<>();
  private final Queue<Send> sends = new ArrayDeque<>();
  private int unpolledReceives;
  private long sendCount;

  FakePair(
      FakeShim shim,
      int number,
      FakeDevices.Domain domain,
      FakeShim.Queues queues,
      PairShape shape,
      ByteBuffer records) {
    this.shim = shim;
    this.number = number;
    this.domain = domain;
    this.queues = queues;
    this.shape = shape;
    this.records = records;
  }

  String device() {
    return domain.device().name();
  }

  Fabric fabric() {
    return shim.port(device()).fabric();
  }

  boolean isFirstSendAnEmptyWrite() {
    int at = shape.receiveDepth() * ShimLayout.WORK_BYTES;
    return (records.getInt(at + ShimLayout.WORK_FLAGS) & ShimLayout.OPCODE_MASK) == ShimLayout.WRITE
        && records.getInt(at + ShimLayout.WORK_LENGTH) == 0;
  }

  /** Fails one receive with {@code status}, and flushes the rest. */
  void breakWith(int status) {
    synchronized (shim) {
      state = State.ERROR;
      int next = status;
      for (Receive receive; (receive = receives.poll()) != null; next = FLUSHED) {
        queues.receives().add(new Completion(this, receive.id, next, 0, false, 0, 0));
      }
    }
  }

  boolean hasNothingToPoll() {
    synchronized (shim) {
      return queues.receives().waiting.isEmpty();
    }
  }

  int post(int receiveCount, int sendsToPost) {
    for (int i = 0; i < receiveCount; i++) {
      if (unpolledReceives++ == shape.receiveDepth()) {
        shim.violations.add("a receive queue overflowed");
        return -FakeDevices.ENOMEM;
      }
      postReceive(i * ShimLayout.WORK_BYTES);
    }
    for (int i = 0; i < sendsToPost; i++) {
      if (sends.size() == shape.sendDepth()) {
        shim.violations.add("a send queue overflowed");
        return -FakeDevices.ENOMEM;
      }
      postSend((shape.receiveDepth() + i) * ShimLayout.WORK_BYTES);
    }
    return 0;
  }

  // Entries, and the buffers behind them, come back only here.
  void onPolled(Completion completion) {
    if (completion.sendNumber() == 0) {
      unpolledReceives--;
    }
    while (!sends.isEmpty() && sends.peek().number <= completion.sendNumber()) {
      Send send = sends.remove();
      shim.require(
          send.source == null || send.source.equals(ByteBuffer.wrap(send.asPosted)),
          "a buffer changed while the device had it");
    }
  }

  private void postReceive(int at) {
    ByteBuffer bytes = localBytes(at, ShimLayout.LOCAL_WRITE);
    for (int i = 0; i < bytes.capacity(); i++) {
      bytes.put(i, SCRIBBLE);
    }
    receives.add(
        new Receive(records.getLong(at), records.getLong(at + ShimLayout.WORK_ADDRESS), bytes));
    if (state == State.ERROR) {
      breakWith(FLUSHED);
    }
  }

  private void postSend(int at) {
    shim.require(state == State.RTS || state == State.ERROR, "a send in the state " + state);
    int flags = records.getInt(at + ShimLayout.WORK_FLAGS);
    byte[] bytes = new byte[records.getInt(at + ShimLayout.WORK_LENGTH)];
    boolean inline = (flags & ShimLayout.INLINE) != 0;
    shim.require(!inline || bytes.length <= shape.maxInline(), "too long an inline send");
    int opcode = flags & ShimLayout.OPCODE_MASK;
    boolean isRead = opcode == ShimLayout.READ;
    boolean iwarp = fabric() == Fabric.IWARP;
    shim.require(!iwarp || opcode != ShimLayout.WRITE_WITH_IMMEDIATE, "an immediate on iWARP");
    shim.require(
        !isRead || (!inline && sends.stream().filter(Send::isRead).count() < readsAsked),
        "an inline READ, or one too many");
    int readAccess = ShimLayout.LOCAL_WRITE | (iwarp ? ShimLayout.REMOTE_WRITE : 0);
    ByteBuffer source =
        inline
            ? shim.bytesAt(records.getLong(at + ShimLayout.WORK_ADDRESS), bytes.length)
            : localBytes(at, isRead ? readAccess : 0);
    source.get(0, bytes);
    sends.add(new Send(++sendCount, isRead, inline || isRead ? null : source, bytes));
    Message message =
        new Message(
            this,
            records.getLong(at),
            sendCount,
            flags,
            bytes,
            records.getLong(at + ShimLayout.WORK_REMOTE_ADDRESS),
            records.getInt(at + ShimLayout.WORK_REMOTE_KEY),
            records.getInt(at + ShimLayout.WORK_IMMEDIATE),
            source);
    if (state == State.ERROR) {
      complete(message, FLUSHED);
      return;
    }
    if (!shape.reliable()) {
      complete(message, 0);
    }
    shim.network.accept(message);
  }

  private void complete(Message message, int status) {
    if (shim.objects.containsKey((long) number)
        && (status != 0 || (message.flags & ShimLayout.SIGNALLED) != 0)) {
      queues.sends().add(new Completion(this, message.id, status, 0, false, 0, message.number));
      if (status != 0) {
        breakWith(FLUSHED);
      }
    }
  }

  private FakePair peer() {
    return shim.objects.get((long) route.target().pair()) instanceof FakePair peer
            && (peer.state == State.RTR || peer.state == State.RTS)
            && (fabric() == Fabric.IWARP || reaches(peer))
        ? peer
        : null;
  }

  private boolean reaches(FakePair peer) {
    PeerPath.RemotePair target = route.target();
    Port.Subnet theirs = shim.port(peer.device()).subnet();
    return (target.global() ? peer.gid().equals(target.gid()) : !theirs.needsGlobalHeader())
        && (!shape.reliable() || peer.route.target().psn() == psn)
        && target.lid() == theirs.lid()
        && (fabric() != Fabric.INFINIBAND || sharesPartitionWith(peer));
  }

  private boolean sharesPartitionWith(FakePair peer) {
    int ours = partitionKey();
    int theirs = peer.partitionKey();
    return (ours & 0x7FFF) == (theirs & 0x7FFF) && (ours | theirs) > 0x7FFF;
  }

  int partitionKey() {
    return shim.port(device()).subnet().partitionKeys().get(partitionIndex);
  }

  private Gid gid() {
    return shim.port(device()).gids().stream()
        .filter(entry -> entry.index() == route.gidIndex())
        .map(GidEntry::gid)
        .findFirst()
        .orElse(new Gid(0, 0));
  }

  /** Returns the status that a reliable sender gets. */
  private int take(Message message) {
    int length = message.bytes.length;
    int senderMtu = message.from.route.mtu();
    if (senderMtu != route.mtu() && length > Math.min(senderMtu, route.mtu())) {
      return RETRIES_EXCEEDED;
    }
    if (message.opcode() == ShimLayout.READ) {
      shim.require(message.from.readsAsked <= readsServed, "more READs than the peer serves");
      ByteBuffer source =
          resolve(~message.remoteKey, message.remoteOffset, length, ShimLayout.REMOTE_READ);
      if (source == null || (access & ShimLayout.REMOTE_READ) == 0) {
        return REMOTE_ACCESS_ERROR;
      }
      message.local.put(0, source, 0, length);
      return 0;
    }
    if (message.opcode() != ShimLayout.WRITE && receives.isEmpty()) {
      shim.require(!shape.reliable(), "a reliable message found no receive");
      return RETRIES_EXCEEDED;
    }
    if (message.opcode() == ShimLayout.SEND) {
      if (length > receives.element().bytes.capacity()) {
        breakWith(LENGTH_ERROR);
        return REMOTE_ACCESS_ERROR;
      }
      shim.require(
          length > MAX_BYTES_IN_COMPLETION || shim.isPointer(receives.element().address),
          "the driver copied a short SEND to an address that is not a pointer");
      receives.element().bytes.put(0, message.bytes);
    } else if (length > 0) {
      ByteBuffer target =
          resolve(~message.remoteKey, message.remoteOffset, length, ShimLayout.REMOTE_WRITE);
      if (target == null || (access & ShimLayout.REMOTE_WRITE) == 0) {
        return REMOTE_ACCESS_ERROR;
      }
      target.put(0, message.bytes);
    }
    if (message.opcode() != ShimLayout.WRITE) {
      boolean isWrite = message.opcode() == ShimLayout.WRITE_WITH_IMMEDIATE;
      queues
          .receives()
          .add(
              new Completion(
                  this,
                  receives.remove().id,
                  0,
                  length,
                  isWrite,
                  isWrite ? message.immediate : 0,
                  0));
    }
    return 0;
  }

  private ByteBuffer localBytes(int at, int neededAccess) {
    int length = records.getInt(at + ShimLayout.WORK_LENGTH);
    ByteBuffer bytes =
        resolve(
            records.getInt(at + ShimLayout.WORK_LOCAL_KEY),
            records.getLong(at + ShimLayout.WORK_ADDRESS),
            length,
            neededAccess);
    shim.require(bytes != null, "a wrong local key or range");
    return bytes;
  }

  @SuppressWarnings("ReferenceEquality") // Two domains of one device are equal as records.
  private ByteBuffer resolve(int key, long address, int length, int neededAccess) {
    return shim.objects.get((long) key) instanceof FakeDevices.Region region
            && region.domain() == domain
            && (region.access() & neededAccess) == neededAccess
            && address >= region.iova()
            && address + length <= region.iova() + region.bytes().capacity()
        ? region.bytes().slice((int) (address - region.iova()), length)
        : null;
  }
}
