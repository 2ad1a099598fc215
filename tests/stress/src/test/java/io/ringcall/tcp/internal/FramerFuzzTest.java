package io.ringcall.tcp.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.ringcall.DeviceCallException;
import io.ringcall.Dialect;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.PlainFrame;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** Any bytes give the same frames and the same refusal, however TCP cuts them up. */
@SuppressWarnings("ByteBufferBackingArray") // Body.allocate wraps a whole array.
class FramerFuzzTest {
  private static final int SLOT_SIZE = 64;

  @MethodSource("streams")
  @FuzzTest
  void tcpFramer(byte[] stream) {
    for (Dialect dialect : Dialect.values()) {
      List<Object> atOnce = split(stream, dialect, stream.length);
      assertThat(split(stream, dialect, 1)).isEqualTo(atOnce);
      assertThat(split(stream, dialect, 29)).isEqualTo(atOnce);
    }
  }

  static Stream<byte[]> streams() {
    ByteBuffer natives = Body.allocate(100);
    NativeFrame.putHeader(natives, 0, 24, NativeFrame.PING, 0, 0, 0);
    NativeFrame.putHeader(natives, 24, 40, NativeFrame.REQUEST, 1, 2, 3);
    NativeFrame.putHeader(natives, 64, 1 << 20, NativeFrame.REQUEST, 1, 2, 3);
    ByteBuffer plains = Body.allocate(160);
    PlainFrame.putHeader(plains, 0, PlainFrame.REQUEST_MAGIC, 1, 4, 1, 0);
    PlainFrame.putHeader(plains, 28, PlainFrame.REQUEST_MAGIC, 1, SLOT_SIZE - 23, 2, 0);
    PlainFrame.putHeader(plains, 93, PlainFrame.REQUEST_MAGIC, 1, 0, 3, 0);
    return Stream.of(natives.array(), plains.array());
  }

  private static List<Object> split(byte[] stream, Dialect dialect, int bytesPerRead) {
    List<Object> heard = new ArrayList<>();
    Framer framer = new Framer(dialect, SLOT_SIZE, true);
    Framer.Sink sink =
        new Framer.Sink() {
          @Override
          public boolean wantsFrame() {
            return true;
          }

          @Override
          public void onFrame(ByteBuffer buffer, int offset, int length) {
            assertThat(length).isBetween(24, dialect == Dialect.PLAIN ? SLOT_SIZE : 1024);
            heard.add(Body.copy(buffer, offset, length));
          }
        };
    try {
      for (int from = 0, to = 0; to < stream.length; ) {
        to = Math.min(to + bytesPerRead, stream.length);
        // Exactly what has come, so that reading ahead throws.
        byte[] unread = Arrays.copyOfRange(stream, from, to);
        from += framer.split(Body.allocate(unread.length).put(0, unread), 0, unread.length, sink);
      }
    } catch (DeviceCallException refusal) {
      heard.add(refusal.getMessage());
    }
    return heard;
  }
}
