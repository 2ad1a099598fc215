package io.ringcall.stress.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.Dialect;
import io.ringcall.client.Device;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import io.ringcall.stress.rig.World;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** A server, and a healthy device with a call in flight, on the loops that a bad peer reaches. */
final class Bystander {
  static final String NAME = "service";
  static final DeviceFunction<byte[], byte[]> ECHO = raw("echo");
  static final DeviceFunction<byte[], byte[]> NEVER = raw("never");
  static final DeviceFunction<byte[], byte[]> REPEAT = raw("repeat");
  static final DeviceFunction.WithItems<byte[], byte[], byte[]> MIRROR =
      raw("mirror").withItems(Codec.bytes());
  static final DeviceFunction.WithItems<byte[], String, byte[]> COUNT_TEXTS =
      raw("countTexts").withItems(Codec.of(String.class));
  static final DeviceFunction<String, String> TEXT =
      DeviceFunction.of("text", Codec.of(String.class), Codec.of(String.class));

  private static final DeviceFunction<byte[], byte[]> HELD = raw("held");
  private static final byte[] ANSWER = {4, 2};

  final World world = new World();

  private final Sinks.One<byte[]> answer = Sinks.one();
  private final Server server;
  private final Device device;
  private final CompletableFuture<byte[]> inFlight;

  Bystander() {
    Service service =
        Service.builder()
            .handleNow(ECHO, bytes -> bytes)
            .handleNow(TEXT, text -> text)
            .handle(NEVER, bytes -> Mono.never())
            .handle(HELD, bytes -> answer.asMono())
            .handleStream(REPEAT, bytes -> Flux.just(bytes, bytes, bytes))
            .handleStream(MIRROR, (bytes, items) -> items.take(3).concatWith(Mono.never()))
            .handle(COUNT_TEXTS, (bytes, texts) -> texts.count().thenReturn(bytes))
            .build();
    server = world.bind(world.server(NAME + query(Dialect.NATIVE)), service);
    device = world.device(NAME + query(Dialect.NATIVE)).build();
    inFlight = device.withTimeout(Duration.ofHours(1)).call(HELD, ANSWER).toFuture();
    world.settle();
  }

  static String query(Dialect dialect) {
    return "?slots=4&max-streams=2&max-message=70000&message-budget=80000&timeout=250ms&liveness=400ms&handshake-timeout=300ms&slot-size=%d&dialect=%s"
        .formatted(Script.SLOT_SIZE, dialect);
  }

  /** For when the bad peer has gone. It ends the world. */
  void assertUnharmed() {
    CompletableFuture<byte[]> later = device.call(ECHO, new byte[1000]).toFuture();
    answer.tryEmitValue(ANSWER);
    world.settle();
    assertThat(inFlight.getNow(null)).isEqualTo(ANSWER);
    assertThat(later.getNow(null)).hasSize(1000);
    assertThat(device.stats().reconnections()).isZero();
    assertThat(server.stats().heldBytes()).isZero();
    world.close(device);
    world.close(server);
    assertThat(world.endsClean()).as("links, loops and alarms were let go").isTrue();
  }

  private static DeviceFunction<byte[], byte[]> raw(String name) {
    return DeviceFunction.of(name, Codec.bytes(), Codec.bytes());
  }
}
