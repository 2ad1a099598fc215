package io.ringcall.client;

import io.ringcall.CodecRegistry;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.internal.payload.RemoteInterface;
import io.ringcall.internal.payload.RemoteMethod;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Mono;

/** Makes interface proxies. A device and its views bind each interface once. Thread-safe. */
final class Proxies {
  private final CodecRegistry codecs;
  private final Map<Class<?>, Map<Method, Binding>> bound = new ConcurrentHashMap<>();

  Proxies(CodecRegistry codecs) {
    this.codecs = codecs;
  }

  <T> T create(Class<T> type, Device device) {
    RemoteCalls handler = new RemoteCalls(type, device, bound.computeIfAbsent(type, this::bind));
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private Map<Method, Binding> bind(Class<?> type) {
    Map<Method, Binding> methods = new HashMap<>();
    for (RemoteMethod remote : RemoteInterface.methods(type, codecs)) {
      Binding binding = new Binding(remote, KeyParameter.of(remote));
      remote.declarations().forEach(method -> methods.put(method, binding));
    }
    return methods;
  }

  // The JDK's way needs an interface that this package can see, and a private look-up an open one.
  private static @Nullable Object invokeDefault(
      Object proxy, Method method, @Nullable Object[] arguments) throws Throwable {
    Class<?> owner = method.getDeclaringClass();
    if (method.canAccess(proxy)) {
      return InvocationHandler.invokeDefault(proxy, method, arguments);
    }
    Proxies.class.getModule().addReads(owner.getModule());
    return MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
        .unreflectSpecial(method, owner)
        .asFixedArity()
        .bindTo(proxy)
        .invokeWithArguments(arguments);
  }

  private record Binding(RemoteMethod remote, @Nullable KeyParameter key) {}

  private record RemoteCalls(Class<?> type, Device device, Map<Method, Binding> methods)
      implements InvocationHandler {
    @Override
    public @Nullable Object invoke(Object proxy, Method method, @Nullable Object[] arguments)
        throws Throwable {
      Binding binding = methods.get(method);
      if (binding != null) {
        RemoteMethod remote = binding.remote;
        Device via = binding.key == null ? device : binding.key.route(device, arguments);
        return remote.returnFrom(call(via, remote, arguments), arguments);
      }
      if (method.isDefault()) {
        return invokeDefault(proxy, method, arguments);
      }
      return switch (method.getName()) {
        case "equals" -> proxy == arguments[0];
        case "hashCode" -> System.identityHashCode(proxy);
        default -> type.getSimpleName() + " on " + device;
      };
    }

    private static Publisher<Object> call(
        Device device, RemoteMethod remote, @Nullable Object[] arguments) {
      DeviceFunction.WithItems<@Nullable Object[], Object, @Nullable Object> withItems =
          remote.withItems();
      if (withItems == null) {
        return remote.streaming()
            ? device.stream(remote.function(), arguments)
            : device.call(remote.function(), arguments);
      }
      // As any null that cannot travel, it fails the call rather than throwing here.
      Publisher<?> items = remote.itemsIn(arguments);
      if (items == null) {
        String problem =
            "%s on %s: its streamed argument is null; pass Flux.empty()"
                .formatted(remote.function(), device);
        Mono<Object> refusal =
            Mono.error(() -> DeviceCallException.of(Reason.BAD_ARGUMENTS, false, problem));
        return remote.streaming() ? refusal.flux() : refusal;
      }
      return remote.streaming()
          ? device.stream(withItems, arguments, items)
          : device.call(withItems, arguments, items);
    }
  }
}
