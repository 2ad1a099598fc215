package io.ringcall.grpc;

import io.ringcall.client.Device;
import io.ringcall.internal.caller.DeviceAccess;
import io.ringcall.internal.caller.Dispatcher;
import io.ringcall.internal.caller.Dispatchers;
import io.ringcall.internal.caller.Route;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.replica.Reachability;
import java.util.concurrent.atomic.AtomicInteger;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The device that a channel uses between two idle spells. The channel holds it until it goes idle
 * or shuts down, and each call until it ends; the last to let go closes it. Thread-safe.
 */
final class ChannelDevice {
  private final Dispatchers dispatchers;
  private final Route failingFast;
  private final Route waiting;
  private final AtomicInteger holders = new AtomicInteger(1);

  ChannelDevice(Device device, boolean hasTimeout) {
    this.dispatchers = DeviceAccess.dispatchersOf(device);
    Dispatcher first = dispatchers.all().get(0);
    long timeout = hasTimeout ? first.settings.nanos(Option.TIMEOUT) : CallDeadlines.NONE_NANOS;
    this.failingFast = new Route(first, timeout).withFailFast(true);
    this.waiting = failingFast.withFailFast(false);
  }

  Route route(boolean waitForReady) {
    return dispatchers.spread(waitForReady ? waiting : failingFast);
  }

  Flux<Reachability> reachability() {
    return waiting.dispatcher().replicas().watchReachability();
  }

  /** Returns false if it has closed. */
  boolean retain() {
    return holders.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
  }

  void release() {
    if (holders.decrementAndGet() == 0) {
      close();
    }
  }

  /** Fails the calls that it still has, and does not wait. */
  void close() {
    dispatchers.all().forEach(dispatcher -> dispatcher.close(false));
  }

  Mono<Void> onClose() {
    return Flux.fromIterable(dispatchers.all())
        .concatMap(dispatcher -> dispatcher.closing.asMono())
        .then();
  }
}
