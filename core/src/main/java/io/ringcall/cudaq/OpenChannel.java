package io.ringcall.cudaq;

import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.cudaq.Channel;
import io.ringcall.internal.cudaq.DevicePlan;
import io.ringcall.internal.cudaq.FlagRing;
import io.ringcall.internal.cudaq.GpuTransport;
import io.ringcall.internal.transport.Transports;
import io.ringcall.internal.wire.PlainFrame;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A device, and whatever serves it inside this process.
 *
 * @param view what users get, which cannot close the device
 * @param stops what to stop after the device, the session last
 */
record OpenChannel(Device device, Device view, Deque<Runnable> stops) {
  private static final AtomicLong SERIALS = new AtomicLong();

  static OpenChannel open(DevicePlan plan, Iterable<SessionProvider> providers) {
    Channel channel = plan.choice().channel();
    int id = plan.deviceId();
    if (!channel.isInProcess()) {
      return of(plan, connect(plan), new ArrayDeque<>());
    }
    Deque<Runnable> stops = new ArrayDeque<>();
    if (channel != Channel.HOST_DISPATCH) {
      Optional<GpuSession> gpu = ask(providers, provider -> provider.gpuSession(id));
      if (gpu.isPresent()) {
        return startOrUndo(plan, stops, () -> startGpu(plan, gpu.get(), stops));
      }
    }
    if (channel != Channel.GPU_DISPATCH) {
      Optional<HostSession> host = ask(providers, provider -> provider.hostSession(id));
      if (host.isPresent()) {
        return startOrUndo(plan, stops, () -> startHost(plan, host.get(), stops));
      }
    }
    throw plan.choice().refusal(whyDeclined(channel, id, providers));
  }

  void close() {
    device.close();
    stopAll(stops);
  }

  private static OpenChannel of(DevicePlan plan, Device device, Deque<Runnable> stops) {
    // An address's own timeout overrides the flag's.
    String address = plan.address().isEmpty() ? "local://in-process" : plan.address();
    Settings settings = Settings.forDevice(Transports.locate(address), plan.builder().build());
    return new OpenChannel(device, device.withTimeout(settings.get(Option.TIMEOUT)), stops);
  }

  private static Device connect(DevicePlan plan) {
    try {
      return Device.at(plan.address(), plan.builder().build());
    } catch (IllegalArgumentException e) {
      throw plan.choice().refusal(Log.describe(e));
    }
  }

  private static Device startHost(DevicePlan plan, HostSession session, Deque<Runnable> stops) {
    stops.push(session::stop);
    String name = newName(plan);
    // With no large messages, what exceeds a slot is refused, as in CUDA-Q.
    Options.Builder options = plan.builder().maxMessage(plan.slotSize() - PlainFrame.HEADER_LENGTH);
    Options callers = options.build();
    Service service = session.service();
    List<? extends Worker> workers = session.workers();
    if (!workers.isEmpty()) {
      WorkerPool pool = WorkerPool.start(workers, callers);
      stops.push(pool::close);
      service = Service.builder().add(service).add(pool.service()).build();
    }
    // Not block(), which refuses a loop's thread. This waits only for the new loop.
    Server server =
        Server.builder("local://" + name)
            .options(options.loop(name).build())
            .bind(service)
            .toFuture()
            .join();
    stops.push(server::close);
    session.start();
    return Device.at(server.address(), callers);
  }

  private static Device startGpu(DevicePlan plan, GpuSession session, Deque<Runnable> stops) {
    String name = newName(plan);
    NativeHold hold = new NativeHold();
    stops.push(
        () -> {
          session.stop();
          hold.end();
        });
    SlotRing ring = new SlotRing(plan.slots(), plan.slotSize());
    hold.begin(ring);
    FlagRing flags = new FlagRing(ring.layout, ring.memory(), session.functions());
    flags.setBaseAddress(session.start(ring));
    stops.push(() -> GpuTransport.withdraw(name));
    return Device.at(GpuTransport.offer(name, flags), plan.builder().loop(name).build());
  }

  private static OpenChannel startOrUndo(
      DevicePlan plan, Deque<Runnable> stops, Supplier<Device> start) {
    try {
      return of(plan, start.get(), stops);
    } catch (Throwable e) {
      stopAll(stops);
      throw new IllegalStateException(
          "%s: the session of device %d failed to start: %s"
              .formatted(plan.choice(), plan.deviceId(), Log.describe(e)),
          e);
    }
  }

  private static void stopAll(Deque<Runnable> stops) {
    while (!stops.isEmpty()) {
      try {
        stops.pop().run();
      } catch (Throwable e) {
        Log.error("a device's session failed to stop", e);
      }
    }
  }

  private static <S> Optional<S> ask(
      Iterable<SessionProvider> providers, Function<SessionProvider, Optional<S>> question) {
    for (SessionProvider provider : providers) {
      Optional<S> session = question.apply(provider);
      if (session.isPresent()) {
        return session;
      }
    }
    return Optional.empty();
  }

  private static String whyDeclined(Channel channel, int id, Iterable<SessionProvider> providers) {
    Deque<String> names = new ArrayDeque<>();
    providers.forEach(provider -> names.add(provider.getClass().getName()));
    String mode =
        switch (channel) {
          case HOST_DISPATCH -> "host mode";
          case GPU_DISPATCH -> "GPU mode";
          default -> "both GPU and host mode";
        };
    String why =
        names.isEmpty()
            ? "it needs a service in this process, and ServiceLoader found no "
                + SessionProvider.class.getName()
            : "%s declined %s for device %d".formatted(String.join(" and ", names), mode, id);
    return why + "; " + Channel.choices();
  }

  private static String newName(DevicePlan plan) {
    return "cudaq-device" + plan.deviceId() + "." + SERIALS.incrementAndGet();
  }
}
