package io.ringcall.cudaq;

import io.ringcall.client.Device;
import io.ringcall.internal.cudaq.DevicePlan;
import io.ringcall.internal.cudaq.Launch;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import reactor.core.scheduler.Schedulers;

/**
 * The devices of a program that is launched as a CUDA-Q program is: its flags, such as {@code
 * --cudaq-device-call=udp udp-host=10.0.0.2 udp-port=47000}, and its environment choose each
 * device's channel. Thread-safe.
 */
public final class DeviceRuntime implements AutoCloseable {
  private final Launch launch;
  private final Iterable<SessionProvider> providers;
  private final Map<Integer, Device> devices = new ConcurrentHashMap<>();

  /** In the order of opening. It is also the lock for opening and closing. */
  private final Map<DevicePlan, OpenChannel> channels = new LinkedHashMap<>();

  private boolean closed;

  DeviceRuntime(Launch launch, Iterable<SessionProvider> providers) {
    this.launch = launch;
    this.providers = providers;
    if (launch.startsWithDeviceZero()) {
      open(0);
    }
  }

  /**
   * Reads CUDA-Q's flags, {@code key=value} tokens and environment variables, ignores every other
   * argument, and opens device 0.
   *
   * @throws IllegalArgumentException naming the flag that was refused, and its valid values
   * @throws IllegalStateException if a session inside this process fails to start
   */
  public static DeviceRuntime fromArgs(String... args) {
    return new DeviceRuntime(
        Launch.parse(List.of(args), System.getenv()), ServiceLoader.load(SessionProvider.class));
  }

  /**
   * The device with this id, which is opened on first use and closed with the runtime. Opening
   * waits for a session inside this process to start, but never for a connection: for that there is
   * {@link Device#ready}. Devices that share a connection are one object. Closing one is ignored.
   *
   * @throws IllegalArgumentException as {@link #fromArgs} does, or for a negative id
   * @throws IllegalStateException as {@link #fromArgs} does, if the channel is {@code off}, or
   *     after {@link #close}
   */
  public Device device(int id) {
    Device device = devices.get(id);
    return device != null ? device : open(id);
  }

  /**
   * Stops each channel, which fails its unfinished calls, and then its session. It waits for that,
   * unless this thread must not block.
   */
  @Override
  public void close() {
    List<OpenChannel> open;
    synchronized (channels) {
      closed = true;
      open = new ArrayList<>(channels.values());
      channels.clear();
      devices.clear();
    }
    Collections.reverse(open);
    Runnable closeAll = () -> open.forEach(OpenChannel::close);
    if (Schedulers.isInNonBlockingThread()) {
      new Thread(closeAll, "ringcall-cudaq-close").start();
    } else {
      closeAll.run();
    }
  }

  private Device open(int id) {
    synchronized (channels) {
      if (closed) {
        throw new IllegalStateException("cannot open device " + id + ": the runtime is closed");
      }
      DevicePlan plan = launch.plan(id);
      OpenChannel channel = channels.get(plan);
      if (channel == null) {
        channel = OpenChannel.open(plan, providers);
        channels.put(plan, channel);
      }
      devices.put(id, channel.view());
      return channel.view();
    }
  }
}
