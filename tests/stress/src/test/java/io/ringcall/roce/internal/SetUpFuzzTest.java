package io.ringcall.roce.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.stress.rig.NoDriver;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** What the two RDMA schemes read from their sockets. It needs no device. */
class SetUpFuzzTest {
  @MethodSource("rendezvousMessages")
  @FuzzTest
  void cpuRoceRendezvous(byte[] bytes) {
    EventLoop loop = new EventLoop("rendezvous", () -> 0, created -> new NoDriver());
    List<Object> outcomes = new ArrayList<>();
    EmbeddedChannel socket =
        new EmbeddedChannel(new Rendezvous.MessageReader(loop, outcomes::add, outcomes::add));
    for (int at = 0; at < bytes.length; at += 5) {
      socket.writeInbound(Unpooled.copiedBuffer(bytes, at, Math.min(5, bytes.length - at)));
    }
    socket.finishAndReleaseAll();
    loop.runUntilIdle();

    assertThat(outcomes).hasSize(1);
    if (outcomes.get(0) instanceof Rendezvous message) {
      assertThat(message.pair()).isBetween(1, 0xFFFFFF);
      assertThat(bytes).startsWith(ByteBufUtil.getBytes(message.toBytes()));
    } else {
      assertThat(outcomes.get(0)).isInstanceOf(IOException.class);
    }
  }

  @MethodSource("setUpFrames")
  @FuzzTest
  void roceSetUp(byte[] bytes) {
    // The TCP framer passes on nothing shorter than a header.
    byte[] frame = Arrays.copyOf(bytes, Math.max(bytes.length, NativeFrame.HEADER_LENGTH));
    ByteBuffer buffer = Body.allocate(1 + frame.length).put(1, frame);
    assertThat(SetUpFrame.readReason(buffer, 1, frame.length))
        .hasSizeLessThan(SetUpFrame.MAX_LENGTH)
        .doesNotContain("\n", "\r", "\u001b");
    try {
      SetUpFrame.checkVersion(buffer, 1);
      SetUpFrame.PairTerms terms = SetUpFrame.readTerms(buffer, 1, frame.length);
      assertThat(terms.mtu()).isIn(256, 512, 1024, 2048, 4096);
      assertThat(terms.gid().ip()).isNotNull();
      ByteBuffer again = SetUpFrame.terms(SetUpFrame.OFFER, terms);
      assertThat(SetUpFrame.readTerms(again, 0, again.capacity())).isEqualTo(terms);
    } catch (ProtocolException refusal) {
      assertThat(refusal).hasMessageContaining("roce:// set-up");
    }
  }

  static Stream<byte[]> rendezvousMessages() {
    return Stream.of("00000011000012347f000001", "00000011000012340000000000", "000000")
        .map(HexFormat.of()::parseHex);
  }

  static Stream<byte[]> setUpFrames() throws ProtocolException {
    Rendezvous any = Rendezvous.parse(ByteBuffer.wrap(rendezvousMessages().toList().get(0)));
    return Stream.of(
            SetUpFrame.terms(
                SetUpFrame.OFFER, new SetUpFrame.PairTerms(64, 1, 2, 3, 1024, any.gid())),
            SetUpFrame.terms(
                SetUpFrame.ACCEPT, new SetUpFrame.PairTerms(0, -1, 2, 3, 7, any.gid())),
            SetUpFrame.reason(SetUpFrame.DECLINE, new IOException("two\nlines")))
        .map(ByteBuffer::array);
  }
}
