package io.ringcall.server;

import static io.ringcall.internal.wire.NativeFrame.HEADER_LENGTH;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.contract.Gate;
import io.ringcall.internal.link.LinkProbe;
import io.ringcall.internal.link.LinkRig;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.Feature;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.RequestTime;
import io.ringcall.internal.wire.Status;
import io.ringcall.internal.wire.Terms;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A native service against a caller whose every frame the test writes. */
class NativeSessionTest extends Ends {
  private static final Terms TERMS = Terms.of(2, 2048, 0, 4 << 20, PATIENCE.toMillis());

  private final LinkRig rig = new LinkRig();
  private final Gate gate = new Gate();
  private Server server;
  private Device bystander;
  private LinkProbe caller;

  @BeforeEach
  void start() throws Exception {
    server = serve(basics().handle(HELD, gate::handle).build(), "");
    bystander = connect(server, "");
    caller = rig.connect(server.address());
  }

  @AfterEach
  void nobodyElseIsHarmed() throws Exception {
    rig.close();
    expect(bystander.call(SAME, 1), 1);
    assertThat(bystander.stats().reconnections()).isZero();
  }

  @Test
  void refusesAVersionThatItDoesNotSpeak() throws Exception {
    send(NativeFrame.HELLO, 0, 0, new Terms(2, 3, 0, 1, 64, 0, 0, 5000, 1).toBytes());

    expectRejection("one end speaks 2 to 3, the other 1");
  }

  @Test
  void meetsANewerCallerOnVersionOneWithOnlyTheFeaturesThatBothHave() throws Exception {
    send(NativeFrame.HELLO, 0, 0, new Terms(1, 9, -1, 1, 2048, 0, 0, 5000, 1).toBytes());

    Terms granted = Terms.read(next().position(HEADER_LENGTH));
    assertThat(granted.newestVersion()).isEqualTo(1);
    assertThat(granted.features()).isEqualTo(Feature.ALL);
  }

  @Test
  void endsAHandlerAtTheDeadlineWithoutBeingTold() throws Exception {
    hello();
    request(0, HELD.id(), 0, 1_000_000, new byte[4]);

    assertThat(NativeFrame.code(next(), 0)).isIn(Status.TIMEOUT, Status.EXPIRED);
    assertThat(gate.cancels()).isEqualTo(gate.arrivals().size());
  }

  @Test
  void refusesAHugeAnnouncementBeforeItAllocates() throws Exception {
    hello();
    request(0, ECHO.id(), NativeFrame.FLAG_LARGE, PATIENCE.toNanos(), new byte[] {-1, -1, -1, -1});

    ByteBuffer reply = next();
    assertThat(NativeFrame.code(reply, 0)).isEqualTo(Status.ARGUMENTS_TOO_LARGE);
    assertThat(textOf(reply)).contains("4294967295", "4194304", "max-message");
    assertThat(server.stats().heldBytes()).isZero();
  }

  @Test
  void takesMemoryForALongMessageBeforeItAsksForThePieces() throws Exception {
    hello();
    request(0, ECHO.id(), NativeFrame.FLAG_LARGE, PATIENCE.toNanos(), new byte[] {0, 0, 16, 0});

    assertThat(NativeFrame.type(next(), 0)).isEqualTo(NativeFrame.PROCEED);
    assertThat(server.stats().heldBytes()).isEqualTo(1 << 20);
    send(NativeFrame.CANCEL, 0, 0, new byte[0]);
    assertThat(NativeFrame.code(next(), 0)).isEqualTo(Status.CANCELLED);
    assertThat(server.stats().heldBytes()).isZero();
  }

  @Test
  void dropsACallerThatUsesASlotTwice() throws Exception {
    hello();
    request(1, HELD.id(), 0, PATIENCE.toNanos(), new byte[4]);
    request(1, HELD.id(), 0, PATIENCE.toNanos(), new byte[4]);

    expectRejection("index 1 before it has read the reply");
    until(() -> gate.cancels() == 1);
  }

  @Test
  void dropsACallerThatExceedsItsSlots() throws Exception {
    hello();
    request(2, SAME.id(), 0, PATIENCE.toNanos(), new byte[4]);

    expectRejection("beyond the agreed 2 slots");
  }

  @Test
  void dropsACallerThatSkipsTheHandshake() throws Exception {
    request(0, SAME.id(), 0, PATIENCE.toNanos(), new byte[4]);

    expectRejection("type 6 is not expected");
  }

  @Test
  void letsTheFactoryOfServicesTurnACallerAway() {
    Server picky =
        track(
            Server.bind(
                    listenAddress(),
                    who -> {
                      throw DeviceCallException.denied("not today");
                    })
                .block(PATIENCE));
    Device device = track(deviceAt(picky.address(), "").build());

    expectFailure(device.ready(), Reason.DENIED, false, "not today");
    expectFailure(device.call(SAME, 1), Reason.DENIED, false, "not today");
  }

  private void hello() throws InterruptedException {
    send(NativeFrame.HELLO, 0, 0, TERMS.toBytes());
    assertThat(NativeFrame.type(next(), 0)).isEqualTo(NativeFrame.WELCOME);
  }

  private void request(int id, int function, int flags, long leftNanos, byte[] body) {
    int kind = NativeFrame.kind(NativeFrame.REQUEST, flags, 0);
    send(kind, id, function, RequestTime.pack(System.nanoTime(), leftNanos), body);
  }

  private void send(int kind, int id, int code, byte[] body) {
    send(kind, id, code, RequestTime.stamp(System.nanoTime()), body);
  }

  private void send(int kind, int id, int code, long extra, byte[] body) {
    byte[] bytes = new byte[HEADER_LENGTH + body.length];
    ByteBuffer frame = Body.allocate(bytes.length).put(HEADER_LENGTH, body);
    NativeFrame.putHeader(frame, 0, bytes.length, kind, id, code, extra);
    frame.get(0, bytes);
    caller.send(bytes);
  }

  private ByteBuffer next() throws InterruptedException {
    byte[] bytes = caller.take();
    ByteBuffer frame = Body.copy(ByteBuffer.wrap(bytes), 0, bytes.length);
    return NativeFrame.type(frame, 0) == NativeFrame.PING ? next() : frame;
  }

  private void expectRejection(String text) throws Exception {
    ByteBuffer frame = next();
    assertThat(NativeFrame.type(frame, 0)).isEqualTo(NativeFrame.REJECT);
    assertThat(textOf(frame)).contains(text);
    caller.awaitClosed();
  }

  private static String textOf(ByteBuffer frame) {
    return Body.text(frame, HEADER_LENGTH, frame.capacity() - HEADER_LENGTH);
  }
}
