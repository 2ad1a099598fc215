package io.ringcall.spring.internal;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import io.ringcall.client.Device;
import io.ringcall.micrometer.RingcallMetrics;
import io.ringcall.micrometer.RingcallObservations;
import io.ringcall.server.Server;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;

/** Observes calls and measures the server, in whichever registries the application has. */
final class MicrometerObservers implements Observers {
  private final ObjectProvider<ObservationRegistry> observations;
  private final ObjectProvider<MeterRegistry> meters;
  private @Nullable RingcallMetrics serverMetrics;

  MicrometerObservers(
      ObjectProvider<ObservationRegistry> observations, ObjectProvider<MeterRegistry> meters) {
    this.observations = observations;
    this.meters = meters;
  }

  @Override
  public void beforeBuild(String name, Device.Builder device) {
    observations.ifUnique(
        registry -> device.interceptor(RingcallObservations.forDevice(registry, name)));
  }

  @Override
  public void beforeBind(Server.Builder server) {
    observations.ifUnique(registry -> server.interceptor(RingcallObservations.forServer(registry)));
  }

  @Override
  public synchronized void afterBind(Server server) {
    // A context that is stopped and started binds a new server.
    if (serverMetrics != null) {
      serverMetrics.close();
    }
    serverMetrics = RingcallMetrics.forServer(server, "default");
    meters.ifUnique(serverMetrics::bindTo);
  }
}
