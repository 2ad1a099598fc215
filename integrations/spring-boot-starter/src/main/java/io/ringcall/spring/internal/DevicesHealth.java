package io.ringcall.spring.internal;

import io.ringcall.client.DeviceStats;
import io.ringcall.internal.Log;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * Down while some device has no connection. It makes no call, and is in neither probe's group.
 *
 * <p>Boot 4 moved {@code HealthIndicator} to another package, and one jar serves both lines, so
 * this implements it as a proxy.
 */
record DevicesHealth(Devices devices) implements InvocationHandler {
  /** Empty without Actuator. */
  static Optional<Class<?>> indicatorType(@Nullable ClassLoader loader) {
    return Stream.of("health.contributor", "actuate.health")
        .map(place -> "org.springframework.boot." + place + ".HealthIndicator")
        .filter(name -> ClassUtils.isPresent(name, loader))
        .findFirst()
        .map(name -> ClassUtils.resolveClassName(name, loader));
  }

  <T> T as(Class<T> indicator) {
    return indicator.cast(
        Proxy.newProxyInstance(indicator.getClassLoader(), new Class<?>[] {indicator}, this));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, @Nullable Object[] arguments)
      throws Throwable {
    if (method.isDefault()) {
      return InvocationHandler.invokeDefault(proxy, method, arguments);
    }
    return switch (method.getName()) {
      case "equals" -> proxy == arguments[0];
      case "hashCode" -> System.identityHashCode(proxy);
      case "toString" -> "the health of Ringcall's devices";
      default -> health(method.getReturnType());
    };
  }

  private Object health(Class<?> healthType) throws ReflectiveOperationException {
    Map<String, Object> byDevice = new LinkedHashMap<>();
    boolean up = true;
    for (NamedDevice named : devices.all()) {
      DeviceStats stats = named.device().stats();
      byDevice.put(named.name(), detailsOf(stats));
      up &= stats.connected();
    }
    Object builder = healthType.getMethod(up ? "up" : "down").invoke(null);
    builder.getClass().getMethod("withDetails", Map.class).invoke(builder, byDevice);
    return builder.getClass().getMethod("build").invoke(builder);
  }

  private static Map<String, Object> detailsOf(DeviceStats stats) {
    Map<String, Object> details = new LinkedHashMap<>();
    details.put("connected", stats.connected());
    details.put("transport", stats.transport());
    details.put("freeSlots", stats.freeSlots());
    details.put("waiting", stats.waiting());
    stats.connectionError().ifPresent(why -> details.put("connectionError", Log.describe(why)));
    return details;
  }
}
