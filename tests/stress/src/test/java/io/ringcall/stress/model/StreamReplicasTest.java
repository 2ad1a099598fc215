package io.ringcall.stress.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import io.ringcall.stress.rig.World;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/** Two-way streams over two replicas, each of which puts its name before every item. */
class StreamReplicasTest {
  private static final DeviceFunction.WithItems<Void, String, String> SIGN =
      DeviceFunction.of("sign", Codec.none(), Codec.of(String.class))
          .withItems(Codec.of(String.class));

  private final World world = new World();
  private final Map<String, Server> servers = Map.of("a", bind("a"), "b", bind("b"));
  private final Device device = world.device("a,b").build();
  private final Sinks.Many<String> source = Sinks.many().unicast().onBackpressureBuffer();
  private final List<String> signed = new ArrayList<>();

  /** The replica of a stream that is open before each test. */
  private String busy;

  @BeforeEach
  void openAStream() {
    world.settle();
    device.stream(SIGN, null, source.asFlux()).subscribe(signed::add);
    source.tryEmitNext("").orThrow();
    world.settle();
    busy = signed.remove(0);
  }

  @AfterEach
  void allComesHome() {
    source.tryEmitComplete().orThrow();
    world.settle();
    assertThat(device.stats().streams()).isZero();
    world.close(device);
    servers.values().forEach(world::close);
    assertThat(world.endsClean()).isTrue();
    assertThat(world.breaches).isEmpty();
  }

  @Test
  void anExchangeStaysOnItsConnectionEvenWhileThatReplicaCloses() {
    source.tryEmitNext("1").orThrow();
    world.settle();
    servers.get(busy).closeGracefully().subscribe();
    world.settle();
    source.tryEmitNext("2").orThrow();
    world.settle();

    assertThat(signed).containsExactly(busy + "1", busy + "2");
    assertThat(idle().stats().requests()).isZero();
  }

  @Test
  void aStreamThatIsTurnedAwayGoesElsewhereWithItsSourceSubscribedOnce() {
    AtomicInteger subscriptions = new AtomicInteger();
    Flux<String> items = Flux.just("1", "2").doOnSubscribe(on -> subscriptions.incrementAndGet());
    CompletableFuture<List<String>> second =
        device.stream(SIGN, null, items).collectList().toFuture();
    world.callerLoop.runUntilIdle();
    assertThat(subscriptions).as("the request is on its way to the idle replica").hasValue(1);

    idle().closeGracefully().subscribe();
    world.serviceLoop.runUntilIdle();
    world.links().forEach(link -> link.carry(Integer.MAX_VALUE));
    world.serviceLoop.runUntilIdle();
    assertThat(servers.get(busy).stats().requests()).isEqualTo(1);
    world.settle();

    assertThat(second).isCompletedWithValue(List.of(busy + "1", busy + "2"));
    assertThat(subscriptions).hasValue(1);
  }

  private Server idle() {
    return servers.get(busy.equals("a") ? "b" : "a");
  }

  private Server bind(String name) {
    return world.bind(
        world.server(name),
        Service.builder().handleStream(SIGN, (none, items) -> items.map(name::concat)).build());
  }
}
