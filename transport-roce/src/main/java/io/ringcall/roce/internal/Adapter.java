package io.ringcall.roce.internal;

import io.ringcall.internal.Log;
import io.ringcall.jni.internal.CompletionQueues;
import io.ringcall.jni.internal.QueuePair.PairShape;
import io.ringcall.jni.internal.RdmaDevice;
import io.ringcall.jni.internal.Verbs;
import io.ringcall.jni.internal.VerbsException;
import io.ringcall.jni.internal.VerbsException.Problem;
import io.ringcall.tcp.internal.NettyDriver;
import io.ringcall.tcp.internal.Watch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One RDMA device as one loop has it open, with the completion queues that its links share. */
final class Adapter implements RdmaDevice.Events {
  // Completion queues take locked memory, so the first are small. Each is polled, so later ones
  // grow, to keep them few.
  private static final int FIRST_CAPACITY = 2047;
  private static final int LARGEST_CAPACITY = 262_143;
  private static final int GROWTH = 4;

  private final RoceDriver driver;
  private final Verbs verbs;
  private final RdmaDevice device;
  private final List<SharedQueues> queues = new ArrayList<>();
  private final List<Watch> watches = new ArrayList<>();

  private boolean failed;
  private boolean closed;

  Adapter(RoceDriver driver, LocalEnd end) throws VerbsException {
    this.driver = driver;
    this.verbs = end.verbs();
    this.device = verbs.open(end.port().device());
    NettyDriver netty = driver.netty();
    try {
      if (netty.canWatch()) {
        watches.add(netty.watch(device.completionDescriptor(), device::takeNotifications));
        watches.add(netty.watch(device.eventDescriptor(), () -> device.takeEvents(this)));
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  boolean serves(LocalEnd end) {
    return !failed && verbs.equals(end.verbs()) && device.name().equals(end.port().device());
  }

  Stream<SharedQueues> queues() {
    return queues.stream();
  }

  /** Finds or makes queues with room for every completion that such a pair can have. */
  SharedQueues queuesFor(PairShape shape) throws VerbsException {
    int depth = SharedQueues.depthOf(shape);
    int capacity = FIRST_CAPACITY;
    for (SharedQueues each : queues) {
      if (each.hasRoomFor(depth)) {
        return each;
      }
      capacity = Math.min((capacity + 1) * GROWTH - 1, LARGEST_CAPACITY);
    }
    int limit = Math.min(device.maxDepth(), device.maxCompletions());
    if (depth > limit) {
      throw new VerbsException(
          Problem.CALL_FAILED,
          "a queue of %d entries is needed, and %s allows %d; lower option slots"
              .formatted(depth, device.name(), limit));
    }
    try {
      return addQueues(Math.max(capacity, depth));
    } catch (VerbsException e) {
      if (e.problem() != Problem.LOCKED_MEMORY || capacity <= Math.max(FIRST_CAPACITY, depth)) {
        throw e;
      }
      return addQueues(Math.max(FIRST_CAPACITY, depth));
    }
  }

  private SharedQueues addQueues(int wanted) throws VerbsException {
    int capacity = Math.min(wanted, device.maxCompletions());
    SharedQueues made = new SharedQueues(new CompletionQueues(device, capacity), capacity);
    queues.add(made);
    driver.onQueuesChanged();
    return made;
  }

  /** Frees what no link uses, this device included. Never called from inside a poll. */
  void trim() {
    for (SharedQueues each : List.copyOf(queues)) {
      if (each.isEmpty()) {
        each.completions().close();
        queues.remove(each);
      }
    }
    if (queues.isEmpty()) {
      close();
    }
    driver.onQueuesChanged();
  }

  /** Reads the device's completion and event descriptors now, without waiting for epoll. */
  void readDescriptors() {
    device.takeNotifications();
    device.takeEvents(this);
  }

  boolean isClosed() {
    return closed;
  }

  void close() {
    closed = true;
    watches.forEach(Watch::cancel);
    watches.clear();
    queues.clear();
    device.close();
  }

  @Override
  public void onPairFailed(int pairNumber, String event) {
    links()
        .filter(link -> link.pair.number() == pairNumber)
        .forEach(link -> link.fail(new IOException(device.name() + " reports " + event)));
  }

  @Override
  public void onQueuesFailed(CompletionQueues broken) {
    queues()
        .filter(each -> each.completions().equals(broken))
        .forEach(each -> each.fail(new IOException(device.name() + " lost a completion queue")));
  }

  @Override
  public void onPortChanged(int port, boolean active) {
    String text = "%s port %d is %s".formatted(device.name(), port, active ? "up" : "down");
    if (active) {
      Log.info(text);
    } else {
      Log.warn(text);
      links().forEach(link -> link.onPortDown(port, text));
    }
  }

  @Override
  public void onDeviceFailed() {
    failed = true;
    queues.forEach(each -> each.fail(new IOException(device.name() + " has failed")));
  }

  private Stream<QueueLink> links() {
    return queues().flatMap(SharedQueues::links);
  }
}
