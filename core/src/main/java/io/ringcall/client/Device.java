package io.ringcall.client;

import io.ringcall.CodecRegistry;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.Options;
import io.ringcall.SharedBuffer;
import io.ringcall.internal.buffer.BlockSlice;
import io.ringcall.internal.caller.DeviceAccess;
import io.ringcall.internal.caller.Dispatcher;
import io.ringcall.internal.caller.Dispatchers;
import io.ringcall.internal.caller.Guests;
import io.ringcall.internal.caller.Route;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.config.Location;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Hosts;
import io.ringcall.internal.link.Transport;
import io.ringcall.internal.replica.Membership;
import io.ringcall.internal.replica.Target;
import io.ringcall.internal.transport.Transports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/**
 * A service to call, at one address or several. It connects, and reconnects, by itself.
 *
 * <p>A call does nothing until it is subscribed to, and each subscription is a new call. It leases
 * a slot or waits for one, first in first out, and fails with a {@link DeviceCallException}. Its
 * arguments may be read later, on the event loop, so they must not change until it ends. Results
 * are emitted on that loop, where nothing may block. Thread-safe.
 */
public final class Device implements AutoCloseable {
  static {
    DeviceAccess.grant(
        device -> ((Device) device).dispatchers,
        builder -> ((Builder) builder).guestsAllowed = true);
  }

  private final Dispatchers dispatchers;

  /** The first dispatcher, which speaks for the device. */
  private final Dispatcher dispatcher;

  private final Route route;
  private final Map<String, Route> routesByFunction;
  private final List<DeviceInterceptor> interceptors;
  private final Proxies proxies;
  private final @Nullable Scheduler emitOn;
  private final boolean view;

  /** Whether every call takes {@link #route} as it is, with nothing before or after it. */
  private final boolean direct;

  private Device(Builder builder, Dispatchers dispatchers) {
    this.dispatchers = dispatchers;
    this.dispatcher = dispatchers.all().get(0);
    this.route = new Route(dispatcher, dispatcher.settings.nanos(Option.TIMEOUT));
    this.routesByFunction = new HashMap<>();
    builder.timeouts.forEach(
        (name, nanos) -> routesByFunction.put(name, new Route(dispatcher, nanos)));
    this.interceptors = List.copyOf(builder.interceptors);
    this.proxies = new Proxies(builder.codecs);
    this.emitOn = builder.emitOn;
    this.view = false;
    this.direct =
        dispatchers.isSingle()
            && routesByFunction.isEmpty()
            && interceptors.isEmpty()
            && emitOn == null;
  }

  private Device(Device parent, Route route, Map<String, Route> routesByFunction) {
    this.dispatchers = parent.dispatchers;
    this.dispatcher = parent.dispatcher;
    this.route = route;
    this.routesByFunction = routesByFunction;
    this.interceptors = parent.interceptors;
    this.proxies = parent.proxies;
    this.emitOn = parent.emitOn;
    this.view = true;
    this.direct = parent.direct && routesByFunction.isEmpty();
  }

  /**
   * Returns at once, and connects in the background.
   *
   * @param address such as {@code tcp://host:7000?timeout=1s}, or {@code tcp://a:7000,b:7000} for
   *     replicas
   * @throws IllegalArgumentException for a bad address or option
   */
  public static Device at(String address) {
    return builder(address).build();
  }

  /** As {@link #at(String)}, with options that the address may override. */
  public static Device at(String address, Options options) {
    return builder(address).options(options).build();
  }

  /** Starts a device that has codecs, interceptors or a changing list of replicas. */
  public static Builder builder(String address) {
    return new Builder(Objects.requireNonNull(address, "address"));
  }

  /**
   * Implements an interface by calling this device. A method may return a {@code Mono}, a {@code
   * Flux}, a {@code CompletableFuture}, or a plain value, for which it blocks.
   *
   * @throws IllegalArgumentException naming a method that cannot travel
   */
  public <T> T proxy(Class<T> type) {
    return proxies.create(type, this);
  }

  /** Calls a function. The result is empty if it has none, or if the handler completed empty. */
  public <A extends @Nullable Object, R> Mono<R> call(DeviceFunction<A, R> function, A argument) {
    checkUnary(function);
    return direct
        ? CallMono.of(route, function, argument)
        : call(routeOf(function), function, argument);
  }

  /**
   * Calls a function whose argument is followed by items, and gives its one result. Each
   * subscription subscribes to {@code items} once, on the loop, and passes the handler's demand and
   * cancel on to it. An early answer cancels it; if it fails, so does the call, with that error.
   * The call is a stream in all other respects: see {@link #stream(DeviceFunction, Object)}.
   */
  public <A extends @Nullable Object, I, R> Mono<R> call(
      DeviceFunction.WithItems<A, I, R> function, A argument, Publisher<? extends I> items) {
    checkOneResult(function.function());
    Objects.requireNonNull(items, "items");
    return emitted(open(function.function(), argument, items).singleOrEmpty());
  }

  /** Calls a function that takes no arguments. */
  @SuppressWarnings("NullAway") // Null is the only Void.
  public <R> Mono<R> call(DeviceFunction<Void, R> function) {
    return call(function, null);
  }

  /**
   * Makes one call for each element, and gives the results in order. It asks for no more elements
   * than there are slots, counting results not yet delivered, so it never overloads the device.
   * Empty results are skipped; the first error ends it, after the results before it.
   */
  public <A, R> Flux<R> callEach(DeviceFunction<A, R> function, Publisher<? extends A> arguments) {
    checkUnary(function);
    Route each = routeOf(function).asSelfLimited();
    return CallEach.<A, R>of(
        Flux.from(arguments),
        each,
        function,
        argument -> call(each, function, argument),
        interceptors.isEmpty() && emitOn == null);
  }

  /**
   * Makes one call that has many results. Demand and cancellation reach the service's {@code Flux}.
   * The timeout bounds only the wait for a connection, and {@link #withStreamTimeout} the whole of
   * it. Needs the native dialect.
   */
  public <A extends @Nullable Object, R> Flux<R> stream(DeviceFunction<A, R> function, A argument) {
    checkNoItems(function);
    return emitted(open(function.asStream(), argument, null));
  }

  /**
   * Opens a two-way stream: {@code items} go to the handler as in {@link
   * #call(DeviceFunction.WithItems, Object, Publisher)}, and its results come back meanwhile.
   */
  public <A extends @Nullable Object, I, R> Flux<R> stream(
      DeviceFunction.WithItems<A, I, R> function, A argument, Publisher<? extends I> items) {
    Objects.requireNonNull(items, "items");
    return emitted(open(function.function().asStream(), argument, items));
  }

  /**
   * Completes once the device is connected, however long that takes. It fails if the device is
   * closed, or meets something that waiting will not mend, such as a bad certificate or no RDMA.
   */
  public Mono<Void> ready() {
    return dispatchers.awaitConnections();
  }

  /** The service's functions, once {@link #ready}. Needs the native dialect. */
  public Mono<List<RemoteFunction>> functions() {
    String noTable = "cannot list " + this + ": the plain dialect has no function table";
    return dispatchers
        .functions()
        .map(table -> table.stream().map(RemoteFunction::new).toList())
        .switchIfEmpty(Mono.error(() -> DeviceCallException.of(Reason.PROTOCOL, false, noTable)));
  }

  /**
   * A view on the same connections, with this timeout for every function. Closing it is ignored.
   */
  public Device withTimeout(Duration timeout) {
    return new Device(
        this, route.withTimeouts(checkedNanos(timeout), route.streamTimeoutNanos()), Map.of());
  }

  /**
   * A view on the same connections, with this timeout for the function of this name. Closing it is
   * ignored.
   */
  public Device withTimeout(String function, Duration timeout) {
    Map<String, Route> routes = new HashMap<>(routesByFunction);
    routes.put(
        Objects.requireNonNull(function, "function"),
        route.withTimeouts(checkedNanos(timeout), route.streamTimeoutNanos()));
    return new Device(this, route, routes);
  }

  /**
   * A view on the same connections, in which a call that streams in either direction fails with
   * {@link Reason#TIMEOUT} unless it has ended this long after its subscription. The handler has
   * the same deadline. Closing the view is ignored.
   */
  public Device withStreamTimeout(Duration timeout) {
    long nanos = checkedNanos(timeout);
    return view(own -> own.withTimeouts(own.timeoutNanos(), nanos));
  }

  /**
   * A view on the same connections, whose calls all go to the one replica that this key belongs to.
   * It is cheap enough to make for each call. Closing it is ignored.
   */
  public Device withKey(String key) {
    Objects.requireNonNull(key, "key");
    return view(own -> own.withKey(key));
  }

  /**
   * A view on the same connections, with this in place of the option {@code fail-fast}. Closing it
   * is ignored.
   */
  public Device withFailFast(boolean failFast) {
    return view(own -> own.withFailFast(failFast));
  }

  /** The device's event loop. Disposing it does nothing. */
  public Scheduler scheduler() {
    return dispatcher.loop.scheduler();
  }

  /**
   * Makes zeroed memory that calls can lend to their handlers. It blocks while it finds the pages,
   * and needs no connection. The buffer outlives reconnections and this device; close it yourself.
   *
   * @throws UncheckedIOException if there is no room for it
   */
  public SharedBuffer allocate(int bytes) {
    if (bytes < 0) {
      throw new IllegalArgumentException("a buffer cannot have " + bytes + " bytes");
    }
    Settings settings = dispatcher.settings;
    try {
      return BlockSlice.allocate(Transports.of(settings.scheme()).sharedMemory(settings), bytes);
    } catch (IOException e) {
      throw new UncheckedIOException("allocate on " + this + ": " + e.getMessage(), e);
    }
  }

  /** The figures of this moment. They can still be read after closing. */
  public DeviceStats stats() {
    return new DeviceStats(
        dispatchers.snapshot(),
        dispatchers.ejectedReplicas(),
        dispatcher.replicas().lastError(),
        dispatchers.busyNanos());
  }

  /**
   * On subscription, refuses new calls and lets the others finish, for up to {@code grace}.
   * Completes when the connections are closed.
   */
  public Mono<Void> closeGracefully() {
    return view ? Mono.empty() : dispatchers.closeGracefully();
  }

  /**
   * Fails every unfinished call with {@link Reason#CLOSED} and closes the connections. It waits for
   * that, unless this thread must not block.
   */
  @Override
  public void close() {
    if (!view) {
      dispatchers.close(this);
    }
  }

  /** The device's address, without options. */
  @Override
  public String toString() {
    return dispatcher.name;
  }

  Dispatcher dispatcher() {
    return dispatcher;
  }

  private <A extends @Nullable Object, R> Mono<R> call(
      Route via, DeviceFunction<A, R> function, A argument) {
    if (interceptors.isEmpty()) {
      return emitted(nearest(via, function, argument));
    }
    return emitted(
        new Interception.Plan<R>(
                interceptors, via, function, tagged -> nearest(tagged, function, argument))
            .toMono());
  }

  private <A extends @Nullable Object, R> Mono<R> nearest(
      Route via, DeviceFunction<A, R> function, A argument) {
    Guests guests = dispatchers.guests();
    return guests == null || !Guests.mayTake(via, function)
        ? CallMono.of(via, function, argument)
        : Mono.deferContextual(
            subscriber -> CallMono.of(guests.nearest(via, subscriber), function, argument));
  }

  private <A extends @Nullable Object, R> Flux<R> open(
      DeviceFunction<A, R> function, A argument, @Nullable Publisher<?> items) {
    Route via = routeOf(function);
    return interceptors.isEmpty()
        ? StreamFlux.of(via, function, argument, items)
        : new Interception.Plan<R>(
                interceptors,
                via,
                function,
                tagged -> StreamFlux.of(tagged, function, argument, items))
            .toFlux();
  }

  private <R> Mono<R> emitted(Mono<R> result) {
    return emitOn == null ? result : result.publishOn(emitOn);
  }

  private <R> Flux<R> emitted(Flux<R> results) {
    return emitOn == null ? results : results.publishOn(emitOn, Builder.ITEMS_AHEAD);
  }

  private static void checkUnary(DeviceFunction<?, ?> function) {
    if (function.kind() != DeviceFunction.Kind.UNARY) {
      checkNoItems(function);
      checkOneResult(function);
    }
  }

  private static void checkOneResult(DeviceFunction<?, ?> function) {
    if (function.kind().streamsResults()) {
      throw new IllegalArgumentException(function + " has many results, so call it with stream");
    }
  }

  private static void checkNoItems(DeviceFunction<?, ?> function) {
    if (function.kind().streamsArguments()) {
      throw new IllegalArgumentException(
          function + " streams an argument, so it must be given its items too");
    }
  }

  private Device view(UnaryOperator<Route> change) {
    Map<String, Route> routes = new HashMap<>(routesByFunction);
    routes.replaceAll((name, own) -> change.apply(own));
    return new Device(this, change.apply(route), routes);
  }

  private Route routeOf(DeviceFunction<?, ?> function) {
    String name = function.name();
    return dispatchers.spread(
        routesByFunction.isEmpty() ? route : routesByFunction.getOrDefault(name, route));
  }

  private static long checkedNanos(Duration timeout) {
    Option.TIMEOUT.check(timeout.toString());
    return timeout.toNanos();
  }

  /** Builds a {@link Device}. */
  public static final class Builder {
    private static final int ITEMS_AHEAD = 32;

    private final String address;
    private final List<DeviceInterceptor> interceptors = new ArrayList<>();
    private final Map<String, Long> timeouts = new HashMap<>();
    private Options options = Options.defaults();
    private CodecRegistry codecs = CodecRegistry.empty();
    private Hosts hosts = Hosts.SYSTEM;
    private boolean guestsAllowed;
    private @Nullable String alias;
    private @Nullable Scheduler emitOn;
    private @Nullable Publisher<? extends Collection<String>> replicas;

    private Builder(String address) {
      this.address = address;
    }

    /** Options that the address may override. */
    public Builder options(Options options) {
      this.options = Objects.requireNonNull(options, "options");
      return this;
    }

    /** Names the device for its interceptors: see {@link OutgoingCall#device}. */
    public Builder name(String name) {
      this.alias = Objects.requireNonNull(name, "name");
      return this;
    }

    /** The codecs that proxies use for the user's own types. */
    public Builder codecs(CodecRegistry codecs) {
      this.codecs = Objects.requireNonNull(codecs, "codecs");
      return this;
    }

    /** Adds an interceptor, inside those added before it. */
    public Builder interceptor(DeviceInterceptor interceptor) {
      interceptors.add(Objects.requireNonNull(interceptor, "interceptor"));
      return this;
    }

    /** As {@link #interceptor(DeviceInterceptor)}, for a lambda. */
    public Builder interceptor(DeviceInterceptor.Lambda interceptor) {
      return interceptor((DeviceInterceptor) interceptor);
    }

    /** Gives the function of this name a timeout of its own. */
    public Builder timeout(String function, Duration timeout) {
      timeouts.put(Objects.requireNonNull(function, "function"), checkedNanos(timeout));
      return this;
    }

    /** Emits results on this scheduler, and not on the loop. Streams then ask 32 items ahead. */
    public Builder emitOn(Scheduler scheduler) {
      this.emitOn = Objects.requireNonNull(scheduler, "scheduler");
      return this;
    }

    /**
     * Takes the replicas from a feed, in which each element is the whole current list: {@code
     * host:port} strings, or addresses without options. The builder's address then gives only the
     * scheme, the options and a name, as in {@code tcp://orders:0}. A replica that leaves the list
     * finishes its calls first. If the feed fails, the last list stays and it is subscribed again.
     */
    public Builder replicas(Publisher<? extends Collection<String>> feed) {
      this.replicas = Objects.requireNonNull(feed, "feed");
      return this;
    }

    Builder hosts(Hosts hosts) {
      this.hosts = hosts;
      return this;
    }

    /**
     * Returns at once, and connects in the background.
     *
     * @throws IllegalArgumentException for a bad address or option
     */
    public Device build() {
      Location location = Transports.locate(address);
      Settings settings = Settings.forDevice(location, options);
      String name =
          location.addresses().stream().map(Address::toString).collect(Collectors.joining(","));
      if (replicas == null) {
        checkCallable(location.addresses());
      }
      Transport transport = Transports.of(location.scheme());
      String shownAs = alias == null ? name : alias;
      int count = settings.get(Option.CONNECTIONS);
      Guests guests =
          guestsAllowed && emitOn == null ? Guests.ifSuited(settings, transport, hosts) : null;
      Dispatchers dispatchers =
          new Dispatchers(
              count,
              index ->
                  new Dispatcher(
                      name,
                      shownAs,
                      settings,
                      transport,
                      transport.acquireLoop(settings, index),
                      hosts,
                      guests));
      Scheduler timer = dispatchers.all().get(0).loop.scheduler();
      Flux<List<Address>> addresses =
          replicas == null
              ? Flux.just(location.addresses())
              : Membership.discover(name, location.scheme(), replicas, timer);
      Flux<List<Address>> shared = count == 1 ? addresses : addresses.replay(1).refCount(count);
      for (Dispatcher dispatcher : dispatchers.all()) {
        Flux<Set<Target>> targets = Membership.targets(shared, settings, hosts, timer);
        dispatcher.replicas().follow(guests == null ? targets : guests.overhear(targets));
      }
      return new Device(this, dispatchers);
    }

    private void checkCallable(List<Address> addresses) {
      if (addresses.stream().anyMatch(place -> place.port() == 0)) {
        throw new IllegalArgumentException(
            "bad address '"
                + Location.withoutPasswords(address)
                + "': a caller needs the service's real port, 1 to 65535");
      }
    }
  }
}
