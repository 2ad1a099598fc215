package io.ringcall.stress.fuzz;

import static io.ringcall.internal.wire.NativeFrame.CANCEL;
import static io.ringcall.internal.wire.NativeFrame.CREDIT;
import static io.ringcall.internal.wire.NativeFrame.END;
import static io.ringcall.internal.wire.NativeFrame.GOODBYE;
import static io.ringcall.internal.wire.NativeFrame.HELLO;
import static io.ringcall.internal.wire.NativeFrame.ITEM;
import static io.ringcall.internal.wire.NativeFrame.METADATA;
import static io.ringcall.internal.wire.NativeFrame.PIECE;
import static io.ringcall.internal.wire.NativeFrame.PING;
import static io.ringcall.internal.wire.NativeFrame.REQUEST;
import static io.ringcall.internal.wire.PlainFrame.REQUEST_MAGIC;
import static io.ringcall.stress.fuzz.Bystander.COUNT_TEXTS;
import static io.ringcall.stress.fuzz.Bystander.ECHO;
import static io.ringcall.stress.fuzz.Bystander.MIRROR;
import static io.ringcall.stress.fuzz.Bystander.NEVER;
import static io.ringcall.stress.fuzz.Bystander.REPEAT;
import static io.ringcall.stress.fuzz.Bystander.TEXT;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.ringcall.Dialect;
import io.ringcall.internal.link.RefusedException;
import io.ringcall.internal.wire.Metadata;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Status;
import io.ringcall.internal.wire.StreamOpening;
import io.ringcall.internal.wire.Terms;
import io.ringcall.stress.rig.Logs;
import io.ringcall.stress.rig.RawPeer;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** A caller sends a real server anything, from the handshake on, and harms nobody else. */
class BadCallerFuzzTest {
  private static final long MICROS_LEFT = 150_000;
  private static final int FIRST_STREAM = 4;

  @MethodSource("nativeScripts")
  @FuzzTest
  void nativeSession(byte[] script) throws RefusedException {
    play(script, Dialect.NATIVE);
  }

  @MethodSource("plainScripts")
  @FuzzTest
  void plainSession(byte[] script) throws RefusedException {
    play(script, Dialect.PLAIN);
  }

  private static void play(byte[] script, Dialect dialect) throws RefusedException {
    try (Logs logs = new Logs()) {
      Bystander bystander = new Bystander();
      RawPeer peer = RawPeer.calling(bystander.world, Bystander.NAME, dialect, Script.SLOT_SIZE);
      Script.play(script, dialect, peer, bystander.world);
      peer.victim().cut();
      bystander.assertUnharmed();
    }
  }

  static Stream<byte[]> nativeScripts() {
    byte[] metadata = Metadata.encode(Map.of("key", "value"));
    int oneWay = NativeFrame.kind(REQUEST, NativeFrame.FLAG_ONE_WAY, 0);
    int withItems = NativeFrame.kind(REQUEST, NativeFrame.FLAG_ITEMS, 0);
    int withDeadline = withItems | NativeFrame.kind(0, NativeFrame.FLAG_DEADLINE, 0);
    return Stream.of(
            new Script().frame(REQUEST, 0, ECHO.id(), MICROS_LEFT),
            new Script().frame(HELLO, 0, 0, 0, Terms.of(0, 1, -1, -1, 0).toBytes()),
            hello().with(Script.AS_IT_IS).plain(REQUEST_MAGIC, ECHO.id(), 1),
            hello()
                .frame(
                    NativeFrame.kind(REQUEST, 0, metadata.length),
                    0,
                    ECHO.id(),
                    MICROS_LEFT,
                    metadata)
                .frame(REQUEST, 1, TEXT.id(), MICROS_LEFT, new byte[] {1, 0, 0, 0, 0, 0, 0, 0, -1})
                .frame(PING, 0, 0, 0)
                .frame(GOODBYE, 0, 0, 0),
            hello()
                .frame(oneWay, 1, NEVER.id(), MICROS_LEFT)
                .frame(REQUEST, 0, NEVER.id(), MICROS_LEFT)
                .with(Script.THEN_WAIT)
                .frame(CANCEL, 0, 0, 0)
                .frame(REQUEST, 1, NEVER.id(), MICROS_LEFT),
            hello()
                .large(REQUEST, 0, ECHO.id(), MICROS_LEFT, 70_000)
                .large(REQUEST, 1, ECHO.id(), MICROS_LEFT, 20_000)
                .frame(CANCEL, 0, 0, 0)
                .frame(PIECE, 1, 0, 0, new byte[10]),
            hello()
                .large(REQUEST, FIRST_STREAM, REPEAT.id(), 1, 240)
                .frame(PIECE, FIRST_STREAM, 0, 0, new byte[120])
                .with(Script.JAMMED)
                .frame(PIECE, FIRST_STREAM, 120, 0, new byte[120])
                .frame(REQUEST, 0, ECHO.id(), MICROS_LEFT)
                .with(Script.WITH_NEXT)
                .frame(CREDIT, FIRST_STREAM, 264, -1)
                .frame(CANCEL, FIRST_STREAM, 0, 0),
            hello()
                .frame(withItems, FIRST_STREAM, MIRROR.function().id(), 2)
                .frame(ITEM, FIRST_STREAM, 0, 0, new byte[1])
                .large(ITEM, FIRST_STREAM, 0, 0, 240)
                .frame(PIECE, FIRST_STREAM, 0, 0, new byte[120])
                .with(Script.JAMMED)
                .frame(PIECE, FIRST_STREAM, 120, 0, new byte[120])
                .frame(CREDIT, FIRST_STREAM, 25, 1)
                .large(ITEM, FIRST_STREAM, 0, 0, 70_000)
                .with(Script.THEN_WAIT)
                .frame(END, FIRST_STREAM, Status.BAD_ITEMS, 0),
            hello()
                .frame(
                    withDeadline,
                    FIRST_STREAM,
                    COUNT_TEXTS.function().id(),
                    StreamOpening.pack(1, MICROS_LEFT * 1000))
                .frame(withItems, FIRST_STREAM + 1, COUNT_TEXTS.function().id(), 1)
                .frame(ITEM, FIRST_STREAM, 0, 0, new byte[8])
                .frame(ITEM, FIRST_STREAM + 1, 0, 0, new byte[3])
                .with(Script.THEN_WAIT)
                .frame(END, FIRST_STREAM, Status.OK, 0)
                .frame(METADATA, FIRST_STREAM, 1, 0, metadata))
        .map(Script::toBytes);
  }

  static Stream<byte[]> plainScripts() {
    return Stream.of(
            new Script().plain(REQUEST_MAGIC, ECHO.id(), 1, new byte[8]).plain(0, 0, 2),
            new Script().plain(REQUEST_MAGIC, TEXT.id(), 1, new byte[] {9, 0, 0, 0, 0, 0, 0, 0}),
            new Script()
                .plain(REQUEST_MAGIC, NEVER.id(), 1)
                .with(Script.JAMMED | Script.THEN_WAIT)
                .plain(REQUEST_MAGIC, ECHO.id(), 2)
                .plain(REQUEST_MAGIC, REPEAT.id(), 3)
                .plain(REQUEST_MAGIC, 0, 4)
                .with(0)
                .plain(REQUEST_MAGIC, ECHO.id(), 5))
        .map(Script::toBytes);
  }

  private static Script hello() {
    return new Script().frame(HELLO, 0, 0, 0, Terms.of(4, 255, 2, 70_000, 400).toBytes());
  }
}
