package io.ringcall.tcp.internal;

import static io.ringcall.tcp.internal.Frames.join;
import static io.ringcall.tcp.internal.Frames.ofNative;
import static io.ringcall.tcp.internal.Frames.ofPlain;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Dialect;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class FramerTest {
  private static final int SLOT_SIZE = 64;

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 24, 25, 10_000})
  void nativeFramesComeWholeHoweverTheBytesArrive(int step) {
    byte[][] frames = {ofNative(1, 24), ofNative(2, 1024), ofNative(3, 25)};
    assertThat(split(Dialect.NATIVE, join(frames), step)).containsExactly(frames);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 24, 25, 10_000})
  void anOversizedPlainFrameIsItsHeaderAndHarmsNoOther(int step) {
    byte[] oversized = ofPlain(2, SLOT_SIZE + 1);
    assertThat(split(Dialect.PLAIN, join(ofPlain(1, SLOT_SIZE), oversized, ofPlain(3, 24)), step))
        .containsExactly(ofPlain(1, SLOT_SIZE), Arrays.copyOf(oversized, 24), ofPlain(3, 24));
  }

  @Test
  void theLongestPlainPayloadIsSkippedWithoutBeingKept() {
    ByteBuffer bytes = Frames.view(join(ofPlain(1, 24), ofPlain(2, 24))).putInt(8, -1);
    Collector sink = new Collector();
    assertThat(new Framer(Dialect.PLAIN, SLOT_SIZE, true).split(bytes, 0, 48, sink)).isEqualTo(48);
    assertThat(sink.frames).hasSize(1);
  }

  @Test
  void nothingFollowsAWrongMagic() {
    byte[] text = "GET /index.html HTTP/1.1".getBytes(US_ASCII);
    assertThat(split(Dialect.PLAIN, join(ofPlain(1, 30), text, ofPlain(2, 30)), 7))
        .containsExactly(ofPlain(1, 30), text);
  }

  @Test
  void aCallerTakesARequestsMagicAsWrong() {
    Framer framer = new Framer(Dialect.PLAIN, SLOT_SIZE, false);
    framer.split(Frames.view(ofPlain(1, 30)), 0, 30, new Collector());
    assertThat(framer.isLost()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"48", "ca170000", "ca010400", "caffffff"})
  void aBadNativeStartFailsBeforeTheRestArrives(String hex) {
    assertThatThrownBy(() -> split(Dialect.NATIVE, HexFormat.of().parseHex(hex), 1))
        .isInstanceOfSatisfying(
            DeviceCallException.class, e -> assertThat(e.reason()).isEqualTo(Reason.PROTOCOL))
        .hasMessageContaining("may not be a Ringcall native end");
  }

  @ParameterizedTest
  @EnumSource
  void damagedInputGivesTheSameFramesHoweverItIsCut(Dialect dialect) {
    Random random = new Random(1);
    for (int round = 0; round < 2000; round++) {
      byte[][] frames = new byte[6][];
      Arrays.setAll(
          frames,
          id ->
              dialect == Dialect.NATIVE
                  ? ofNative(id, 24 + random.nextInt(60))
                  : ofPlain(id, 24 + random.nextInt(60)));
      byte[] bytes = join(frames);
      for (int damage = 0; damage < 4; damage++) {
        bytes[random.nextInt(bytes.length)] = (byte) random.nextInt(128);
      }
      assertThat(outcome(dialect, bytes, 1 + random.nextInt(40)))
          .isEqualTo(outcome(dialect, bytes, bytes.length));
    }
  }

  private static String outcome(Dialect dialect, byte[] bytes, int step) {
    try {
      return Arrays.deepToString(split(dialect, bytes, step).toArray());
    } catch (DeviceCallException e) {
      return e.getMessage();
    }
  }

  private static List<byte[]> split(Dialect dialect, byte[] bytes, int step) {
    Framer framer = new Framer(dialect, SLOT_SIZE, true);
    Collector sink = new Collector();
    for (int from = 0, to = 0; to < bytes.length; ) {
      to = Math.min(to + step, bytes.length);
      from = framer.split(Frames.view(bytes).limit(to), from, to, sink);
    }
    return sink.frames;
  }

  private static final class Collector implements Framer.Sink {
    final List<byte[]> frames = new ArrayList<>();

    @Override
    public boolean wantsFrame() {
      return true;
    }

    @Override
    public void onFrame(ByteBuffer buffer, int offset, int length) {
      frames.add(Frames.copy(buffer, offset, length));
    }
  }
}
