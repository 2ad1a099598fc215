package io.ringcall.jni.internal;

import io.ringcall.jni.internal.VerbsException.Problem;
import java.util.ArrayList;
import java.util.List;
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
    String[] names = new String[MAX_DEVICES];
    int count = shim.listDevices(names);
    List<Port> ports = new ArrayList<>();
    List<String> failures = new ArrayList<>();
    if (count < 0) {
      failures.add("ibv_get_device_list: " + shim.errorText(-count));
    }
    for (int i = 0; i < count; i++) {
      try (RdmaDevice device = open(names[i])) {
        ports.addAll(device.ports());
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
