package io.ringcall.micrometer;

import io.micrometer.observation.ObservationConvention;
import io.micrometer.observation.ObservationRegistry;
import io.ringcall.client.DeviceInterceptor;
import io.ringcall.server.ServerInterceptor;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Interceptors that make an observation of each call and stream. With a meter handler in the
 * registry they time it, by {@code function} and {@code outcome}; with a tracer's handlers they
 * carry its trace to the service. Add them before other interceptors, so that they cover those.
 * While the registry only times observations, a call that succeeds is timed without making one.
 */
public final class RingcallObservations {
  private RingcallObservations() {}

  /**
   * Observes a device's calls as {@code ringcall.client.calls}. Each one's parent is the
   * observation in its subscriber's context, or else the one on the subscribing thread.
   *
   * @param name the value of the {@code device} tag
   */
  public static DeviceInterceptor forDevice(ObservationRegistry registry, String name) {
    return forDevice(registry, name, null);
  }

  /**
   * As {@link #forDevice(ObservationRegistry, String)}, with names and tags of your own.
   *
   * @param convention null for the registry's global one, or else {@link DeviceCallConvention}
   */
  public static DeviceInterceptor forDevice(
      ObservationRegistry registry,
      String name,
      @Nullable ObservationConvention<DeviceCallContext> convention) {
    return new DeviceObserver(
        Objects.requireNonNull(registry, "registry"),
        Objects.requireNonNull(name, "name"),
        convention);
  }

  /**
   * Observes a server's calls as {@code ringcall.server.calls}, and puts each observation in its
   * handler's Reactor context.
   */
  public static ServerInterceptor forServer(ObservationRegistry registry) {
    return forServer(registry, null);
  }

  /**
   * As {@link #forServer(ObservationRegistry)}, with names and tags of your own.
   *
   * @param convention null for the registry's global one, or else {@link ServerCallConvention}
   */
  public static ServerInterceptor forServer(
      ObservationRegistry registry, @Nullable ObservationConvention<ServerCallContext> convention) {
    return new ServerObserver(Objects.requireNonNull(registry, "registry"), convention);
  }
}
