package io.ringcall.jni.internal;

import io.ringcall.jni.internal.Port.GidEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An open device with its completion channel. Owned by the thread that opened it. */
public final class RdmaDevice extends Resource {
  /** Hears the asynchronous events that matter to a connection. */
  public interface Events {
    void onPairFailed(int pairNumber, String event);

    void onQueuesFailed(CompletionQueues queues);

    void onPortChanged(int port, boolean active);

    void onDeviceFailed();
  }

  // The values of ibv_event_type and ibv_gid_type.
  private static final int CQ_ERR = 0;
  private static final int QP_FATAL = 1;
  private static final int QP_REQ_ERR = 2;
  private static final int QP_ACCESS_ERR = 3;
  private static final int DEVICE_FATAL = 8;
  private static final int PORT_ACTIVE = 9;
  private static final int PORT_ERR = 10;
  private static final int ROCE_V2 = 2;

  private static final int GID_FIELDS = 5;

  final Verbs verbs;
  final long handle;
  final Map<Long, CompletionQueues> queuesByHandle = new HashMap<>();

  private final String name;
  private final int[] attributes = new int[5];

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
      CompletionQueues queues = queuesByHandle.get(tag & ~ShimLayout.SEND_QUEUE_BIT);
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
          CompletionQueues queues = queuesByHandle.get(subject[0]);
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

  List<Port> ports() throws VerbsException {
    checkUsable();
    int[][] states = new int[attributes[0]][4];
    int tableLength = 0;
    for (int i = 0; i < states.length; i++) {
      verbs.check("ibv_query_port", name, verbs.shim.queryPort(handle, i + 1, states[i]));
      tableLength += states[i][3];
    }
    long[] table = new long[Math.max(1, tableLength) * GID_FIELDS];
    long used = verbs.check("ibv_query_gid_table", name, verbs.shim.queryGids(handle, table));
    List<Port> ports = new ArrayList<>();
    for (int i = 0; i < states.length; i++) {
      List<GidEntry> gids = new ArrayList<>();
      for (int at = 0; at < used * GID_FIELDS; at += GID_FIELDS) {
        if (table[at] == i + 1) {
          Gid gid = new Gid(table[at + 3], table[at + 4]);
          gids.add(new GidEntry((int) table[at + 1], table[at + 2] == ROCE_V2, gid));
        }
      }
      int[] state = states[i];
      String stateName = Port.STATES.get(state[0] < Port.STATES.size() ? state[0] : 0);
      ports.add(new Port(name, i + 1, stateName, state[1], state[2] == 1, List.copyOf(gids)));
    }
    return ports;
  }
}
