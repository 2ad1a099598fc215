package io.ringcall.client;

import io.ringcall.RoutingKey;
import io.ringcall.internal.payload.RemoteMethod;
import java.lang.invoke.MethodType;
import java.lang.reflect.Parameter;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The parameter of a method that is its {@link RoutingKey}. */
record KeyParameter(int index) {
  /** With primitives and enums, the types whose text is the same in every JVM. */
  private static final Set<Class<?>> KEY_TYPES = Set.of(String.class, UUID.class, byte[].class);

  /** Null if the method has none. */
  static @Nullable KeyParameter of(RemoteMethod remote) {
    KeyParameter found = null;
    Parameter[] parameters = remote.method().getParameters();
    for (int i = 0; i < parameters.length; i++) {
      if (parameters[i].isAnnotationPresent(RoutingKey.class)) {
        if (found != null || !canBeKey(parameters[i].getType())) {
          throw new IllegalArgumentException(
              remote
                  + ": @RoutingKey must be on one parameter that is a string, a primitive, an enum,"
                  + " a UUID or a byte[]; for any other key use Device.withKey");
        }
        found = new KeyParameter(i);
      }
    }
    return found;
  }

  /** The view of a device that sends these arguments to their replica. Null is no key. */
  Device route(Device device, @Nullable Object[] arguments) {
    Object key = arguments[index];
    if (key instanceof byte[] bytes) {
      return device.withKey(new String(bytes, StandardCharsets.ISO_8859_1));
    }
    if (key instanceof Enum<?> constant) {
      return device.withKey(constant.name());
    }
    return key == null ? device : device.withKey(key.toString());
  }

  private static boolean canBeKey(Class<?> type) {
    return KEY_TYPES.contains(type)
        || type.isEnum()
        || MethodType.methodType(type).unwrap().returnType().isPrimitive();
  }
}
