package io.ringcall.server;

import io.ringcall.CodecRegistry;
import io.ringcall.DeviceFunction;
import io.ringcall.internal.IdTable;
import io.ringcall.internal.payload.RemoteInterface;
import io.ringcall.internal.payload.RemoteMethod;
import io.ringcall.internal.payload.Signature;
import io.ringcall.internal.wire.Welcome;
import io.ringcall.server.Handler.Kind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Mono;

/**
 * A table of functions and their handlers. Immutable, so that several servers may share one.
 *
 * <p>Handlers start on the server's event loop, in the order in which one connection's requests
 * came, and must not block there. One that completes empty, or returns null, discards its request,
 * and the caller's {@code Mono} completes empty. To fail on purpose, see {@link
 * io.ringcall.DeviceCallException#withStatus}.
 */
public final class Service {
  static final Service EMPTY = builder().build();

  private final IdTable<Handler<?, ?>> handlers;
  private final List<Welcome.Entry> listing;

  private Service(Map<Integer, Handler<?, ?>> byId) {
    handlers = new IdTable<>(byId);
    listing = byId.values().stream().map(Service::entryOf).toList();
  }

  /**
   * Serves the methods of one interface.
   *
   * @throws IllegalArgumentException naming a method that cannot travel
   */
  public static <T> Service of(Class<T> type, T implementation) {
    return builder().add(type, implementation).build();
  }

  /** Starts an empty service. */
  public static Builder builder() {
    return new Builder();
  }

  @Nullable Handler<?, ?> find(int functionId) {
    return handlers.get(functionId);
  }

  List<Welcome.Entry> listing() {
    return listing;
  }

  private static Welcome.Entry entryOf(Handler<?, ?> handler) {
    Signature signature = Signature.of(handler.function(), handler.isStream());
    return new Welcome.Entry(handler.function().id(), handler.name(), signature.toString());
  }

  /** Builds a {@link Service}. */
  public static final class Builder {
    private final List<Function<CodecRegistry, List<Handler<?, ?>>>> parts = new ArrayList<>();
    private CodecRegistry codecs = CodecRegistry.empty();

    private Builder() {}

    /** The codecs for the user's own types, in all of this service's interfaces. */
    public Builder codecs(CodecRegistry codecs) {
      this.codecs = Objects.requireNonNull(codecs, "codecs");
      return this;
    }

    /** Serves the methods of an interface, which return {@code Mono} or {@code Flux}. */
    public <T> Builder add(Class<T> type, T implementation) {
      Object target = type.cast(Objects.requireNonNull(implementation, "implementation"));
      parts.add(
          registry ->
              RemoteInterface.methods(type, registry).stream()
                  .<Handler<?, ?>>map(method -> handlerOf(method, target))
                  .toList());
      return this;
    }

    /**
     * Answers at once, on the loop. A view that the argument's codec decoded stays valid until the
     * result has been encoded.
     */
    public <A extends @Nullable Object, R extends @Nullable Object> Builder handleNow(
        DeviceFunction<A, R> function, Function<? super A, ? extends R> handler) {
      return add(Handler.now(function, Objects.requireNonNull(handler, "handler")));
    }

    /**
     * Answers when the {@code Mono} does. It is cancelled if the caller cancels or goes away, or if
     * the deadline passes. Its context holds the {@link IncomingCall}.
     */
    public <A extends @Nullable Object, R> Builder handle(
        DeviceFunction<A, R> function, Function<? super A, ? extends Mono<? extends R>> handler) {
      Objects.requireNonNull(handler, "handler");
      return add(new Handler<>(function, Kind.MONO, handler, null));
    }

    /**
     * Answers from the server's bounded pool of threads, or with {@code OVERLOADED} when that is
     * full. Work that has started is not interrupted, and keeps its place until it returns.
     */
    public <A extends @Nullable Object, R extends @Nullable Object> Builder handleBlocking(
        DeviceFunction<A, R> function, Function<? super A, ? extends R> handler) {
      Objects.requireNonNull(handler, "handler");
      return add(
          new Handler<A, R>(
              function,
              Kind.BLOCKING,
              argument -> Mono.justOrEmpty(handler.apply(argument)),
              null));
    }

    /** Answers with many results, as the caller asks for them. Needs the native dialect. */
    public <A extends @Nullable Object, R> Builder handleStream(
        DeviceFunction<A, R> function,
        Function<? super A, ? extends Publisher<? extends R>> handler) {
      Objects.requireNonNull(handler, "handler");
      return add(new Handler<>(function, Kind.STREAM, handler, null));
    }

    /**
     * Checks the functions and builds the service.
     *
     * @throws IllegalArgumentException naming a method that cannot travel, or two with one id
     */
    public Service build() {
      Map<Integer, Handler<?, ?>> byId = new LinkedHashMap<>();
      for (Function<CodecRegistry, List<Handler<?, ?>>> part : parts) {
        for (Handler<?, ?> handler : part.apply(codecs)) {
          Handler<?, ?> rival = byId.put(handler.function().id(), handler);
          if (rival != null) {
            throw new IllegalArgumentException(
                "the functions %s and %s have one id, 0x%08x; rename one, with @FunctionName or @FunctionPrefix on an interface"
                    .formatted(rival.name(), handler.name(), handler.function().id()));
          }
        }
      }
      return new Service(byId);
    }

    private Builder add(Handler<?, ?> handler) {
      parts.add(registry -> List.of(handler));
      return this;
    }

    private static Handler<?, ?> handlerOf(RemoteMethod method, Object target) {
      boolean blocking = method.isBlocking(target.getClass());
      Kind kind = method.streaming() ? Kind.STREAM : blocking ? Kind.BLOCKING : Kind.MONO;
      return new Handler<>(
          method.function(), kind, arguments -> method.invoke(target, arguments), null);
    }
  }
}
