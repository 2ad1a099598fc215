package io.ringcall.internal.shm;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.shm.RingLayout.Side;
import io.ringcall.internal.wire.Body;
import io.ringcall.stress.rig.Logs;
import io.ringcall.stress.rig.NoDriver;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The other process writes anything, anywhere in the shared memory, amid honest traffic. The link
 * stays inside that memory and at worst closes, and its neighbour on the loop notices nothing.
 */
@SuppressWarnings("ByteBufferBackingArray") // Body.allocate wraps a whole array.
class ScribbleFuzzTest {
  private static final RingLayout LAYOUT = new RingLayout(64, 256);

  /** A byte that says which word to overwrite, or else to send a frame; then a value. */
  private static final int STEP_LENGTH = 1 + Long.BYTES;

  private static final int SEND = 255;

  @MethodSource("scribbles")
  @FuzzTest
  void sharedRing(byte[] bytes) throws ProtocolException {
    try (Logs logs = new Logs()) {
      EventLoop loop =
          new EventLoop("rings", () -> 0, created -> new RingDriver(created, new NoDriver()));
      Echo victim = new Echo(loop);
      Echo neighbour = new Echo(loop);
      ByteBuffer steps = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
      while (steps.remaining() >= STEP_LENGTH) {
        int word = Byte.toUnsignedInt(steps.get());
        long value = steps.getLong();
        if (word * Long.BYTES < LAYOUT.totalLength()) {
          victim.memory.putLong(word * Long.BYTES, value);
        } else {
          victim.sendUnlessCorrupt(value);
        }
        neighbour.send(value);
        loop.runUntilIdle();
        assertThat(neighbour.receive()).isEqualTo(value);
      }
      loop.post(victim.link::onPeerGone);
      loop.runUntilIdle();
      assertThat(victim.endings).singleElement().asString().containsAnyOf("corrupt", "closed");
      assertThat(neighbour.endings).isEmpty();
    }
  }

  static Stream<byte[]> scribbles() {
    int firstRecord = LAYOUT.ringOffset(Side.CALLER) / Long.BYTES;
    int readPosition = LAYOUT.readPositionOffset(Side.CALLER) / Long.BYTES;
    long stamp = (long) RingLayout.stamp(0) << Integer.SIZE;
    return Stream.of(
        scribbleThenSend(firstRecord, stamp | 64),
        scribbleThenSend(firstRecord, stamp | 65),
        scribbleThenSend(firstRecord, stamp | 0xFFFF_FFFFL),
        scribbleThenSend(readPosition, Long.MAX_VALUE),
        scribbleThenSend(readPosition, -64),
        scribbleThenSend(LAYOUT.napOffset(Side.CALLER) / Long.BYTES, -1));
  }

  private static byte[] scribbleThenSend(int word, long value) {
    ByteBuffer steps = Body.allocate(8 * STEP_LENGTH).put((byte) word).putLong(value);
    while (steps.hasRemaining()) {
      steps.put((byte) SEND).putLong(steps.position());
    }
    return steps.array();
  }

  /** A service's link that sends back each frame, and the caller's end of its rings. */
  private static final class Echo implements LinkHandler, SideChannel {
    final ByteBuffer memory =
        ByteBuffer.allocateDirect(LAYOUT.totalLength()).order(ByteOrder.LITTLE_ENDIAN);
    final RingLink link;
    final List<Throwable> endings = new ArrayList<>();

    private final RingWriter writer = new RingWriter(memory, LAYOUT, Side.CALLER);
    private final RingReader reader = new RingReader(memory, LAYOUT, Side.CALLER);

    Echo(EventLoop loop) {
      link = new RingLink(loop, new Peer("the peer", "shm"), this, memory, LAYOUT, Side.SERVICE);
      loop.post(() -> link.open(opened -> this));
    }

    void send(long value) throws ProtocolException {
      int at = writer.claim(Long.BYTES);
      if (at != Link.NO_ROOM) {
        memory.putLong(at, value);
        writer.commit(Long.BYTES);
      }
    }

    void sendUnlessCorrupt(long value) {
      try {
        send(value);
      } catch (ProtocolException ownScribble) {
        assertThat(ownScribble).hasMessageContaining("read position");
      }
    }

    long receive() throws ProtocolException {
      assertThat(reader.peek()).isEqualTo(Long.BYTES);
      long value = memory.getLong(reader.frameOffset());
      reader.advance(Long.BYTES);
      return value;
    }

    @Override
    public void onFrame(ByteBuffer buffer, int offset, int length) {
      assertThat(length).isBetween(0, LAYOUT.maxFrameLength());
      assertThat(offset)
          .isBetween(LAYOUT.ringOffset(Side.CALLER), LAYOUT.ringOffset(Side.SERVICE) - length);
      int at = link.claim(length);
      if (at != Link.NO_ROOM) {
        assertThat(at).isBetween(LAYOUT.ringOffset(Side.SERVICE), LAYOUT.totalLength() - length);
        link.sendBuffer().put(at, buffer, offset, length);
        link.commit(length);
        link.flush();
      }
    }

    @Override
    public void onClosed(Throwable cause) {
      endings.add(cause);
    }

    @Override
    public void onWritable() {}

    @Override
    public void onEndOfInput() {}

    @Override
    public void ring() {}

    @Override
    public boolean isTruncated() {
      return false;
    }

    @Override
    public void release() {}
  }
}
