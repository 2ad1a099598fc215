package io.ringcall.internal.caller;

import io.ringcall.DeviceFunction;
import io.ringcall.DeviceFunction.Kind;
import io.ringcall.Dialect;
import io.ringcall.Idle;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Hosts;
import io.ringcall.internal.link.Transport;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.loop.LoopSpec;
import io.ringcall.internal.replica.Target;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * A device's further dispatchers on the application's own event loops, through which a call changes
 * thread nowhere. A loop's first call opens its guest. Whatever a guest cannot take goes to the
 * device's own dispatcher, its <em>home</em>. Thread-safe.
 */
public final class Guests {
  /**
   * Marks a subscriber that no event loop will block for, such as a web request's. Without it a
   * call goes home, as a loop that waited for its own guest would wait for ever.
   */
  public static final Context WELCOME = Context.of(Guests.class, true);

  /** Each guest takes one of every replica's {@code max-connections}. */
  static final int MAX_GUESTS = 16;

  final SharedLimits limits;

  private final Transport transport;
  private final Hosts hosts;
  private final Map<Thread, Guest> byThread = new ConcurrentHashMap<>();
  private final Semaphore places = new Semaphore(MAX_GUESTS);
  private final Sinks.Many<Set<Target>> targets = Sinks.many().replay().latest();

  private Guests(Settings settings, Transport transport, Hosts hosts) {
    this.limits = new SharedLimits(settings, this::callsOfBlockedGuests);
    this.transport = transport;
    this.hosts = hosts;
  }

  /** Null if the transport has no guest loops, or the user has said where the device runs. */
  public static @Nullable Guests ifSuited(Settings settings, Transport transport, Hosts hosts) {
    LoopSpec own = settings.loopSpec("", 0);
    boolean placed =
        settings.isGiven(Option.CONNECTIONS)
            || !own.name().isEmpty()
            || own.idle() == Idle.SPIN
            || own.clock() != null
            || own.onStart() != null;
    // A plain service may take only one connection.
    return transport.hasGuestLoops() && settings.dialect() == Dialect.NATIVE && !placed
        ? new Guests(settings, transport, hosts)
        : null;
  }

  /**
   * Whether a guest may take such a call. The others stay on one connection, which keeps the order
   * of a key's calls and of those that await no answer, and the count of streams.
   */
  public static boolean mayTake(Route route, DeviceFunction<?, ?> function) {
    return function.kind() == Kind.UNARY
        && !route.selfLimited()
        && route.routing().keyHash().isEmpty();
  }

  /** The same targets, for the home to follow. The guests hear of them as it does. */
  public Flux<Set<Target>> overhear(Flux<Set<Target>> ofHome) {
    return ofHome.doOnNext(targets::tryEmitNext);
  }

  /** The route for a call that the current thread is subscribing to. */
  public Route nearest(Route viaHome, ContextView subscriber) {
    if (!subscriber.hasKey(Guests.class)) {
      return viaHome;
    }
    Guest guest = byThread.get(Thread.currentThread());
    if (guest == null) {
      open(viaHome.dispatcher());
      return viaHome;
    }
    return guest.standsInFor(viaHome.dispatcher()) ? viaHome.on(guest.dispatcher) : viaHome;
  }

  /** The current thread has given a dispatcher an exchange. */
  void onSubmitted(Exchange<?, ?> exchange, Dispatcher to) {
    Guest guest = byThread.get(Thread.currentThread());
    if (guest != null && guest.dispatcher != to) {
      guest.lastAtHome = new WeakReference<>(exchange);
    }
  }

  /** Closed ones too, whose counts are part of the device's. */
  List<Dispatcher> all() {
    return byThread.values().stream().map(guest -> guest.dispatcher).toList();
  }

  // An event loop that waits for its sockets counts as runnable.
  private int callsOfBlockedGuests() {
    int calls = 0;
    for (Map.Entry<Thread, Guest> guest : byThread.entrySet()) {
      Thread.State state = guest.getKey().getState();
      if (state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING) {
        calls += guest.getValue().dispatcher.counters.calls();
      }
    }
    return calls;
  }

  private void open(Dispatcher home) {
    if (!Schedulers.isInNonBlockingThread()
        || EventLoop.ofCurrentThread() != null
        || home.isClosing()
        || places.availablePermits() == 0) {
      return;
    }
    EventLoop loop = transport.acquireGuestLoop();
    if (loop == null) {
      return;
    }
    if (!places.tryAcquire()) {
      loop.release();
      return;
    }
    Dispatcher dispatcher =
        new Dispatcher(home.name, home.alias, home.settings, transport, loop, hosts, this);
    dispatcher.closing.asMono().subscribe(null, null, places::release);
    dispatcher.replicas().follow(targets.asFlux());
    byThread.put(Thread.currentThread(), new Guest(dispatcher));
    // Whoever closes the device closes the home first, and may not have seen this guest.
    if (home.isClosing()) {
      dispatcher.close(false);
    }
  }

  /** Owned by its event loop's thread. */
  private static final class Guest {
    final Dispatcher dispatcher;

    /** Weak, as nothing here hears when it ends. */
    @Nullable WeakReference<Exchange<?, ?>> lastAtHome;

    Guest(Dispatcher dispatcher) {
      this.dispatcher = dispatcher;
    }

    /** Whether it reaches all that the home does, and a call through it would overtake none. */
    boolean standsInFor(Dispatcher home) {
      if (dispatcher.isClosing()
          || !dispatcher.counters.isConnected()
          || dispatcher.counters.slots() < home.counters.slots()) {
        return false;
      }
      Exchange<?, ?> last = lastAtHome == null ? null : lastAtHome.get();
      // A stale reading of the state only sends one more call home.
      return last == null || last.state == Exchange.State.RETIRED;
    }
  }
}
