package io.ringcall.roce.internal;

import io.ringcall.jni.internal.ConnectionManager;
import io.ringcall.jni.internal.Fabric;
import io.ringcall.jni.internal.Gid;
import io.ringcall.jni.internal.PeerPath;
import io.ringcall.jni.internal.QueuePair.PairShape;
import io.ringcall.jni.internal.ShimLayout;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * RDMA devices in Java, as strict as an mlx5 card. What would hang, corrupt or leak on a card is
 * recorded in {@link #violations}. {@link FakePair} moves the bytes. One monitor guards everything.
 */
final class FakeShim extends FakeDevices {
  /** Crossings that found or carried work, by device. */
  final Map<String, AtomicInteger> crossings = new ConcurrentHashMap<>();

  /** Sees each message on its way, and passes it on now, later, twice or never. */
  volatile Consumer<FakePair.Message> network = FakePair.Message::deliver;

  /** How many more moves to RTR fail for want of an ARP answer. */
  final AtomicInteger unansweredLookUps = new AtomicInteger();

  /** The largest completion queue that there is locked memory for. */
  volatile int maxLockableCompletions = MAX_COMPLETIONS;

  /** The longest inline send that is granted, without a word, to a pair that asks for more. */
  volatile int silentInlineLimit = MAX_INLINE;

  volatile boolean hasUnreliablePairs = true;

  /** Runs once, at the end of the next poll of the service's that finds something. */
  volatile Runnable afterNextArrivals;

  record Completion(
      FakePair pair,
      long id,
      int status,
      int length,
      boolean isWrite,
      int immediate,
      long sendNumber) {}

  record Queues(
      Device device,
      CompletionQueue receives,
      CompletionQueue sends,
      int interruptVector,
      ByteBuffer out) {}

  final class CompletionQueue {
    final Deque<Completion> waiting = new ArrayDeque<>();
    private final Device device;
    private final long tag;
    private final int capacity;
    private boolean armed;
    private boolean errorsOnly;

    CompletionQueue(Device device, long tag, int capacity) {
      this.device = device;
      this.tag = tag;
      this.capacity = capacity;
    }

    void add(Completion completion) {
      require(waiting.size() < capacity, "a completion queue overran");
      waiting.add(completion);
      if (armed && (!errorsOnly || completion.status != 0)) {
        armed = false;
        device.notifications().add(tag);
      }
    }
  }

  @Override
  public ConnectionManager openConnectionManager() {
    return new FakeConnectionManager(this);
  }

  @Override
  public synchronized long createQueues(long handle, int capacity, int interruptVector, long out) {
    Device device = get(handle, Device.class);
    require(capacity <= MAX_COMPLETIONS, "too large a completion queue");
    require(interruptVector < INTERRUPT_VECTORS, "no such interrupt vector");
    if (capacity > maxLockableCompletions) {
      return -ENOMEM;
    }
    return create(
        "createQueues",
        () ->
            new Queues(
                device,
                new CompletionQueue(device, nextHandle, capacity),
                new CompletionQueue(device, nextHandle | ShimLayout.SEND_QUEUE_BIT, capacity),
                interruptVector,
                bytesAt(out, 2 * ShimLayout.POLL_BATCH * ShimLayout.COMPLETION_BYTES)));
  }

  @Override
  public synchronized void destroyQueues(long handle) {
    Queues queues = remove(handle, Queues.class);
    require(
        all(FakePair.class).stream().noneMatch(pair -> pair.queues.equals(queues)),
        "a queue pair outlived its queues");
  }

  @Override
  public synchronized int poll(long handle, boolean sendsRegardless) {
    Queues queues = get(handle, Queues.class);
    if (queues.receives.waiting.isEmpty() && !sendsRegardless) {
      return 0;
    }
    int count = copyOut(queues.receives, queues.out, copyOut(queues.sends, queues.out, 0));
    if (count > 0) {
      countCrossing(queues.device);
      Runnable task = afterNextArrivals;
      if (task != null && queues.device.name().equals(FakeRdma.SERVICE)) {
        afterNextArrivals = null;
        task.run();
      }
    }
    return count;
  }

  @Override
  public synchronized int arm(long handle, boolean sends, boolean errorsOnly) {
    Queues queues = get(handle, Queues.class);
    CompletionQueue queue = sends ? queues.sends : queues.receives;
    queue.armed = true;
    queue.errorsOnly = errorsOnly;
    return 0;
  }

  @Override
  public synchronized long takeNotification(long device) {
    return Objects.requireNonNullElse(get(device, Device.class).notifications().take(), 0L);
  }

  @Override
  public synchronized long createPair(
      long domain,
      long queues,
      boolean reliable,
      int receiveDepth,
      int sendDepth,
      int maxInline,
      long work) {
    if (maxInline > MAX_INLINE) {
      return -EINVAL;
    }
    if (!reliable && !hasUnreliablePairs) {
      return -EOPNOTSUPP;
    }
    PairShape shape =
        new PairShape(
            reliable, false, 0, 0, receiveDepth, sendDepth, Math.min(maxInline, silentInlineLimit));
    ByteBuffer records = bytesAt(work, (receiveDepth + sendDepth) * ShimLayout.WORK_BYTES);
    return create(
        "createPair",
        () ->
            new FakePair(
                this,
                (int) nextHandle,
                get(domain, Domain.class),
                get(queues, Queues.class),
                shape,
                records));
  }

  @Override
  public int pairNumber(long pair) {
    return (int) pair;
  }

  @Override
  public synchronized int grantedInline(long pair) {
    return get(pair, FakePair.class).shape.maxInline();
  }

  @Override
  public synchronized void destroyPair(long handle) {
    FakePair pair = remove(handle, FakePair.class);
    pair.queues.receives.waiting.removeIf(completion -> completion.pair.equals(pair));
    pair.queues.sends.waiting.removeIf(completion -> completion.pair.equals(pair));
  }

  @Override
  public synchronized int initialise(long handle, int port, int partitionIndex, int access) {
    get(handle, FakePair.class).partitionIndex = partitionIndex;
    get(handle, FakePair.class).access = access;
    return step(handle, "initialise", FakePair.State.RESET, FakePair.State.INIT);
  }

  @Override
  public synchronized int readyToReceive(
      long handle,
      int port,
      boolean global,
      int gidIndex,
      long high,
      long low,
      int peerLid,
      int peerPair,
      int peerPsn,
      int mtu,
      int trafficClass,
      int serviceLevel,
      int rnrTimer,
      int reads) {
    FakePair pair = get(handle, FakePair.class);
    if (unansweredLookUps.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
      return -ETIMEDOUT;
    }
    require(mtu <= port(pair.device()).mtu(), "the path MTU exceeds the port's");
    require(pair.fabric() != Fabric.IWARP, "only rdma_cm can connect an iWARP pair");
    require(
        global
            || (pair.fabric() == Fabric.INFINIBAND
                && !port(pair.device()).subnet().needsGlobalHeader()),
        "no global header");
    PeerPath.RemotePair target =
        new PeerPath.RemotePair(new Gid(high, low), peerLid, global, peerPair, 0, peerPsn);
    pair.route = new PeerPath(gidIndex, target, 0, mtu, trafficClass, serviceLevel, 0);
    pair.readsServed = reads;
    return step(handle, "readyToReceive", FakePair.State.INIT, FakePair.State.RTR);
  }

  @Override
  public synchronized int readyToSend(
      long handle, int psn, int timeout, int retries, int rnrRetries, int reads) {
    FakePair pair = get(handle, FakePair.class);
    pair.psn = psn;
    pair.retryNanos = (4096L << timeout) * (1 + retries);
    pair.readsAsked = reads;
    return step(handle, "readyToSend", FakePair.State.RTR, FakePair.State.RTS);
  }

  @Override
  public synchronized int post(long handle, int receives, int sends) {
    FakePair pair = get(handle, FakePair.class);
    // A tail probe comes with time, not with calls.
    if (sends != 1 || !pair.isFirstSendAnEmptyWrite()) {
      countCrossing(pair.queues.device);
    }
    return failure("post") != 0 ? failure("post") : pair.post(receives, sends);
  }

  private int copyOut(CompletionQueue queue, ByteBuffer out, int from) {
    int count = from;
    for (Completion each;
        count < from + ShimLayout.POLL_BATCH && (each = queue.waiting.poll()) != null;
        count++) {
      int at = count * ShimLayout.COMPLETION_BYTES;
      boolean junk = each.status != 0;
      out.putLong(at, each.id)
          .putInt(at + ShimLayout.COMPLETION_STATUS, each.status)
          .putInt(at + ShimLayout.COMPLETION_LENGTH, junk ? 32 : each.length)
          .putInt(at + ShimLayout.COMPLETION_IMMEDIATE, junk ? count : each.immediate)
          .putInt(
              at + ShimLayout.COMPLETION_IS_WRITE,
              each.isWrite || (junk && count % 2 == 0) ? 1 : 0);
      each.pair.onPolled(each);
    }
    return count;
  }

  private void countCrossing(Device device) {
    crossings.computeIfAbsent(device.name(), name -> new AtomicInteger()).incrementAndGet();
  }

  private int step(long handle, String method, FakePair.State from, FakePair.State to) {
    FakePair pair = get(handle, FakePair.class);
    require(pair.state == from, method + " in the state " + pair.state);
    if (failure(method) == 0) {
      pair.state = to;
    }
    return failure(method);
  }
}
