package io.ringcall.roce.internal;

import io.netty.channel.epoll.Native;
import io.netty.channel.unix.FileDescriptor;
import io.ringcall.jni.internal.Gid;
import io.ringcall.jni.internal.Layout;
import io.ringcall.jni.internal.Port;
import io.ringcall.jni.internal.Port.GidEntry;
import io.ringcall.jni.internal.QueuePair.Route;
import io.ringcall.jni.internal.QueuePair.Shape;
import io.ringcall.jni.internal.Shim;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * RDMA devices in Java, as strict as an mlx5 card. What would hang, corrupt or leak on a card is
 * recorded in {@link #violations}. This half keeps the objects; {@link FakePair} moves the bytes.
 * One monitor guards everything.
 */
final class FakeShim implements Shim {
  static final int ENOMEM = 12;
  static final int EINVAL = 22;
  static final int MAX_INLINE = 188;
  static final int MAX_COMPLETIONS = 32_767;

  final List<String> violations = new CopyOnWriteArrayList<>();
  final List<Port> ports = new CopyOnWriteArrayList<>();
  final Map<Long, Object> objects = new HashMap<>();

  /** Crossings that found or carried work, by device. */
  final Map<String, AtomicInteger> crossings = new ConcurrentHashMap<>();

  /** Sees each message on its way, and passes it on now, later, twice or never. */
  volatile Consumer<FakePair.Message> network = FakePair.Message::deliver;

  private final TreeMap<Long, ByteBuffer> memory = new TreeMap<>();
  private final Map<String, Integer> failures = new HashMap<>();
  private long nextHandle = 0x1000;
  private long nextAddress = 1L << 40;

  /** A descriptor that is readable while its queue holds something. */
  static final class Channel<T> {
    final FileDescriptor descriptor = Native.newEventFd();
    final Queue<T> waiting = new ArrayDeque<>();

    void add(T item) {
      waiting.add(item);
      Native.eventFdWrite(descriptor.intValue(), 1);
    }

    T take() {
      T item = waiting.poll();
      if (item != null && waiting.isEmpty()) {
        Native.eventFdRead(descriptor.intValue());
      }
      return item;
    }
  }

  record Device(String name, Channel<Long> notifications, Channel<long[]> events) {}

  record Domain(Device device) {}

  record Region(Domain domain, ByteBuffer bytes, long iova, int access) {}

  record Completion(
      FakePair pair,
      long id,
      int status,
      int length,
      boolean isWrite,
      int immediate,
      long sendNumber) {}

  record Queues(Device device, CompletionQueue receives, CompletionQueue sends, ByteBuffer out) {}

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
        device.notifications.add(tag);
      }
    }
  }

  void require(boolean holds, String violation) {
    if (!holds) {
      violations.add(violation);
    }
  }

  /** Makes one of {@link Shim}'s methods fail until {@link #mend}. */
  synchronized void fail(String method, int errorNumber) {
    failures.put(method, -errorNumber);
  }

  synchronized void mend() {
    failures.clear();
  }

  synchronized <T> List<T> all(Class<T> type) {
    return objects.values().stream().filter(type::isInstance).map(type::cast).toList();
  }

  synchronized void raise(String device, int eventType, long subject) {
    all(Device.class).stream()
        .filter(each -> each.name.equals(device))
        .forEach(each -> each.events.add(new long[] {eventType, subject}));
  }

  Port port(String device) {
    return ports.stream().filter(port -> port.device().equals(device)).findFirst().orElseThrow();
  }

  ByteBuffer bytesAt(long address, int length) {
    Map.Entry<Long, ByteBuffer> mapping = memory.floorEntry(address);
    return mapping
        .getValue()
        .slice((int) (address - mapping.getKey()), length)
        .order(ByteOrder.LITTLE_ENDIAN);
  }

  @Override
  public String errorText(int errorNumber) {
    return "fake error " + errorNumber;
  }

  @Override
  public long lockedMemoryLimit() {
    return 65_536;
  }

  @Override
  public int listDevices(String[] names) {
    List<String> devices = ports.stream().map(Port::device).toList();
    devices.toArray(names);
    return devices.size();
  }

  @Override
  public synchronized long openDevice(String name) {
    return create("openDevice", () -> new Device(name, new Channel<>(), new Channel<>()));
  }

  @Override
  public synchronized void closeDevice(long handle) {
    Device device = remove(handle, Device.class);
    require(
        all(Domain.class).stream().noneMatch(d -> d.device.equals(device)),
        "a domain outlived its device");
    require(
        all(Queues.class).stream().noneMatch(q -> q.device.equals(device)),
        "queues outlived their device");
    try {
      device.notifications.descriptor.close();
      device.events.descriptor.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public synchronized int queryDevice(long handle, int[] out) {
    Device device = get(handle, Device.class);
    int[] values = {
      1,
      MAX_COMPLETIONS,
      8192,
      device.notifications.descriptor.intValue(),
      device.events.descriptor.intValue()
    };
    System.arraycopy(values, 0, out, 0, values.length);
    return failure("queryDevice");
  }

  @Override
  public synchronized int queryPort(long handle, int number, int[] out) {
    Port port = port(get(handle, Device.class).name);
    System.arraycopy(
        new int[] {port.isActive() ? 4 : 1, port.mtu(), port.ethernet() ? 1 : 0, 16}, 0, out, 0, 4);
    return failure("queryPort");
  }

  @Override
  public synchronized int queryGids(long handle, long[] out) {
    int count = 0;
    for (GidEntry entry : port(get(handle, Device.class).name).gids()) {
      long[] fields = {
        1, entry.index(), entry.roceV2() ? 2 : 1, entry.gid().high(), entry.gid().low()
      };
      System.arraycopy(fields, 0, out, fields.length * count++, fields.length);
    }
    return failures.getOrDefault("queryGids", count);
  }

  @Override
  public synchronized int takeEvent(long handle, long[] subject) {
    long[] event = get(handle, Device.class).events.take();
    if (event == null) {
      return -1;
    }
    subject[0] = event[1];
    return (int) event[0];
  }

  @Override
  public synchronized ByteBuffer map(int length) {
    if (failure("map") != 0) {
      return null;
    }
    nextAddress += 1L << 32;
    memory.put(nextAddress, ByteBuffer.allocateDirect(length));
    return memory.get(nextAddress);
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Buffers are equal by their contents.
  public synchronized long address(ByteBuffer mapped) {
    return memory.descendingMap().entrySet().stream()
        .filter(each -> each.getValue() == mapped)
        .findFirst()
        .orElseThrow()
        .getKey();
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public synchronized void discard(long address, int length) {
    ByteBuffer bytes = memory.remove(address);
    require(
        all(Region.class).stream().noneMatch(region -> region.bytes == bytes),
        "registered memory was freed");
  }

  @Override
  public synchronized void unmap(long address, int length) {
    require(!memory.containsKey(address), "memory in use was unmapped");
  }

  synchronized boolean holdsNothing() {
    return objects.isEmpty() && memory.isEmpty();
  }

  @Override
  public synchronized long createDomain(long device) {
    return create("createDomain", () -> new Domain(get(device, Device.class)));
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Two domains of one device are equal as records.
  public synchronized void destroyDomain(long handle) {
    Domain domain = remove(handle, Domain.class);
    require(
        all(Region.class).stream().noneMatch(region -> region.domain == domain),
        "a region outlived its domain");
  }

  @Override
  public synchronized long register(long domain, long address, int length, long iova, int access) {
    return create(
        "register", () -> new Region(get(domain, Domain.class), memory.get(address), iova, access));
  }

  @Override
  public int localKey(long region) {
    return (int) region;
  }

  @Override
  public int remoteKey(long region) {
    return ~(int) region;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public synchronized void deregister(long handle) {
    Region region = remove(handle, Region.class);
    require(
        all(FakePair.class).stream().noneMatch(pair -> pair.domain == region.domain),
        "a key went before its queue pair");
  }

  @Override
  public synchronized long createQueues(long handle, int capacity, long out) {
    Device device = get(handle, Device.class);
    require(capacity <= MAX_COMPLETIONS, "too large a completion queue");
    return create(
        "createQueues",
        () ->
            new Queues(
                device,
                new CompletionQueue(device, nextHandle, capacity),
                new CompletionQueue(device, nextHandle | Layout.SEND_QUEUE_BIT, capacity),
                bytesAt(out, 2 * Layout.POLL_BATCH * Layout.COMPLETION_BYTES)));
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
    return Objects.requireNonNullElse(get(device, Device.class).notifications.take(), 0L);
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
    Shape shape = new Shape(reliable, false, 0, 0, receiveDepth, sendDepth, maxInline);
    ByteBuffer records = bytesAt(work, (receiveDepth + sendDepth) * Layout.WORK_BYTES);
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
  public synchronized void destroyPair(long handle) {
    FakePair pair = remove(handle, FakePair.class);
    pair.queues.receives.waiting.removeIf(completion -> completion.pair.equals(pair));
    pair.queues.sends.waiting.removeIf(completion -> completion.pair.equals(pair));
  }

  @Override
  public synchronized int initialise(long handle, int port, int access) {
    get(handle, FakePair.class).access = access;
    return step(handle, "initialise", FakePair.State.RESET, FakePair.State.INIT);
  }

  @Override
  public synchronized int readyToReceive(
      long handle,
      int port,
      int gidIndex,
      long high,
      long low,
      int peerPair,
      int peerPsn,
      int mtu,
      int trafficClass,
      int serviceLevel,
      int rnrTimer) {
    FakePair pair = get(handle, FakePair.class);
    require(mtu <= port(pair.device()).mtu(), "the path MTU exceeds the port's");
    pair.route =
        new Route(
            gidIndex, new Gid(high, low), peerPair, 0, peerPsn, 0, mtu, trafficClass, serviceLevel);
    return step(handle, "readyToReceive", FakePair.State.INIT, FakePair.State.RTR);
  }

  @Override
  public synchronized int readyToSend(
      long handle, int psn, int timeout, int retries, int rnrRetries) {
    get(handle, FakePair.class).psn = psn;
    return step(handle, "readyToSend", FakePair.State.RTR, FakePair.State.RTS);
  }

  @Override
  public synchronized int post(long handle, int receives, int sends) {
    FakePair pair = get(handle, FakePair.class);
    countCrossing(pair.queues.device);
    return failure("post") != 0 ? failure("post") : pair.post(receives, sends);
  }

  private int copyOut(CompletionQueue queue, ByteBuffer out, int from) {
    int count = from;
    for (Completion each;
        count < from + Layout.POLL_BATCH && (each = queue.waiting.poll()) != null;
        count++) {
      int at = count * Layout.COMPLETION_BYTES;
      boolean junk = each.status != 0;
      out.putLong(at, each.id)
          .putInt(at + Layout.COMPLETION_STATUS, each.status)
          .putInt(at + Layout.COMPLETION_LENGTH, junk ? 32 : each.length)
          .putInt(at + Layout.COMPLETION_IMMEDIATE, junk ? count : each.immediate)
          .putInt(
              at + Layout.COMPLETION_IS_WRITE, each.isWrite || (junk && count % 2 == 0) ? 1 : 0);
      each.pair.onPolled(each);
    }
    return count;
  }

  private void countCrossing(Device device) {
    crossings.computeIfAbsent(device.name, name -> new AtomicInteger()).incrementAndGet();
  }

  private int step(long handle, String method, FakePair.State from, FakePair.State to) {
    FakePair pair = get(handle, FakePair.class);
    require(pair.state == from, method + " in the state " + pair.state);
    if (failure(method) == 0) {
      pair.state = to;
    }
    return failure(method);
  }

  private int failure(String method) {
    return failures.getOrDefault(method, 0);
  }

  private long create(String method, Supplier<Object> maker) {
    if (failure(method) != 0) {
      return failure(method);
    }
    nextHandle += 2;
    objects.put(nextHandle, maker.get());
    return nextHandle;
  }

  private <T> T get(long handle, Class<T> type) {
    require(type.isInstance(objects.get(handle)), "a dead " + type.getSimpleName() + " was used");
    return type.cast(objects.get(handle));
  }

  private <T> T remove(long handle, Class<T> type) {
    T object = get(handle, type);
    objects.remove(handle);
    return object;
  }
}
