package io.ringcall.roce.internal;

import io.netty.channel.epoll.Native;
import io.netty.channel.unix.FileDescriptor;
import io.ringcall.jni.internal.Fabric;
import io.ringcall.jni.internal.Gid;
import io.ringcall.jni.internal.Port;
import io.ringcall.jni.internal.Port.GidEntry;
import io.ringcall.jni.internal.Shim;
import io.ringcall.jni.internal.ShimLayout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** The half of {@link FakeShim} that keeps devices, memory and the table of live objects. */
abstract class FakeDevices implements Shim {
  static final int ENOMEM = 12;
  static final int EINVAL = 22;
  static final int EOPNOTSUPP = 95;
  static final int ETIMEDOUT = 110;
  static final int MAX_INLINE = 188;
  static final int INTERRUPT_VECTORS = 4;
  static final int MAX_COMPLETIONS = 32_767;

  final List<String> violations = new CopyOnWriteArrayList<>();
  final List<Port> ports = new CopyOnWriteArrayList<>();
  final Map<Long, Object> objects = new HashMap<>();

  private final TreeMap<Long, ByteBuffer> memory = new TreeMap<>();
  private final Map<Long, ByteBuffer> usersMemory = new HashMap<>();
  private final Map<String, Integer> failures = new HashMap<>();

  /** How many regions the service's device has locked memory for. */
  volatile int maxServiceRegions = Integer.MAX_VALUE;

  /** The name of each device that has been opened, each time. */
  final List<String> openings = new CopyOnWriteArrayList<>();

  long nextHandle = 0x1000;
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

  boolean isPointer(long address) {
    Map.Entry<Long, ByteBuffer> mapping = memory.floorEntry(address);
    return mapping != null && address - mapping.getKey() < mapping.getValue().capacity();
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

  /** Each port lies on an interface of its own, whose hardware address is the port's first GID. */
  @Override
  public int listAddresses(long[] out) {
    LongBuffer rows = LongBuffer.wrap(out);
    for (Port port : ports) {
      long index = interfaceOf(port);
      port.addresses().forEach(ip -> rows.put(new long[] {index, 0, ip.high(), ip.low()}));
      if (port.fabric() != Fabric.ROCE && !port.gids().isEmpty()) {
        Gid hardware = port.gids().get(0).gid();
        rows.put(new long[] {index, 1, hardware.high(), hardware.low()});
      }
    }
    return rows.position() / 4;
  }

  private static long interfaceOf(Port port) {
    return port.device().hashCode();
  }

  @Override
  public int listDevices(String[] names) {
    List<String> devices = ports.stream().map(Port::device).toList();
    devices.toArray(names);
    return devices.size();
  }

  @Override
  public synchronized long openDevice(String name) {
    openings.add(name);
    return create("openDevice", () -> new Device(name, new Channel<>(), new Channel<>()));
  }

  @Override
  public synchronized void closeDevice(long handle) {
    Device device = remove(handle, Device.class);
    require(
        all(Domain.class).stream().noneMatch(d -> d.device.equals(device)),
        "a domain outlived its device");
    require(
        all(FakeShim.Queues.class).stream().noneMatch(q -> q.device().equals(device)),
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
      device.events.descriptor.intValue(),
      switch (port(device.name).fabric()) {
        case ROCE, INFINIBAND -> 0;
        case IWARP -> 1;
        case OTHER -> 4;
      },
      INTERRUPT_VECTORS,
      16
    };
    System.arraycopy(values, 0, out, 0, values.length);
    return failure("queryDevice");
  }

  @Override
  public synchronized int queryPort(long handle, int number, int[] out) {
    Port port = port(get(handle, Device.class).name);
    int[] values = {
      port.isActive() ? 4 : 1,
      port.mtu(),
      port.fabric() == Fabric.ROCE || port.fabric() == Fabric.IWARP ? 1 : 0,
      16,
      port.subnet().lid(),
      port.subnet().needsGlobalHeader() ? 1 : 0,
      port.subnet().partitionKeys().size()
    };
    System.arraycopy(values, 0, out, 0, values.length);
    return failure("queryPort");
  }

  @Override
  public synchronized int queryPartitionKey(long handle, int number, int index) {
    return port(get(handle, Device.class).name).subnet().partitionKeys().get(index);
  }

  @Override
  public synchronized int queryGids(long handle, long[] out) {
    int count = 0;
    Port port = port(get(handle, Device.class).name);
    for (GidEntry entry : port.gids()) {
      long[] fields = {
        1,
        entry.index(),
        entry.roceV2() ? 2 : 1,
        entry.gid().high(),
        entry.gid().low(),
        port.fabric() == Fabric.ROCE ? interfaceOf(port) : 0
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
        .map(Map.Entry::getKey)
        .orElseGet(
            () -> {
              nextAddress += 1L << 32;
              usersMemory.put(nextAddress, mapped);
              return nextAddress;
            });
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
    if (isService(get(domain, Domain.class))
        && all(Region.class).stream().filter(region -> isService(region.domain)).count()
            >= maxServiceRegions) {
      return -ENOMEM;
    }
    ByteBuffer bytes =
        memory.containsKey(address) ? memory.get(address) : usersMemory.remove(address);
    Domain owner = get(domain, Domain.class);
    require(
        iova == address || port(owner.device.name).fabric() != Fabric.IWARP,
        "iWARP memory is not addressed by its pointers");
    require(
        (access & ShimLayout.REMOTE_WRITE) == 0 || (access & ShimLayout.LOCAL_WRITE) != 0,
        "remote write without local write");
    return create("register", () -> new Region(owner, bytes, iova, access));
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
        memory.values().stream().noneMatch(ring -> ring == region.bytes)
            || all(FakePair.class).stream().noneMatch(pair -> pair.domain == region.domain),
        "a ring's key went before its queue pair");
  }

  private static boolean isService(Domain domain) {
    return domain.device.name.equals(FakeRdma.SERVICE);
  }

  int failure(String method) {
    return failures.getOrDefault(method, 0);
  }

  long create(String method, Supplier<Object> maker) {
    if (failure(method) != 0) {
      return failure(method);
    }
    nextHandle += 2;
    objects.put(nextHandle, maker.get());
    return nextHandle;
  }

  <T> T get(long handle, Class<T> type) {
    require(type.isInstance(objects.get(handle)), "a dead " + type.getSimpleName() + " was used");
    return type.cast(objects.get(handle));
  }

  <T> T remove(long handle, Class<T> type) {
    T object = get(handle, type);
    objects.remove(handle);
    return object;
  }
}
