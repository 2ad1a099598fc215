package io.ringcall.grpc;

import io.grpc.HandlerRegistry;
import io.grpc.ServerServiceDefinition;
import io.ringcall.DeviceCallException;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** gRPC's server over Ringcall's. The lock guards starting and stopping. */
final class GrpcServer extends io.grpc.Server {
  private final Server.Builder binder;
  private final List<Service> natives;
  private final GrpcHandlers handlers;
  private final CountDownLatch terminated = new CountDownLatch(1);

  private @Nullable Server bound;
  private volatile boolean shutdown;

  GrpcServer(Server.Builder binder, ServerSettings settings, List<Service> natives) {
    this.binder = binder;
    this.natives = natives;
    this.handlers = new GrpcHandlers(settings, this);
  }

  /** Its methods, each under its own name alone. */
  Service.Builder service() {
    Service.Builder service = Service.builder();
    natives.forEach(service::add);
    handlers.addMethodsTo(service);
    return service;
  }

  @Override
  public synchronized io.grpc.Server start() throws IOException {
    if (bound != null || shutdown) {
      throw new IllegalStateException("a server starts once, and not after it was shut down");
    }
    Service.Builder all = service();
    handlers.addByNameTo(all);
    Service service = all.build();
    try {
      bound =
          binder
              .bind(
                  caller -> {
                    handlers.callers.of(caller);
                    return service;
                  })
              .blockOptional()
              .orElseThrow();
    } catch (DeviceCallException e) {
      throw new IOException(e.getMessage(), e);
    }
    bound.onClose().subscribe(null, null, terminated::countDown);
    return this;
  }

  @Override
  public int getPort() {
    return getListenSockets().get(0) instanceof InetSocketAddress socket ? socket.getPort() : -1;
  }

  @Override
  public synchronized List<SocketAddress> getListenSockets() {
    if (bound == null) {
      throw new IllegalStateException("the server has not started");
    }
    return List.of(PeerAttributes.socketAddress(bound.address()));
  }

  @Override
  public List<ServerServiceDefinition> getServices() {
    return Stream.concat(getImmutableServices().stream(), getMutableServices().stream()).toList();
  }

  @Override
  public List<ServerServiceDefinition> getImmutableServices() {
    return handlers.settings.services();
  }

  @Override
  public List<ServerServiceDefinition> getMutableServices() {
    HandlerRegistry fallback = handlers.settings.fallback();
    return fallback == null ? List.of() : fallback.getServices();
  }

  @Override
  public io.grpc.Server shutdown() {
    Server server = markShutdown();
    if (server != null) {
      server.closeGracefully().subscribe();
    }
    return this;
  }

  @Override
  public io.grpc.Server shutdownNow() {
    Server server = markShutdown();
    if (server != null) {
      server.close();
    }
    return this;
  }

  private synchronized @Nullable Server markShutdown() {
    shutdown = true;
    if (bound == null) {
      terminated.countDown();
    }
    return bound;
  }

  @Override
  public boolean isShutdown() {
    return shutdown;
  }

  @Override
  public boolean isTerminated() {
    return terminated.getCount() == 0;
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    return terminated.await(timeout, unit);
  }

  @Override
  public void awaitTermination() throws InterruptedException {
    terminated.await();
  }
}
