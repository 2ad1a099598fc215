package io.ringcall.server;

import static io.ringcall.internal.wire.NativeFrame.HEADER_LENGTH;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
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
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.SignalType;

/** A native service against a caller whose every frame the test writes. */
class NativeSessionTest extends Ends {
  private static final Terms TERMS = Terms.of(2, 2048, 1, 4 << 20, PATIENCE.toMillis());
  private static final int STREAM = 2;
  private static final DeviceFunction.WithItems<Integer, Integer, Integer> SLOW =
      intFunction("slow").withItems(Codec.of(Integer.class));

  private final LinkRig rig = new LinkRig();
  private final Gate gate = new Gate();
  private final CompletableFuture<SignalType> endOfItems = new CompletableFuture<>();
  private Server server;
  private Device bystander;
  private LinkProbe caller;

  @BeforeEach
  void start() throws Exception {
    server =
        serve(
            basics()
                .handle(HELD, gate::handle)
                .handle(
                    SLOW,
                    (n, items) ->
                        items.doFinally(endOfItems::complete).concatMap(gate::handle, 0).last())
                .build(),
            "");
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
    request(STREAM + 1, SAME.id(), 0, PATIENCE.toNanos(), new byte[4]);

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

  @Test
  void dropsACallerThatSendsItemsUnasked() throws Exception {
    openStream();
    send(NativeFrame.ITEM, STREAM, 0, new byte[4]);
    send(NativeFrame.ITEM, STREAM, 0, new byte[4]);

    expectRejection("sent more than was asked for");
    assertThat(endOfItems.get()).isNotEqualTo(SignalType.ON_COMPLETE);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 7})
  void dropsACallerWhosePackEndsInsideAnItem(int length) throws Exception {
    openStream();
    send(NativeFrame.PACK, STREAM, 0, Arrays.copyOf(new byte[] {4}, length));

    expectRejection("an item reaches beyond the end of its frame");
  }

  @Test
  void dropsACallerWhosePackHoldsMoreThanWasAskedFor() throws Exception {
    openStream();
    send(NativeFrame.PACK, STREAM, 0, new byte[] {4, 0, 0, 0, 1, 0, 0, 0, 4, 0, 0, 0, 2, 0, 0, 0});

    expectRejection("sent more than was asked for");
  }

  @Test
  void answersAnItemThatItCannotReadAndKeepsTheConnection() throws Exception {
    openStream();
    send(NativeFrame.ITEM, STREAM, 0, new byte[3]);
    send(NativeFrame.END, STREAM, Status.OK, new byte[0]);

    ByteBuffer reply = next();
    assertThat(NativeFrame.code(reply, 0)).isEqualTo(Status.BAD_ITEMS);
    assertThat(textOf(reply)).contains("cannot read an item");
    assertThat(endOfItems.get()).isNotEqualTo(SignalType.ON_COMPLETE);
    request(0, SAME.id(), 0, PATIENCE.toNanos(), new byte[4]);
    assertThat(NativeFrame.code(next(), 0)).isEqualTo(Status.OK);
  }

  @ParameterizedTest
  @ValueSource(ints = {NativeFrame.EAGER_LIMIT, NativeFrame.EAGER_LIMIT + 1})
  void freesALargeItemWhoseConnectionIsLostHalfway(int length) throws Exception {
    openStream();
    byte[] announced = new byte[Integer.BYTES];
    Body.allocate(Integer.BYTES).putInt(0, length).get(0, announced);
    send(NativeFrame.kind(NativeFrame.ITEM, NativeFrame.FLAG_LARGE, 0), STREAM, 0, announced);
    send(NativeFrame.PIECE, STREAM, 0, new byte[1000]);
    until(() -> server.stats().heldBytes() == length);

    caller.close();
    until(() -> server.stats().heldBytes() == 0 && server.stats().runningCalls() == 0);
    assertThat(endOfItems.get()).isNotEqualTo(SignalType.ON_COMPLETE);
  }

  /** Calls {@link #SLOW}, and reads its demand for one item. */
  private void openStream() throws InterruptedException {
    hello();
    int kind = NativeFrame.kind(NativeFrame.REQUEST, NativeFrame.FLAG_ITEMS, 0);
    send(kind, STREAM, SLOW.function().id(), 1, new byte[4]);
    ByteBuffer credit = next();
    assertThat(NativeFrame.type(credit, 0)).isEqualTo(NativeFrame.CREDIT);
    assertThat(NativeFrame.extra(credit, 0)).isEqualTo(1);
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
