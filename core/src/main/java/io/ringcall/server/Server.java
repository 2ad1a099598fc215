package io.ringcall.server;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Options;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.config.Location;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Hosts;
import io.ringcall.internal.link.Listener;
import io.ringcall.internal.link.Transport;
import io.ringcall.internal.service.HandlerTable;
import io.ringcall.internal.service.WarmingTransport;
import io.ringcall.internal.transport.Transports;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import reactor.core.publisher.Mono;

/**
 * A {@link Service} at an address. Its threads are daemons, so a program that does nothing else
 * waits on {@link #onClose}. Thread-safe.
 */
public final class Server implements AutoCloseable {
  private final ServerConductor conductor;
  private final Listener listener;

  private Server(ServerConductor conductor, Listener listener) {
    this.conductor = conductor;
    this.listener = listener;
  }

  /**
   * Listens, on subscription. A bad address or option gives {@link IllegalArgumentException}, and
   * an address that cannot be bound {@link DeviceCallException}.
   *
   * @param address such as {@code tcp://127.0.0.1:0}, where port 0 is any free one
   */
  public static Mono<Server> bind(String address, Service service) {
    return builder(address).bind(service);
  }

  /**
   * As {@link #bind(String, Service)}, with a service for each caller. The function runs on the
   * loop when the caller connects, and may turn it away with {@link DeviceCallException#denied}.
   * {@link Caller#onClose} tells when it is gone.
   */
  public static Mono<Server> bind(String address, Function<? super Caller, Service> perCaller) {
    return builder(address).bind(perCaller);
  }

  /** Starts a server that has typed options or interceptors. */
  public static Builder builder(String address) {
    return new Builder(Objects.requireNonNull(address, "address"));
  }

  /** Where it listens: the real port, and no options. */
  public String address() {
    return listener.address().toString();
  }

  /** The figures of this moment. They can still be read after closing. */
  public ServerStats stats() {
    return conductor.stats(listener);
  }

  /** Completes when the server has closed and its address is free. */
  public Mono<Void> onClose() {
    return conductor.closing.asMono();
  }

  /**
   * On subscription, stops listening, refuses new calls as not run, and lets the others finish, for
   * up to {@code grace}. Completes as {@link #onClose} does.
   */
  public Mono<Void> closeGracefully() {
    return Mono.fromRunnable(() -> conductor.close(ServerConductor.Phase.DRAINING)).then(onClose());
  }

  /**
   * Cancels every handler and closes. It waits until the address is free, unless this thread must
   * not block.
   */
  @Override
  public void close() {
    conductor.close(ServerConductor.Phase.ABORTING);
    if (!conductor.isOwnLoop()) {
      conductor.closing.awaitIfAllowed(this);
    }
  }

  @Override
  public String toString() {
    return address();
  }

  /** Builds a {@link Server}. */
  public static final class Builder {
    private final String address;
    private final List<ServerInterceptor> interceptors = new ArrayList<>();
    private Options options = Options.defaults();

    private Builder(String address) {
      this.address = address;
    }

    /** Options that the address may override. */
    public Builder options(Options options) {
      this.options = Objects.requireNonNull(options, "options");
      return this;
    }

    /** Adds an interceptor, inside those added before it. */
    public Builder interceptor(ServerInterceptor interceptor) {
      interceptors.add(Objects.requireNonNull(interceptor, "interceptor"));
      return this;
    }

    /** As {@link #interceptor(ServerInterceptor)}, for a lambda. */
    public Builder interceptor(ServerInterceptor.Lambda interceptor) {
      return interceptor((ServerInterceptor) interceptor);
    }

    /** See {@link Server#bind(String, Service)}. */
    public Mono<Server> bind(Service service) {
      Objects.requireNonNull(service, "service");
      return bind(caller -> service);
    }

    /** See {@link Server#bind(String, Function)}. */
    public Mono<Server> bind(Function<? super Caller, Service> perCaller) {
      Objects.requireNonNull(perCaller, "perCaller");
      Options given = options;
      List<ServerInterceptor> chain = List.copyOf(interceptors);
      return Mono.defer(
          () -> {
            Location location = Transports.locate(address);
            if (location.addresses().size() > 1) {
              throw new IllegalArgumentException(
                  "bad address '"
                      + Location.withoutPasswords(address)
                      + "': a server listens at one address; bind each");
            }
            Settings settings = Settings.forServer(location, given);
            Address at = location.addresses().get(0);
            return Transports.of(at.scheme()) instanceof WarmingTransport warming
                    && warming.needsWarmUp(settings)
                ? startWarm(at, settings, perCaller, chain, warming)
                : start(at, new ServerResources(settings, perCaller, chain));
          });
    }

    private static Mono<Server> start(Address at, ServerResources resources) {
      Transport transport = Transports.of(at.scheme());
      Mono<Endpoint> endpoint =
          at.scheme().isNetwork()
              ? Hosts.SYSTEM
                  .lookUp(at.host())
                  .map(ips -> new Endpoint(at, ips.get(0), resources.settings))
              : Mono.just(new Endpoint(at, null, resources.settings));
      return endpoint
          .flatMap(
              where -> {
                ServerConductor conductor = new ServerConductor(resources, transport);
                return handOver(conductor, conductor.listen(where));
              })
          .onErrorMap(error -> !(error instanceof IllegalArgumentException), e -> failure(at, e));
    }

    private static Mono<Server> startWarm(
        Address at,
        Settings settings,
        Function<? super Caller, Service> perCaller,
        List<ServerInterceptor> chain,
        WarmingTransport transport) {
      // The caller's own service is noted, so that the user is not asked for a second one.
      AtomicReference<HandlerTable> served = new AtomicReference<>(HandlerTable.EMPTY);
      Function<Caller, Service> noting =
          caller -> {
            Service service = perCaller.apply(caller);
            served.set(service.handlers());
            return service;
          };
      return start(at, new ServerResources(settings, noting, chain))
          .flatMap(
              server -> {
                Mono<Void> warm =
                    transport.warmUp(
                        settings, Objects.requireNonNull(served.get()), !chain.isEmpty());
                return handOver(server.conductor, warm.thenReturn(server.listener).toFuture());
              });
    }

    /** Gives the server once it is ready, or closes it then if the subscriber has cancelled. */
    private static Mono<Server> handOver(
        ServerConductor conductor, CompletableFuture<Listener> ready) {
      AtomicBoolean settled = new AtomicBoolean();
      Mono<Listener> listening = Mono.fromFuture(ready, true);
      return listening
          .filter(listener -> settled.compareAndSet(false, true))
          .map(listener -> new Server(conductor, listener))
          .doOnCancel(
              () -> {
                if (settled.compareAndSet(false, true)) {
                  listening.subscribe(
                      unwanted -> conductor.close(ServerConductor.Phase.ABORTING), error -> {});
                }
              });
    }

    private static DeviceCallException failure(Address at, Throwable cause) {
      String message = "cannot listen on " + at + ": " + Log.describe(cause);
      return DeviceCallException.of(Reason.UNAVAILABLE, 0, false, message, cause);
    }
  }
}
