package io.ringcall.stress.race;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.DeviceFunction.Kind;
import io.ringcall.client.Device;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import io.ringcall.stress.rig.StartLine;
import io.ringcall.stress.rig.World;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/** A connected device, and one stream of any shape, whose four ends a race drives. */
public abstract class OneStream {
  private static final DeviceFunction<byte[], byte[]> FUNCTION =
      DeviceFunction.of("stream", Codec.bytes(), Codec.bytes());
  private static final DeviceFunction.WithItems<byte[], byte[], byte[]> WITH_ITEMS =
      FUNCTION.withItems(Codec.bytes());
  private static final String ADDRESS = "race?slots=1&max-streams=1&slot-size=128";
  private static final int MAX_DELAY_BITS = 9;

  final World world = new World();
  final Sinks.Many<byte[]> source = Sinks.many().unicast().onBackpressureBuffer();
  final Sinks.Many<byte[]> results = Sinks.many().unicast().onBackpressureBuffer();
  final Listener caller = new Listener();
  final Listener handler = new Listener();

  /** What the handler was given, once it has started. */
  Flux<byte[]> items;

  private final StartLine start = new StartLine();
  private final Server server;
  private final Device device;

  @SuppressWarnings("this-escape") // No handler runs before the caller asks.
  OneStream(Kind kind) {
    Service.Builder service = Service.builder();
    switch (kind) {
      case TWO_WAY -> service.handleStream(WITH_ITEMS, this::handle);
      case STREAMED_ARGUMENTS -> service.handle(WITH_ITEMS, (a, all) -> handle(a, all).next());
      default -> service.handleStream(FUNCTION, argument -> results.asFlux());
    }
    server = world.bind(world.server(ADDRESS), service.build());
    device = world.device(ADDRESS).build();
    world.settle();
    Publisher<byte[]> call =
        switch (kind) {
          case TWO_WAY -> device.stream(WITH_ITEMS, new byte[1], source.asFlux());
          case STREAMED_ARGUMENTS -> device.call(WITH_ITEMS, new byte[1], source.asFlux());
          default -> device.stream(FUNCTION, new byte[1]);
        };
    call.subscribe(caller);
  }

  /** Starts the handler, with demand for one result. */
  final void open() {
    caller.subscription.request(1);
    world.settle();
  }

  /** Has the handler ask for one item. */
  final void takeItems() {
    items.subscribe(handler);
    handler.subscription.request(1);
  }

  /** Turns a loop, and leaves what it sent unread at the other. */
  final void sendFrom(EventLoop loop) {
    loop.runUntilIdle();
    world.links().forEach(link -> link.carry(Integer.MAX_VALUE));
  }

  final void turn(EventLoop loop) {
    meet();
    loop.runUntilIdle();
  }

  final void meet() {
    start.meet(MAX_DELAY_BITS);
  }

  /** What the caller and the handler heard, and anything that did not come home. */
  final String outcome() {
    world.settle();
    boolean allHome =
        device.stats().streams() == 0
            && server.stats().runningCalls() == 0
            && source.currentSubscriberCount() + results.currentSubscriberCount() == 0;
    String heard = caller + " / " + handler;
    world.close(device);
    world.close(server);
    return heard + (allHome && world.endsClean() ? "" : " LEAK");
  }

  private Flux<byte[]> handle(byte[] argument, Flux<byte[]> given) {
    items = given;
    return results.asFlux();
  }

  /** Notes every signal, also any that follows the end. */
  static final class Listener implements CoreSubscriber<byte[]> {
    Subscription subscription;

    private final Queue<String> signals = new ConcurrentLinkedQueue<>();

    @Override
    public void onSubscribe(Subscription given) {
      subscription = given;
    }

    @Override
    public void onNext(byte[] item) {
      signals.add("item");
    }

    @Override
    public void onError(Throwable error) {
      signals.add("error");
    }

    @Override
    public void onComplete() {
      signals.add("complete");
    }

    @Override
    public String toString() {
      return signals.isEmpty() ? "nothing" : String.join(" ", signals);
    }
  }
}
