package io.ringcall.internal.flow;

import static io.ringcall.internal.wire.NativeFrame.HEADER_LENGTH;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.contract.Ends;
import io.ringcall.internal.link.LinkProbe;
import io.ringcall.internal.link.LinkRig;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.RequestTime;
import io.ringcall.internal.wire.Terms;
import io.ringcall.server.Service;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The upload window, frame by frame, against a caller that the test plays. */
class UploadWindowTest extends Ends {
  private static final int SLOT_SIZE = 2048;
  private static final int LENGTH = 100_000;
  private static final DeviceFunction<byte[], Integer> SIZE =
      DeviceFunction.of("size", Codec.bytes(), Codec.of(Integer.class));

  private final LinkRig rig = new LinkRig();
  private LinkProbe caller;

  @BeforeEach
  void connect() throws Exception {
    Service service = basics().handleNow(SIZE, bytes -> bytes.length).build();
    caller = rig.connect(serve(service, "").address());
    Terms terms = Terms.of(2, SLOT_SIZE, 0, 4 << 20, PATIENCE.toMillis());
    send(NativeFrame.HELLO, 0, 0, terms.toBytes());
    assertThat(typesUntil(NativeFrame.WELCOME)).isEmpty();
  }

  @AfterEach
  void disconnect() throws Exception {
    rig.close();
  }

  @Test
  void oneLargeRequestEarnsTheNextItsRoundTrip() throws Exception {
    earnWindow();

    announce(NativeFrame.FLAG_PREPAID);
    sendPieces();
    assertThat(typesUntil(NativeFrame.REPLY)).containsExactly(NativeFrame.WINDOW);
  }

  @Test
  void aCallerThatSpendsWhatItHasGivenBackIsDropped() throws Exception {
    earnWindow();

    send(NativeFrame.WINDOW, 0, 1, new byte[0]);
    announce(NativeFrame.FLAG_PREPAID);
    assertThat(typesUntil(NativeFrame.REJECT)).isEmpty();
  }

  @Test
  void aRequestThatIsRefusedUnreadHasStillSpentItsBytes() throws Exception {
    earnWindow();

    announce(NativeFrame.FLAG_PREPAID, 0);
    assertThat(typesUntil(NativeFrame.REPLY)).isEmpty();
    announce(NativeFrame.FLAG_PREPAID, 0);
    assertThat(nextType()).isEqualTo(NativeFrame.REJECT);
  }

  private void earnWindow() throws InterruptedException {
    announce(0);
    assertThat(typesUntil(NativeFrame.PROCEED)).isEmpty();
    sendPieces();
    assertThat(typesUntil(NativeFrame.REPLY)).containsExactly(NativeFrame.WINDOW);
  }

  private void announce(int flags) {
    announce(flags, PATIENCE.toNanos());
  }

  private void announce(int flags, long leftNanos) {
    byte[] length = new byte[Integer.BYTES];
    Body.allocate(Integer.BYTES).putInt(0, LENGTH).get(length);
    int kind = NativeFrame.kind(NativeFrame.REQUEST, NativeFrame.FLAG_LARGE | flags, 0);
    send(kind, SIZE.id(), RequestTime.pack(System.nanoTime(), leftNanos), length);
  }

  private void sendPieces() {
    int piece = SLOT_SIZE - HEADER_LENGTH;
    for (int at = 0; at < LENGTH; at += piece) {
      send(NativeFrame.PIECE, at, 0, new byte[Math.min(piece, LENGTH - at)]);
    }
  }

  private void send(int kind, int code, long extra, byte[] body) {
    byte[] bytes = new byte[HEADER_LENGTH + body.length];
    ByteBuffer frame = Body.allocate(bytes.length).put(HEADER_LENGTH, body);
    long word = kind == NativeFrame.HELLO ? RequestTime.stamp(System.nanoTime()) : extra;
    NativeFrame.putHeader(frame, 0, bytes.length, kind, 0, code, word);
    frame.get(0, bytes);
    caller.send(bytes);
  }

  /** The types of the frames that come before the next of this type, without heartbeats. */
  private List<Integer> typesUntil(int wanted) throws InterruptedException {
    List<Integer> types = new ArrayList<>();
    for (int type; (type = nextType()) != wanted; ) {
      types.add(type);
    }
    return types;
  }

  private int nextType() throws InterruptedException {
    int type = NativeFrame.type(ByteBuffer.wrap(caller.take()), 0);
    return type == NativeFrame.PING ? nextType() : type;
  }
}
