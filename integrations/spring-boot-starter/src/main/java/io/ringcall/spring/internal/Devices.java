package io.ringcall.spring.internal;

import io.ringcall.CodecRegistry;
import io.ringcall.client.Device;
import io.ringcall.client.DeviceInterceptor;
import io.ringcall.internal.caller.DeviceAccess;
import io.ringcall.spring.DeviceCustomizer;
import io.ringcall.spring.internal.RingcallProperties.Remote;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import reactor.core.publisher.Mono;

/**
 * The application's devices. They close when this bean is destroyed, which is after the servers
 * have drained and the beans that were given one have been destroyed.
 */
final class Devices implements SmartInitializingSingleton, DisposableBean {
  private final Map<String, NamedDevice> byRelaxedName = new LinkedHashMap<>();

  Devices(List<Remote> remotes, Wiring wiring, Observers observers) {
    CodecRegistry codecs = wiring.codecs();
    wiring.warnOfUnknownDevices(remotes);
    try {
      for (Remote remote : remotes) {
        Device device = build(remote, codecs, wiring, observers);
        byRelaxedName.put(
            PropertyReader.relaxed(remote.name()), new NamedDevice(remote, device, codecs, wiring));
      }
    } catch (RuntimeException e) {
      all().forEach(named -> named.device().close());
      throw e;
    }
  }

  Collection<NamedDevice> all() {
    return byRelaxedName.values();
  }

  NamedDevice named(String name) {
    NamedDevice found = byRelaxedName.get(PropertyReader.relaxed(name));
    if (found == null) {
      throw new IllegalStateException(
          "@RingcallClient(\"%s\") needs the property %s.%s.address; the devices are %s"
              .formatted(
                  name,
                  RingcallProperties.DEVICES,
                  name,
                  all().stream().map(NamedDevice::name).toList()));
    }
    return found;
  }

  @Override
  public void afterSingletonsInstantiated() {
    all().forEach(NamedDevice::warnOfIdleTimeouts);
  }

  @Override
  public void destroy() {
    all().forEach(NamedDevice::closeChannel);
    Mono.when(all().stream().map(named -> named.device().closeGracefully()).toList()).block();
  }

  private static Device build(
      Remote remote, CodecRegistry codecs, Wiring wiring, Observers observers) {
    String address = remote.end().address();
    Device.Builder builder =
        Device.builder(address)
            .name(remote.name())
            .options(wiring.optionsOf(remote.end()))
            .codecs(codecs);
    if (wiring.beans().containsBean(RingcallAutoConfiguration.GUESTS_BEAN)) {
      DeviceAccess.allowGuests(builder);
    }
    observers.beforeBuild(remote.name(), builder);
    if (remote.relayToken()) {
      builder.interceptor(new TokenRelay(wiring.inOrder(TokenSource.class)));
    }
    wiring.inOrderFor(remote, DeviceInterceptor.class).forEach(builder::interceptor);
    remote.timeouts().forEach(builder::timeout);
    if (remote.replicasBean() != null) {
      builder.replicas(wiring.feed(remote.replicasBean()));
    }
    wiring
        .inOrderFor(remote, DeviceCustomizer.class)
        .forEach(customizer -> customizer.customize(remote.name(), builder));
    return PropertyReader.parse(remote.end().prefix() + ".address", address, at -> builder.build());
  }
}
