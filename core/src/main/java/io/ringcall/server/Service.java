package io.ringcall.server;

import io.ringcall.CodecRegistry;
import io.ringcall.DeviceFunction;
import io.ringcall.internal.payload.RemoteInterface;
import io.ringcall.internal.payload.RemoteMethod;
import io.ringcall.internal.service.Handler;
import io.ringcall.internal.service.Handler.Mode;
import io.ringcall.internal.service.HandlerTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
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
  private final HandlerTable handlers;

  private Service(HandlerTable handlers) {
    this.handlers = handlers;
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

  HandlerTable handlers() {
    return handlers;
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

    /** Serves the methods of an interface. Those with a plain result run on the blocking pool. */
    public <T> Builder add(Class<T> type, T implementation) {
      return add(
          type,
          implementation,
          Objects.requireNonNull(implementation, "implementation").getClass());
    }

    /**
     * Serves the methods of an interface through a proxy or a decorator, which hides the {@code
     * Blocking} annotations of the class behind it.
     *
     * @param annotated the class whose annotations count
     */
    public <T> Builder add(Class<T> type, T proxy, Class<?> annotated) {
      Object target = type.cast(Objects.requireNonNull(proxy, "proxy"));
      Objects.requireNonNull(annotated, "annotated");
      parts.add(
          registry ->
              RemoteInterface.methods(type, registry).stream()
                  .<Handler<?, ?>>map(method -> handlerOf(method, target, annotated))
                  .toList());
      return this;
    }

    /** Serves the functions of another service too. */
    public Builder add(Service other) {
      Objects.requireNonNull(other, "other");
      parts.add(registry -> other.handlers.all());
      return this;
    }

    /**
     * Answers at once, on the loop. A view that the argument's codec decoded stays valid until the
     * result has been encoded.
     */
    public <A extends @Nullable Object, R extends @Nullable Object> Builder handleNow(
        DeviceFunction<A, R> function, Function<? super A, ? extends R> handler) {
      return add(
          Handler.now(unary(withoutItems(function)), Objects.requireNonNull(handler, "handler")));
    }

    /**
     * Answers when the {@code Mono} does. It is cancelled if the caller cancels or goes away, or if
     * the deadline passes. Its context holds the {@link IncomingCall}.
     */
    public <A extends @Nullable Object, R> Builder handle(
        DeviceFunction<A, R> function, Function<? super A, ? extends Mono<? extends R>> handler) {
      Objects.requireNonNull(handler, "handler");
      return add(
          new Handler<A, R>(
              unary(withoutItems(function)),
              Mode.REACTIVE,
              (argument, items) -> handler.apply(argument),
              null));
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
              unary(withoutItems(function)),
              Mode.BLOCKING,
              (argument, items) -> Mono.justOrEmpty(handler.apply(argument)),
              null));
    }

    /** Answers with many results, as the caller asks for them. Needs the native dialect. */
    public <A extends @Nullable Object, R> Builder handleStream(
        DeviceFunction<A, R> function,
        Function<? super A, ? extends Publisher<? extends R>> handler) {
      Objects.requireNonNull(handler, "handler");
      return add(
          new Handler<A, R>(
              withoutItems(function).asStream(),
              Mode.REACTIVE,
              (argument, items) -> handler.apply(argument),
              null));
    }

    /**
     * Answers a function that streams an argument when the {@code Mono} does, which may be before
     * the items end. They come on the loop, as they are requested, to one subscriber.
     */
    public <A extends @Nullable Object, I, R> Builder handle(
        DeviceFunction.WithItems<A, I, R> function,
        BiFunction<? super A, ? super Flux<I>, ? extends Mono<? extends R>> handler) {
      return add(unary(function.function()), Mode.REACTIVE, handler);
    }

    /**
     * Answers a function that streams an argument from the server's pool of threads, where the
     * handler may wait for the items, as with {@code toIterable}.
     */
    public <A extends @Nullable Object, I, R extends @Nullable Object> Builder handleBlocking(
        DeviceFunction.WithItems<A, I, R> function,
        BiFunction<? super A, ? super Flux<I>, ? extends R> handler) {
      Objects.requireNonNull(handler, "handler");
      return this.<A, I, R>add(
          unary(function.function()),
          Mode.BLOCKING,
          (argument, items) -> Mono.justOrEmpty(handler.apply(argument, items)));
    }

    /** Answers a two-way stream. The results need not wait for the items. */
    public <A extends @Nullable Object, I, R> Builder handleStream(
        DeviceFunction.WithItems<A, I, R> function,
        BiFunction<? super A, ? super Flux<I>, ? extends Publisher<? extends R>> handler) {
      return add(function.function().asStream(), Mode.REACTIVE, handler);
    }

    /**
     * Checks the functions and builds the service.
     *
     * @throws IllegalArgumentException naming a method that cannot travel, or two with one id
     */
    public Service build() {
      return new Service(
          new HandlerTable(parts.stream().flatMap(part -> part.apply(codecs).stream()).toList()));
    }

    private Builder add(Handler<?, ?> handler) {
      parts.add(registry -> List.of(handler));
      return this;
    }

    @SuppressWarnings("unchecked") // The items come from the function's own codec of I.
    private <A extends @Nullable Object, I, R extends @Nullable Object> Builder add(
        DeviceFunction<A, R> function,
        Mode mode,
        BiFunction<? super A, ? super Flux<I>, ? extends Publisher<? extends R>> handler) {
      Objects.requireNonNull(handler, "handler");
      return add(
          new Handler<A, R>(
              function, mode, (argument, items) -> handler.apply(argument, (Flux<I>) items), null));
    }

    private static Handler<?, ?> handlerOf(RemoteMethod method, Object target, Class<?> annotated) {
      Mode mode = method.isBlocking(annotated) ? Mode.BLOCKING : Mode.REACTIVE;
      return new Handler<>(
          method.function(),
          mode,
          (arguments, items) -> method.invoke(target, arguments, items),
          null);
    }

    private static <A extends @Nullable Object, R extends @Nullable Object>
        DeviceFunction<A, R> unary(DeviceFunction<A, R> function) {
      if (function.kind().streamsResults()) {
        throw new IllegalArgumentException(
            function + " has many results, so serve it with handleStream");
      }
      return function;
    }

    private static <A extends @Nullable Object, R extends @Nullable Object>
        DeviceFunction<A, R> withoutItems(DeviceFunction<A, R> function) {
      if (function.kind().streamsArguments()) {
        throw new IllegalArgumentException(
            function + " streams an argument, so its handler must take the items too");
      }
      return function;
    }
  }
}
