package io.ringcall.micrometer;

import io.micrometer.observation.ObservationRegistry;
import io.ringcall.client.DeviceInterceptor;
import io.ringcall.server.ServerInterceptor;
import java.util.Objects;

/**
 * Interceptors that make an observation of each call and stream. With a meter handler in the
 * registry they time it, by {@code function} and {@code outcome}; with a tracer's handlers they
 * carry its trace to the service. Add them before other interceptors, so that they cover those.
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
    return new DeviceObserver(
        Objects.requireNonNull(registry, "registry"), Objects.requireNonNull(name, "name"));
  }

  /**
   * Observes a server's calls as {@code ringcall.server.calls}, and puts each observation in its
   * handler's Reactor context.
   */
  public static ServerInterceptor forServer(ObservationRegistry registry) {
    return new ServerObserver(Objects.requireNonNull(registry, "registry"));
  }
}
