package io.ringcall.grpc;

import io.grpc.Attributes;
import io.grpc.Context;
import io.grpc.HandlerRegistry;
import io.grpc.InternalServer;
import io.grpc.Server;
import io.grpc.ServerMethodDefinition;
import io.ringcall.DeviceCallException;
import io.ringcall.server.IncomingCall;
import io.ringcall.server.Service;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.ContextView;

/** A server's gRPC methods as the handlers of a Ringcall service. Thread-safe. */
final class GrpcHandlers {
  final ServerSettings settings;
  final CallerAttributes callers;

  /** The parent of every call's context. */
  final Context root;

  private final Map<String, ServedMethod<?, ?>> methods = new LinkedHashMap<>();

  GrpcHandlers(ServerSettings settings, Server server) {
    this.settings = settings;
    this.callers = new CallerAttributes(settings.filters());
    // The reflection service finds the server under this key, and has no other way.
    this.root = Context.ROOT.withValue(InternalServer.SERVER_CONTEXT_KEY, server);
    settings.services().stream()
        .flatMap(service -> service.getMethods().stream())
        .map(method -> ServedMethod.of(method, settings))
        .forEach(method -> methods.put(method.shape().name(), method));
  }

  /** Serves each method as its own function. */
  void addMethodsTo(Service.Builder service) {
    methods.values().forEach(method -> add(method, service));
  }

  /** Serves the function that takes a method's name. */
  void addByNameTo(Service.Builder service) {
    service.handleStream(
        MethodFunction.byName(settings.maxInboundMessage()),
        (argument, items) -> Flux.deferContextual(context -> callByName(argument, items, context)));
  }

  private void add(ServedMethod<?, ?> method, Service.Builder service) {
    MethodFunction<?, ?> shape = method.shape();
    if (shape.hasOneRequest() && shape.hasOneResponse()) {
      service.handle(shape.withArgument(), request -> Answer.one(opener(method, request, null)));
    } else if (shape.hasOneRequest()) {
      service.handleStream(
          shape.withArgument(), request -> Answer.many(opener(method, request, null)));
    } else if (shape.hasOneResponse()) {
      service.handle(shape.withItems(), (none, items) -> Answer.one(opener(method, null, items)));
    } else {
      service.handleStream(
          shape.withItems(), (none, items) -> Answer.many(opener(method, null, items)));
    }
  }

  private Function<ContextView, GrpcServerCall<?, ?>> opener(
      ServedMethod<?, ?> method, @Nullable Parcel request, @Nullable Flux<Parcel> items) {
    return context -> {
      IncomingCall incoming = IncomingCall.from(context);
      Attributes attributes = callers.of(incoming.caller());
      return new GrpcServerCall<>(
          this, method, incoming, attributes, incoming.metadata(), request, items);
    };
  }

  private Flux<Parcel> callByName(byte[] argument, Flux<Parcel> items, ContextView context) {
    MetadataEntries.checkInbound(argument.length, settings.maxInboundMetadata());
    Map<String, String> headers;
    try {
      headers = MetadataEntries.fromBytes(argument);
    } catch (IllegalArgumentException e) {
      throw DeviceCallException.badArguments(String.valueOf(e.getMessage()));
    }
    IncomingCall incoming = IncomingCall.from(context);
    Attributes attributes = callers.of(incoming.caller());
    // A fallback registry may block.
    return Mono.<ServedMethod<?, ?>>fromSupplier(() -> find(headers))
        .subscribeOn(Schedulers.fromExecutor(settings.executor()))
        .flatMapMany(
            method ->
                Answer.many(
                    unused ->
                        new GrpcServerCall<>(
                            this, method, incoming, attributes, headers, null, items)));
  }

  private ServedMethod<?, ?> find(Map<String, String> headers) {
    String name = headers.getOrDefault(MetadataEntries.METHOD, "");
    ServedMethod<?, ?> listed = methods.get(name);
    if (listed != null) {
      return listed;
    }
    HandlerRegistry fallback = settings.fallback();
    ServerMethodDefinition<?, ?> found =
        fallback == null
            ? null
            : fallback.lookupMethod(name, headers.get(MetadataEntries.AUTHORITY));
    return found == null ? ServedMethod.missing(name) : ServedMethod.of(found, settings);
  }
}
