package io.ringcall.stress.fuzz;

import static io.ringcall.internal.wire.NativeFrame.CANCEL;
import static io.ringcall.internal.wire.NativeFrame.CREDIT;
import static io.ringcall.internal.wire.NativeFrame.GOODBYE;
import static io.ringcall.internal.wire.NativeFrame.ITEM;
import static io.ringcall.internal.wire.NativeFrame.METADATA;
import static io.ringcall.internal.wire.NativeFrame.PIECE;
import static io.ringcall.internal.wire.NativeFrame.PROCEED;
import static io.ringcall.internal.wire.NativeFrame.REJECT;
import static io.ringcall.internal.wire.NativeFrame.REPLY;
import static io.ringcall.internal.wire.NativeFrame.WELCOME;
import static io.ringcall.internal.wire.PlainFrame.RESPONSE_MAGIC;
import static io.ringcall.stress.fuzz.Bystander.ECHO;
import static io.ringcall.stress.fuzz.Bystander.MIRROR;
import static io.ringcall.stress.fuzz.Bystander.REPEAT;
import static io.ringcall.stress.fuzz.Bystander.TEXT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.ringcall.DeviceCallException;
import io.ringcall.Dialect;
import io.ringcall.client.Device;
import io.ringcall.internal.dialect.MetadataFrames;
import io.ringcall.internal.wire.Metadata;
import io.ringcall.internal.wire.Status;
import io.ringcall.internal.wire.Terms;
import io.ringcall.internal.wire.Welcome;
import io.ringcall.stress.rig.Logs;
import io.ringcall.stress.rig.RawPeer;
import io.ringcall.stress.rig.World;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Flux;

/** A service sends a real device anything: its calls all end, and nobody else is harmed. */
class BadServiceFuzzTest {
  // The native ids of the calls that play() makes.
  private static final int SMALL = 0x10000;
  private static final int TYPED = 0x10001;
  private static final int LARGE = 0x10002;
  private static final int STREAM = 0x10004;
  private static final int TWO_WAY = 0x10005;

  @MethodSource("nativeScripts")
  @FuzzTest
  void nativeConnection(byte[] script) {
    play(script, Dialect.NATIVE);
  }

  @MethodSource("plainScripts")
  @FuzzTest
  void plainConnection(byte[] script) {
    play(script, Dialect.PLAIN);
  }

  @Test
  void aServiceThatSendsItemsUnaskedIsDropped() {
    World world = new World();
    RawPeer peer = RawPeer.listening(world, "bad");
    Device device = world.device("bad" + Bystander.query(Dialect.NATIVE)).build();
    Flux<byte[]> results = device.stream(MIRROR, new byte[1], Flux.never());
    Script twoItems = welcome().frame(ITEM, STREAM, 0, 0).frame(ITEM, STREAM, 0, 0);
    CompletableFuture<Void> askedForOne =
        results.concatMap(item -> Flux.never(), 0).then().toFuture();
    world.settle();
    Script.play(twoItems.toBytes(), Dialect.NATIVE, peer, world);

    assertThatThrownBy(() -> askedForOne.getNow(null))
        .hasMessageContaining("more than was asked for");
    assertThat(device.stats().streams()).isZero();
  }

  private static void play(byte[] script, Dialect dialect) {
    try (Logs logs = new Logs()) {
      Bystander bystander = new Bystander();
      World world = bystander.world;
      RawPeer peer = RawPeer.listening(world, "bad");
      Device device = world.device("bad" + Bystander.query(dialect)).build();
      List<CompletableFuture<Void>> calls =
          Stream.of(
                  device.call(ECHO, new byte[1]),
                  device.call(TEXT, "text"),
                  device.call(ECHO, new byte[66_000]),
                  device.stream(REPEAT, new byte[1]).take(3),
                  device.withStreamTimeout(Duration.ofMillis(350)).stream(
                      MIRROR, new byte[1], Flux.just(1, 300, 66_000).map(byte[]::new)))
              .map(
                  call ->
                      Flux.from(call).then().onErrorComplete(DeviceCallException.class).toFuture())
              .toList();
      world.settle();
      Script.play(script, dialect, peer, world);
      world.close(device);
      world.settle();
      assertThat(calls).allSatisfy(call -> assertThat(call).isCompleted());
      assertThat(device.stats().waiting()).isZero();
      assertThat(device.stats().streams()).isZero();
      bystander.assertUnharmed();
    }
  }

  static Stream<byte[]> nativeScripts() {
    byte[] welcome = welcomeBody("(string) -> list<{i32, optional<f64[]>}>");
    byte[] metadata = Metadata.encode(Map.of("key", "value"));
    return Stream.of(
            new Script().frame(REJECT, 0, Status.DENIED, 0, new byte[] {'n', 'o'}),
            new Script().frame(REPLY, SMALL, 0, 0),
            new Script().large(WELCOME, 0, 0, 0, welcome.length).frame(PIECE, 0, 0, 0, welcome),
            welcome()
                .frame(REPLY, SMALL, 0, 0, new byte[1])
                .frame(REPLY, SMALL, 0, 0)
                .frame(REPLY, TYPED, 0, 0, new byte[] {7, 0, 0, 0, 0, 0, 0, 0})
                .with(Script.JAMMED)
                .frame(PROCEED, LARGE, 0, 0)
                .with(Script.THEN_WAIT)
                .frame(REPLY, LARGE, 7, 0, new byte[] {'w', 'h', 'y'}),
            welcome()
                .frame(ITEM, STREAM, 0, 0, new byte[1])
                .large(ITEM, STREAM, 0, 0, 4)
                .large(REPLY, SMALL, 0, 0, 2)
                .frame(PIECE, STREAM, 0, 0, new byte[4])
                .frame(PIECE, SMALL, 0, 0, new byte[3]),
            welcome()
                .frame(GOODBYE, 0, 0, 0)
                .with(Script.THEN_WAIT)
                .frame(REPLY, STREAM, Status.UNAVAILABLE, 0)
                .frame(WELCOME, 0, 0, 0, welcome),
            welcome()
                .frame(METADATA, TWO_WAY, MetadataFrames.HEADERS, 0, metadata)
                .frame(CREDIT, TWO_WAY, 0, 3)
                .frame(ITEM, TWO_WAY, 0, 0, new byte[1])
                .frame(PROCEED, TWO_WAY, 0, 0)
                .frame(METADATA, TWO_WAY, 0, 0, metadata)
                .frame(METADATA, TWO_WAY, MetadataFrames.TRAILERS, 0)
                .frame(REPLY, TWO_WAY, Status.OK, 0),
            welcome()
                .with(Script.JAMMED)
                .frame(CREDIT, TWO_WAY, 0, -1)
                .with(Script.THEN_WAIT)
                .frame(CANCEL, TWO_WAY, 0, 0)
                .frame(REPLY, TWO_WAY, Status.BAD_ITEMS, 0)
                .frame(CREDIT, STREAM, 0, 1))
        .map(Script::toBytes);
  }

  static Stream<byte[]> plainScripts() {
    return Stream.of(
            new Script().plain(RESPONSE_MAGIC, 0, 1, new byte[1]).plain(RESPONSE_MAGIC, 0, 1),
            new Script().plain(RESPONSE_MAGIC, 0, 2, new byte[] {1, 0, 0, 0, 0, 0, 0, 0, -1}),
            new Script()
                .with(Script.THEN_WAIT)
                .plain(RESPONSE_MAGIC, Status.LOST, 0)
                .plain(0, 0, 1),
            new Script().frame(REJECT, 0, Status.OVERLOADED, 0))
        .map(Script::toBytes);
  }

  private static Script welcome() {
    return new Script().frame(WELCOME, 0, 0, 0, welcomeBody("(string) -> string"));
  }

  private static byte[] welcomeBody(String signature) {
    Welcome.Entry entry = new Welcome.Entry(TEXT.id(), TEXT.name(), signature);
    return new Welcome(Terms.of(4, 255, 2, 70_000, 400), List.of(entry)).toBytes();
  }
}
