package io.ringcall.internal.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.internal.link.Link;
import io.ringcall.internal.shm.RingLayout.Side;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.HexFormat;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RingTest {
  private static final int MAX_FRAME = 256;

  private final RingLayout layout = new RingLayout(MAX_FRAME, 1024);
  private final ByteBuffer memory = memoryFor(layout);
  private final RingWriter writer = new RingWriter(memory, layout, Side.CALLER);
  private final RingReader reader = new RingReader(memory, layout, Side.SERVICE);
  private final int ring = layout.ringOffset(Side.CALLER);

  @ParameterizedTest
  @CsvSource({"64,65536,131968", "2048,65536,135936", "65536,262144,656128"})
  void sizesAreThoseOfVersion1(int maxFrameLength, int capacity, int totalLength) {
    assertThat(RingLayout.of(maxFrameLength).capacity()).isEqualTo(capacity);
    assertThat(RingLayout.of(maxFrameLength).totalLength()).isEqualTo(totalLength);
  }

  @Test
  void bytesAreThoseOfVersion1() throws Exception {
    write(new byte[56]);
    write(new byte[] {1, 2, 3});
    reader.advance(reader.peek());
    reader.advance(reader.peek());
    new Doorbell(memory, layout, Side.CALLER).arm(Doorbell.FRAME);
    new Doorbell(memory, layout, Side.SERVICE).arm(Doorbell.FRAME | Doorbell.ROOM);

    assertThat(hex(640, 8)).isEqualTo("3800000000000080");
    assertThat(hex(704, 11)).isEqualTo("0300000001000080010203");
    assertThat(hex(256, 8)).isEqualTo("0500000000000000");
    assertThat(hex(384, 8)).isEqualTo("8000000000000000");
    assertThat(hex(512, 8)).isEqualTo("0700000000000000");
  }

  @ParameterizedTest
  @ValueSource(ints = {64, 65, 120, 121, 250, 256})
  void framesOfAnyLengthArriveWholeAndInOrder(int maxFrame) throws Exception {
    RingLayout tight = new RingLayout(maxFrame, Integer.highestOneBit(4 * maxFrame - 1) << 1);
    ByteBuffer shared = memoryFor(tight);
    RingWriter out = new RingWriter(shared, tight, Side.SERVICE);
    RingReader in = new RingReader(shared, tight, Side.CALLER);
    Random random = new Random(maxFrame);
    Queue<byte[]> sent = new ArrayDeque<>();
    for (int step = 0; step < 20_000; step++) {
      int offset = out.claim(maxFrame);
      if (offset == Link.NO_ROOM) {
        assertThat(sent).as("an empty ring has room").isNotEmpty();
      } else if (random.nextBoolean()) {
        byte[] frame = new byte[random.nextInt(maxFrame + 1)];
        random.nextBytes(frame);
        shared.put(offset, frame);
        out.commit(frame.length);
        sent.add(frame);
      }
      if (random.nextBoolean()) {
        assertThat(read(shared, in)).isEqualTo(sent.poll());
      }
    }
  }

  @Test
  void payloadNeverPassesForAHeader() throws Exception {
    for (long position = 0; position < 4096; position += 64) {
      int offset = writer.claim(MAX_FRAME);
      memory.putInt(offset + 56, 5).putInt(offset + 60, RingLayout.stamp(position + 64));
      writer.commit(1);

      assertThat(read(memory, reader)).hasSize(1);
      assertThat(reader.peek()).isEqualTo(RingReader.EMPTY);
    }
  }

  @Test
  void gatheredFramesAppearTogetherAtTheFlush() throws Exception {
    writer.gather();
    write(new byte[] {1});
    write(new byte[100]);
    assertThat(reader.peek()).isEqualTo(RingReader.EMPTY);

    writer.flush();

    assertThat(read(memory, reader)).containsExactly(1);
    assertThat(read(memory, reader)).hasSize(100);
    assertThat(reader.peek()).isEqualTo(RingReader.EMPTY);
  }

  @Test
  void aFullBurstDoesNotWaitForTheFlush() throws Exception {
    RingLayout usual = RingLayout.of(2048);
    ByteBuffer shared = memoryFor(usual);
    RingWriter out = new RingWriter(shared, usual, Side.CALLER);
    RingReader in = new RingReader(shared, usual, Side.SERVICE);
    out.gather();

    for (int i = 0; i < 16; i++) {
      assertThat(in.peek()).isEqualTo(RingReader.EMPTY);
      out.claim(2048);
      out.commit(56);
    }

    assertThat(in.peek()).isEqualTo(56);
  }

  @ParameterizedTest
  @CsvSource({"56,256", "121,512", "256,1024", "300,4096", "2048,8192"})
  void gatheringChangesNothingButWhenFramesAppear(int maxFrame, int capacity) throws Exception {
    RingLayout tight = new RingLayout(maxFrame, capacity);
    ByteBuffer shared = memoryFor(tight);
    RingWriter out = new RingWriter(shared, tight, Side.CALLER);
    RingReader in = new RingReader(shared, tight, Side.SERVICE);
    Random random = new Random(maxFrame);
    Queue<byte[]> sent = new ArrayDeque<>();
    long position = 0;
    for (int turn = 0; turn < 5000; turn++) {
      for (int frames = random.nextInt(30), at;
          frames > 0 && (at = out.claim(maxFrame)) != Link.NO_ROOM;
          frames--) {
        byte[] frame = new byte[random.nextInt(1 + (random.nextInt(4) == 0 ? maxFrame : 56))];
        random.nextBytes(frame);
        forgeHeaders(frame, position + capacity);
        out.buffer().put(at, frame);
        if (random.nextInt(10) > 0) {
          out.commit(frame.length);
          sent.add(frame);
          position = RingLayout.positionAfter(position, frame.length, capacity - 1);
        }
        if (random.nextBoolean()) {
          out.gather();
        }
      }
      out.flush();
      while (!sent.isEmpty()) {
        assertThat(read(shared, in)).isEqualTo(sent.remove());
      }
      assertThat(in.peek()).isEqualTo(RingReader.EMPTY);
    }
    assertThat(position).isGreaterThan(100L * capacity);
  }

  @Test
  void aClaimTakesNothing() throws Exception {
    assertThat(writer.claim(MAX_FRAME)).isEqualTo(writer.claim(1));
    assertThat(reader.peek()).isEqualTo(RingReader.EMPTY);
  }

  @ParameterizedTest
  @ValueSource(ints = {MAX_FRAME + 1, -1, Integer.MIN_VALUE, Integer.MAX_VALUE})
  void anImpossibleLengthIsRefused(int length) {
    memory.putInt(ring, length).putInt(ring + 4, RingLayout.stamp(0));

    assertThatThrownBy(reader::peek)
        .isInstanceOf(ProtocolException.class)
        .hasMessageContaining(Integer.toUnsignedString(length))
        .hasMessageContaining("slot-size is 256");
  }

  @ParameterizedTest
  @ValueSource(longs = {-64, 1088, Long.MIN_VALUE, Long.MAX_VALUE})
  void anImpossibleReadPositionIsRefused(long position) throws Exception {
    for (int i = 0; i < 16; i++) {
      write(new byte[1]);
    }
    memory.putLong(layout.readPositionOffset(Side.SERVICE), position);

    assertThatThrownBy(() -> writer.claim(1))
        .isInstanceOf(ProtocolException.class)
        .hasMessageContaining("outside 0 to 1024");
  }

  @Test
  void theBellRingsOnceANapAndOnlyForWhatIsAwaited() {
    Doorbell sleeper = new Doorbell(memory, layout, Side.CALLER);
    Doorbell waker = new Doorbell(memory, layout, Side.SERVICE);
    assertThat(waker.mustRing(Doorbell.FRAME)).isFalse();

    sleeper.arm(Doorbell.FRAME);
    assertThat(waker.mustRing(Doorbell.ROOM)).isFalse();
    assertThat(waker.mustRing(Doorbell.FRAME)).isTrue();
    assertThat(waker.mustRing(Doorbell.FRAME)).isFalse();

    sleeper.arm(Doorbell.FRAME | Doorbell.ROOM);
    assertThat(waker.mustRing(Doorbell.ROOM)).isTrue();

    sleeper.arm(Doorbell.FRAME);
    sleeper.disarm();
    assertThat(waker.mustRing(Doorbell.FRAME)).isFalse();
  }

  private void write(byte[] frame) throws ProtocolException {
    writer.buffer().put(writer.claim(frame.length), frame);
    writer.commit(frame.length);
  }

  /** Begins each later line of the frame with the stamp that it would need at that position. */
  private static void forgeHeaders(byte[] frame, long position) {
    ByteBuffer bytes = ByteBuffer.wrap(frame).order(ByteOrder.LITTLE_ENDIAN);
    for (int line = 64; line <= frame.length; line += 64) {
      bytes.putInt(line - 8, 5).putInt(line - 4, RingLayout.stamp(position + line));
    }
  }

  private String hex(int offset, int length) {
    byte[] bytes = new byte[length];
    memory.get(offset, bytes);
    return HexFormat.of().formatHex(bytes);
  }

  private static byte[] read(ByteBuffer memory, RingReader reader) throws ProtocolException {
    int length = reader.peek();
    if (length == RingReader.EMPTY) {
      return null;
    }
    byte[] frame = new byte[length];
    memory.get(reader.frameOffset(), frame);
    reader.advance(length);
    return frame;
  }

  private static ByteBuffer memoryFor(RingLayout layout) {
    return ByteBuffer.allocateDirect(layout.totalLength()).order(ByteOrder.LITTLE_ENDIAN);
  }
}
