package io.ringcall.spring.internal;

import io.ringcall.CodecRegistry;
import io.ringcall.client.Device;
import io.ringcall.internal.Log;
import io.ringcall.internal.payload.RemoteInterface;
import io.ringcall.internal.payload.RemoteMethod;
import io.ringcall.spring.internal.RingcallProperties.Remote;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ReflectionUtils;

/** One of {@code ringcall.devices.*}, and what is injected for it. Thread-safe. */
final class NamedDevice {
  private final Remote properties;
  private final Device device;
  private final CodecRegistry codecs;
  private final Set<String> relaxedFunctions = ConcurrentHashMap.newKeySet();
  private volatile boolean injectedWhole;

  NamedDevice(Remote properties, Device device, CodecRegistry codecs) {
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
    Map<Method, Object> retimed = new HashMap<>();
    for (RemoteMethod remote : RemoteInterface.methods(type, codecs)) {
      relaxedFunctions.add(PropertyReader.relaxed(remote.function().name()));
      Duration timeout = timeoutSpeltOtherwise(remote.function().name());
      if (timeout != null) {
        Object view = device.withTimeout(timeout).proxy(type);
        remote.declarations().forEach(method -> retimed.put(method, view));
      }
    }
    return retimed.isEmpty() ? device.proxy(type) : routed(type, retimed);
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

  private Object routed(Class<?> type, Map<Method, Object> retimed) {
    Object usual = device.proxy(type);
    InvocationHandler router =
        (proxy, method, arguments) -> {
          if (method.isDefault()) {
            return InvocationHandler.invokeDefault(proxy, method, arguments);
          }
          if (ReflectionUtils.isEqualsMethod(method)) {
            return proxy == arguments[0];
          }
          Object target = retimed.getOrDefault(method, usual);
          return AopUtils.invokeJoinpointUsingReflection(target, method, arguments);
        };
    return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, router);
  }
}
