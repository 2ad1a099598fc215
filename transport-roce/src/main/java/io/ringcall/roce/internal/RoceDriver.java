package io.ringcall.roce.internal;

import io.ringcall.internal.loop.EventLoop;
import io.ringcall.jni.internal.VerbsException;
import io.ringcall.tcp.internal.NettyDriver;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Polls completion queues on every turn, and sockets, which cost a system call, only now and then.
 * It sleeps in Netty's epoll, to which each open device adds its two descriptors.
 */
final class RoceDriver implements NettyDriver.Wrapper {
  private static final int REPOLLS_PER_TURN = 48;
  private static final int TURNS_BETWEEN_CLOCK_READINGS = 32;
  private static final long NANOS_BETWEEN_SOCKET_POLLS = TimeUnit.MICROSECONDS.toNanos(500);
  private static final long MAX_NANOS_ASLEEP_WITHOUT_EPOLL = TimeUnit.MILLISECONDS.toNanos(1);

  private final EventLoop loop;
  private final NettyDriver netty;
  private final List<Adapter> adapters = new ArrayList<>();

  // Replaced, never changed, since a link's handler may open another link in mid-poll.
  private SharedQueues[] polled = {};
  private int fallbackLinks;
  private int turns;
  private long socketsPolledNanos = System.nanoTime();

  RoceDriver(EventLoop loop, Thread thread) {
    this.loop = loop;
    this.netty = new NettyDriver(loop, thread);
  }

  static RoceDriver of(EventLoop loop) {
    return (RoceDriver) loop.driver();
  }

  EventLoop loop() {
    return loop;
  }

  @Override
  public NettyDriver netty() {
    return netty;
  }

  /** Finds or opens a device. It closes itself when its last link has gone. */
  Adapter adapter(LocalEnd end) throws VerbsException {
    for (Adapter adapter : adapters) {
      if (adapter.serves(end)) {
        return adapter;
      }
    }
    Adapter opened = new Adapter(this, end);
    adapters.add(opened);
    return opened;
  }

  void onQueuesChanged() {
    adapters.removeIf(Adapter::isClosed);
    polled = adapters.stream().flatMap(Adapter::queues).toArray(SharedQueues[]::new);
  }

  /** While calls travel on a socket, sockets are polled on every turn. */
  void countFallbackLinks(int change) {
    fallbackLinks += change;
  }

  @Override
  public int poll() {
    int work = repoll();
    if (fallbackLinks > 0 || netty.hasDeferredWork()) {
      work += netty.poll();
    }
    if (++turns % TURNS_BETWEEN_CLOCK_READINGS == 0) {
      work += pollSocketsIfDue();
    }
    return work;
  }

  @Override
  public int repollsPerTurn() {
    return fallbackLinks > 0 || polled.length == 0 ? 0 : REPOLLS_PER_TURN / polled.length;
  }

  @Override
  public int repoll() {
    int work = 0;
    for (SharedQueues queues : polled) {
      work += queues.poll();
    }
    return work;
  }

  @Override
  public void await(long timeoutNanos) {
    if (polled.length > 0 && !netty.canWatch()) {
      netty.await(Math.min(timeoutNanos, MAX_NANOS_ASLEEP_WITHOUT_EPOLL));
      return;
    }
    boolean armedBeforeLastPoll = true;
    for (SharedQueues queues : polled) {
      armedBeforeLastPoll &= queues.arm();
    }
    // Arming says nothing of what has come already, so the loop must take one more turn first.
    if (armedBeforeLastPoll) {
      netty.await(timeoutNanos);
    }
  }

  @Override
  public void wake() {
    netty.wake();
  }

  @Override
  public void close() {
    adapters.forEach(Adapter::close);
    onQueuesChanged();
    netty.close();
  }

  @Override
  public void abandon() {
    netty.abandon();
    adapters.forEach(Adapter::close);
  }

  @Override
  public void host(BooleanSupplier step) {
    netty.host(step);
  }

  private int pollSocketsIfDue() {
    long now = System.nanoTime();
    if (now - socketsPolledNanos < NANOS_BETWEEN_SOCKET_POLLS) {
      return 0;
    }
    socketsPolledNanos = now;
    if (!netty.canWatch()) {
      adapters.forEach(Adapter::readDescriptors);
    }
    return netty.poll();
  }
}
