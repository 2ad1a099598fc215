package io.ringcall.jni.internal;

import io.ringcall.jni.internal.QueuePair.PairShape;
import io.ringcall.jni.internal.VerbsException.Problem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The way in to RDMA. Any thread may use it, and its methods may block. */
public final class Verbs {
  private static final int MAX_DEVICES = 256;
  private static final int MAX_ERROR_NUMBER = 4095;
  private static final int EPERM = 1;
  private static final int ENOMEM = 12;
  private static final ShimLoader LOADER = new ShimLoader();

  private static @Nullable Verbs system;

  final Shim shim;

  private final Map<String, Boolean> hasUnreliablePairs = new ConcurrentHashMap<>();
  private @Nullable ConnectionManager connectionManager;

  public Verbs(Shim shim) {
    this.shim = shim;
  }

  /** The machine's own, loaded on first use. After a failure the next use tries again. */
  public static Verbs system() throws VerbsException {
    synchronized (LOADER) {
      if (system == null) {
        system = new Verbs(LOADER.load());
      }
      return system;
    }
  }

  /** In bytes; {@link Long#MAX_VALUE} if there is none. */
  public long lockedMemoryLimit() {
    return shim.lockedMemoryLimit();
  }

  /** The ports, as they are now, of every device that can be opened. Never empty. */
  public List<Port> ports() throws VerbsException {
    return ports(null);
  }

  /** As {@link #ports()}, but if there is a device of this name, it opens no other. */
  public List<Port> ports(@Nullable String wanted) throws VerbsException {
    String[] names = new String[MAX_DEVICES];
    int count = shim.listDevices(names);
    List<Port> ports = new ArrayList<>();
    List<String> failures = new ArrayList<>();
    if (count < 0) {
      failures.add("ibv_get_device_list: " + shim.errorText(-count));
    }
    List<String> all = Arrays.asList(names).subList(0, Math.max(0, count));
    PortReader reader = new PortReader(this);
    for (String name : wanted != null && all.contains(wanted) ? List.of(wanted) : all) {
      try (RdmaDevice device = open(name)) {
        ports.addAll(reader.read(device));
      } catch (VerbsException e) {
        failures.add(String.valueOf(e.getMessage()));
      }
    }
    if (ports.isEmpty()) {
      throw new VerbsException(
          Problem.NO_DEVICE,
          "there is no RDMA device%s; check `rdma link`, the provider (Debian: ibverbs-providers) and access to /dev/infiniband"
              .formatted(failures.isEmpty() ? "" : " (" + String.join("; ", failures) + ")"));
    }
    return ports;
  }

  /** Opens a device for the current thread. */
  public RdmaDevice open(String name) throws VerbsException {
    return new RdmaDevice(this, name, check("ibv_open_device", name, shim.openDevice(name)));
  }

  /** Checks that the port's device has unreliable queue pairs, by making one the first time. */
  public void requireUnreliablePairs(Port port) throws VerbsException {
    Boolean known = hasUnreliablePairs.get(port.device());
    if (known == null) {
      known = tryUnreliablePair(port);
      hasUnreliablePairs.put(port.device(), known);
    }
    if (!known) {
      throw new VerbsException(
          Problem.UNSUPPORTED,
          "%s has no unreliable (UC) queue pairs, which cpu-roce:// needs; use roce://, or a card that has them, such as a ConnectX"
              .formatted(port.device()));
    }
  }

  /** Loads librdmacm on first use, and checks that the kernel's side of it can be reached. */
  public synchronized ConnectionManager connectionManager() throws VerbsException {
    if (connectionManager == null) {
      ConnectionManager loaded = shim.openConnectionManager();
      long channel = loaded.createChannel();
      if (failed(channel)) {
        throw new VerbsException(
            Problem.NO_DEVICE,
            "iWARP needs /dev/infiniband/rdma_cm, which cannot be opened (%s); run `modprobe rdma_ucm`, and give the process access to it"
                .formatted(shim.errorText((int) -channel)));
      }
      loaded.destroyChannel(channel);
      connectionManager = loaded;
    }
    return connectionManager;
  }

  // Providers refuse the type with various errors, so it is to blame if a reliable pair can be
  // made.
  private boolean tryUnreliablePair(Port port) throws VerbsException {
    try (RdmaDevice device = open(port.device())) {
      CompletionQueues queues = new CompletionQueues(device, 1);
      try {
        new QueuePair(queues, port.number(), 0, new PairShape(false, true, 1, 1, 1, 1, 0)).close();
        return true;
      } catch (VerbsException e) {
        if (e.problem() == Problem.LOCKED_MEMORY) {
          throw e;
        }
        new QueuePair(queues, port.number(), 0, new PairShape(true, true, 1, 1, 1, 1, 0)).close();
        return false;
      }
    }
  }

  static boolean failed(long result) {
    return result < 0 && result >= -MAX_ERROR_NUMBER;
  }

  long check(String call, String device, long result) throws VerbsException {
    if (failed(result)) {
      throw new VerbsException(Problem.CALL_FAILED, describe(call, device, result));
    }
    return result;
  }

  /** Checks a call that locks about {@code bytes} of memory. */
  long checkLocking(String call, String device, long bytes, long result) throws VerbsException {
    if (result != -ENOMEM && result != -EPERM) {
      return check(call, device, result);
    }
    long limit = lockedMemoryLimit();
    String advice =
        limit == Long.MAX_VALUE
            ? "memlock is unlimited, so the device or the machine is short of memory"
            : "the memlock limit is %d bytes for the whole process; raise it with `ulimit -l`, systemd's LimitMEMLOCK or Docker's --ulimit memlock, or grant IPC_LOCK"
                .formatted(limit);
    throw new VerbsException(
        Problem.LOCKED_MEMORY,
        "%s: it needs about %d more bytes of locked memory, and %s"
            .formatted(describe(call, device, result), bytes, advice));
  }

  private String describe(String call, String device, long result) {
    return "%s on %s failed with error %d (%s)"
        .formatted(call, device, -result, shim.errorText((int) -result));
  }
}
