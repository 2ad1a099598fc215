package io.ringcall.spring.internal;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationConvention;
import io.micrometer.observation.ObservationRegistry;
import io.ringcall.client.Device;
import io.ringcall.micrometer.DeviceCallContext;
import io.ringcall.micrometer.RingcallMetrics;
import io.ringcall.micrometer.RingcallObservations;
import io.ringcall.micrometer.ServerCallContext;
import io.ringcall.server.Server;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.ResolvableType;

/** Observes calls and measures the server, in whichever registries the application has. */
final class MicrometerObservers implements Observers {
  private final BeanFactory beans;
  private @Nullable RingcallMetrics serverMetrics;

  MicrometerObservers(BeanFactory beans) {
    this.beans = beans;
  }

  @Override
  public void beforeBuild(String name, Device.Builder device) {
    beans
        .getBeanProvider(ObservationRegistry.class)
        .ifUnique(
            registry ->
                device.interceptor(
                    RingcallObservations.forDevice(
                        registry, name, conventionFor(DeviceCallContext.class))));
  }

  @Override
  public void beforeBind(Server.Builder server) {
    beans
        .getBeanProvider(ObservationRegistry.class)
        .ifUnique(
            registry ->
                server.interceptor(
                    RingcallObservations.forServer(
                        registry, conventionFor(ServerCallContext.class))));
  }

  @Override
  public synchronized void afterBind(Server server) {
    // A context that is stopped and started binds a new server.
    if (serverMetrics != null) {
      serverMetrics.close();
    }
    serverMetrics = RingcallMetrics.forServer(server, "default");
    beans.getBeanProvider(MeterRegistry.class).ifUnique(serverMetrics::bindTo);
  }

  private <C extends Observation.Context> @Nullable ObservationConvention<C> conventionFor(
      Class<C> context) {
    ResolvableType type = ResolvableType.forClassWithGenerics(ObservationConvention.class, context);
    return beans.<ObservationConvention<C>>getBeanProvider(type).getIfAvailable();
  }
}
