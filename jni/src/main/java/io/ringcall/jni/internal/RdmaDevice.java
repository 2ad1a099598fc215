package io.ringcall.jni.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** An open device with its completion channel. Owned by the thread that opened it. */
public final class RdmaDevice extends Resource {
  /** Hears the asynchronous events that matter to a connection. */
  public interface Events {
    void onPairFailed(int pairNumber, String event);

    void onQueuesFailed(CompletionQueues queues);

    void onPortChanged(int port, boolean active);

    void onDeviceFailed();
  }

  // The values of ibv_event_type and ibv_transport_type.
  private static final int CQ_ERR = 0;
  private static final int QP_FATAL = 1;
  private static final int QP_REQ_ERR = 2;
  private static final int QP_ACCESS_ERR = 3;
  private static final int DEVICE_FATAL = 8;
  private static final int PORT_ACTIVE = 9;
  private static final int PORT_ERR = 10;
  private static final int TRANSPORT_IB = 0;
  private static final int TRANSPORT_IWARP = 1;

  // Spreads loops, each of which opens a device for itself, and processes over the vectors.
  private static final AtomicLong NEXT_VECTOR = new AtomicLong(ProcessHandle.current().pid());

  final Verbs verbs;
  final long handle;
  final List<CompletionQueues> openQueues = new ArrayList<>();

  private final String name;
  private final int[] attributes = new int[8];
  private int interruptVector = -1;

  RdmaDevice(Verbs verbs, String name, long handle) throws VerbsException {
    super(null);
    this.verbs = verbs;
    this.name = name;
    this.handle = handle;
    onClose(() -> verbs.shim.closeDevice(handle));
    try {
      verbs.check("ibv_query_device", name, verbs.shim.queryDevice(handle, attributes));
    } catch (VerbsException e) {
      close();
      throw e;
    }
  }

  public String name() {
    return name;
  }

  /** The largest capacity of {@link CompletionQueues}. */
  public int maxCompletions() {
    return attributes[1];
  }

  /** The deepest send or receive queue. */
  public int maxDepth() {
    return attributes[2];
  }

  /** Readable when {@link #takeNotifications} has work. */
  public int completionDescriptor() {
    return attributes[3];
  }

  /** Readable when {@link #takeEvents} has work. */
  public int eventDescriptor() {
    return attributes[4];
  }

  /** Empties the completion channel, so that the queues that fired know to be armed again. */
  public void takeNotifications() {
    checkUsable();
    for (long tag; (tag = verbs.shim.takeNotification(handle)) != 0; ) {
      CompletionQueues queues = queuesAt(tag & ~ShimLayout.SEND_QUEUE_BIT);
      if (queues != null) {
        queues.onNotified((tag & ShimLayout.SEND_QUEUE_BIT) != 0);
      }
    }
  }

  /** Passes on every waiting event. The listener must not close this device meanwhile. */
  public void takeEvents(Events events) {
    long[] subject = new long[1];
    while (true) {
      checkUsable();
      int type = verbs.shim.takeEvent(handle, subject);
      if (type < 0) {
        return;
      }
      switch (type) {
        case CQ_ERR -> {
          CompletionQueues queues = queuesAt(subject[0]);
          if (queues != null) {
            events.onQueuesFailed(queues);
          }
        }
        case QP_FATAL -> events.onPairFailed((int) subject[0], "a fatal error");
        case QP_REQ_ERR -> events.onPairFailed((int) subject[0], "an invalid request");
        case QP_ACCESS_ERR -> events.onPairFailed((int) subject[0], "an access violation");
        case PORT_ACTIVE, PORT_ERR -> events.onPortChanged((int) subject[0], type == PORT_ACTIVE);
        case DEVICE_FATAL -> events.onDeviceFailed();
        default -> {}
      }
    }
  }

  int portCount() {
    return attributes[0];
  }

  boolean isIwarp() {
    return attributes[5] == TRANSPORT_IWARP;
  }

  Fabric fabric(boolean ethernet) {
    if (attributes[5] == TRANSPORT_IB) {
      return ethernet ? Fabric.ROCE : Fabric.INFINIBAND;
    }
    return isIwarp() ? Fabric.IWARP : Fabric.OTHER;
  }

  int interruptVector() {
    if (interruptVector < 0) {
      interruptVector = Math.floorMod(NEXT_VECTOR.getAndIncrement(), Math.max(1, attributes[6]));
    }
    return interruptVector;
  }

  /** How many READs a queue pair can have in flight, in each direction. */
  int maxReads() {
    return attributes[7];
  }

  // Each wake-up comes here, and a map would box the handle.
  private @Nullable CompletionQueues queuesAt(long queuesHandle) {
    for (int i = 0; i < openQueues.size(); i++) {
      if (openQueues.get(i).handle == queuesHandle) {
        return openQueues.get(i);
      }
    }
    return null;
  }
}
