package io.ringcall.stress.race;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.client.DeviceStats;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import io.ringcall.stress.rig.StartLine;
import io.ringcall.stress.rig.World;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;

/** A connected device with one slot, and one call that two threads fight over. */
public abstract class OneCall implements CoreSubscriber<byte[]> {
  static final Duration TIMEOUT = Duration.ofMillis(100);

  private static final DeviceFunction<byte[], byte[]> ECHO =
      DeviceFunction.of("echo", Codec.bytes(), Codec.bytes());
  private static final Service SERVICE = Service.builder().handleNow(ECHO, bytes -> bytes).build();
  private static final String ADDRESS = "race?slots=1&max-streams=0&slot-size=128";
  private static final int MAX_DELAY_BITS = 9;

  final World world = new World();
  final Server server = world.bind(world.server(ADDRESS), SERVICE);
  final Device device = world.device(ADDRESS).build();
  Subscription subscription;

  private final Queue<String> signals = new ConcurrentLinkedQueue<>();
  private final StartLine start = new StartLine();

  @SuppressWarnings("this-escape") // It hears only onSubscribe before it asks.
  OneCall() {
    world.settle();
    device.withTimeout(TIMEOUT).call(ECHO, new byte[1]).subscribe(this);
  }

  /** Sends the request, which stays on its way. */
  final void send() {
    subscription.request(1);
    world.callerLoop.runUntilIdle();
  }

  final void carry() {
    world.links().forEach(link -> link.carry(1));
  }

  final void turnLoop() {
    meet();
    world.callerLoop.runUntilIdle();
  }

  /** A turn is far longer than a cancel, so they overlap only if one waits, by a varying time. */
  final void meet() {
    start.meet(MAX_DELAY_BITS);
  }

  /** What the subscriber heard, what became of the call, and anything that did not come home. */
  final String outcome() {
    world.settle();
    DeviceStats stats = device.stats();
    boolean slotIsHome = stats.freeSlots() == 1 && stats.waiting() == 0;
    world.close(device);
    world.close(server);
    return (signals.isEmpty() ? "nothing" : String.join(" ", signals))
        + " ran="
        + server.stats().requests()
        + " stale="
        + stats.staleReplies()
        + (slotIsHome && world.endsClean() ? "" : " LEAK");
  }

  @Override
  public final void onSubscribe(Subscription given) {
    subscription = given;
  }

  @Override
  public final void onNext(byte[] result) {
    signals.add("result");
  }

  @Override
  public final void onError(Throwable error) {
    DeviceCallException failure = (DeviceCallException) error;
    signals.add(failure.reason() + (failure.mayHaveRun() ? "" : " unsent"));
  }

  @Override
  public final void onComplete() {
    signals.add("complete");
  }
}
