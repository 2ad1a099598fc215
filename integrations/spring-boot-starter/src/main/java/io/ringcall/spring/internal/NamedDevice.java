package io.ringcall.spring.internal;

import io.ringcall.CodecRegistry;
import io.ringcall.client.Device;
import io.ringcall.internal.Log;
import io.ringcall.internal.payload.RemoteInterface;
import io.ringcall.internal.payload.RemoteMethod;
import io.ringcall.spring.internal.RingcallProperties.Remote;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One of {@code ringcall.devices.*}, and what is injected for it. Thread-safe. */
final class NamedDevice {
  private final Remote properties;
  private final Device device;
  private final CodecRegistry codecs;
  private final Set<String> relaxedFunctions = ConcurrentHashMap.newKeySet();
  private final GrpcBeans.@Nullable LazyChannel channel;
  private volatile boolean injectedWhole;

  NamedDevice(Remote properties, Device device, CodecRegistry codecs, Wiring wiring) {
    this.channel = GrpcBeans.PRESENT ? new GrpcBeans.LazyChannel(properties, wiring) : null;
    this.properties = properties;
    this.device = device;
    this.codecs = codecs;
  }

  String name() {
    return properties.name();
  }

  Device device() {
    return device;
  }

  Object as(Class<?> type) {
    if (type == Device.class) {
      injectedWhole = true;
      return device;
    }
    if (channel != null && channel.is(type)) {
      return channel.get();
    }
    Device retimed = device;
    for (RemoteMethod remote : RemoteInterface.methods(type, codecs)) {
      String function = remote.function().name();
      relaxedFunctions.add(PropertyReader.relaxed(function));
      Duration timeout = timeoutSpeltOtherwise(function);
      if (timeout != null) {
        retimed = retimed.withTimeout(function, timeout);
      }
    }
    return retimed.proxy(type);
  }

  void closeChannel() {
    if (channel != null) {
      channel.close();
    }
  }

  /** Only a warning, as a lazy bean may yet bring the function. */
  void warnOfIdleTimeouts() {
    if (injectedWhole || relaxedFunctions.isEmpty()) {
      return;
    }
    for (String function : properties.timeouts().keySet()) {
      if (!relaxedFunctions.contains(PropertyReader.relaxed(function))) {
        Log.warn(
            "%s.timeouts.%s names no function of the interfaces injected for that device"
                .formatted(properties.end().prefix(), function));
      }
    }
  }

  // The device matches names exactly, and an environment variable cannot spell addThem.
  private @Nullable Duration timeoutSpeltOtherwise(String function) {
    if (properties.timeouts().containsKey(function)) {
      return null;
    }
    String relaxed = PropertyReader.relaxed(function);
    return properties.timeouts().entrySet().stream()
        .filter(timeout -> PropertyReader.relaxed(timeout.getKey()).equals(relaxed))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(null);
  }
}
