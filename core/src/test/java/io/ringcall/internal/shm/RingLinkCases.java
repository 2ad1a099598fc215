package io.ringcall.internal.shm;

import static io.ringcall.internal.link.LinkRig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.DeviceCallException;
import io.ringcall.internal.link.Attempt;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkProbe;
import io.ringcall.internal.link.LinkRig;
import io.ringcall.internal.link.LinkRig.Served;
import io.ringcall.internal.link.RefusedException;
import io.ringcall.internal.shm.RingLayout.Side;
import io.ringcall.internal.wire.Status;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds for the links of both {@code shm://} and {@code local://}. */
abstract class RingLinkCases {
  static final byte[] HELLO = {1, 2, 3};

  final LinkRig rig = new LinkRig();

  /** The test's one name, with these options. */
  abstract String address(String options);

  @AfterEach
  void closeRig() throws Exception {
    rig.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "loop=other", "idle=sleep", "idle=spin"})
  void framesCrossManyLapsOnOneLoopOrTwo(String callerOptions) throws Exception {
    rig.echoAt(address(""));
    LinkProbe caller = rig.connect(address(callerOptions));
    List<byte[]> frames = randomFrames(2000, 2048);

    frames.forEach(caller::send);

    for (byte[] frame : frames) {
      assertThat(caller.take()).isEqualTo(frame);
    }
  }

  @Test
  void sleepingEndsWakeForEveryFrame() throws Exception {
    rig.echoAt(address("idle=sleep&loop=service"));
    LinkProbe caller = rig.connect(address("idle=sleep"));

    for (byte[] frame : randomFrames(2000, 64)) {
      caller.assertEchoes(frame);
    }
  }

  @Test
  void aSleepingWriterWakesForRoom() throws Exception {
    Served served = rig.listen(address("idle=sleep&loop=service"));
    LinkProbe caller = rig.connect(address("idle=sleep"));
    LinkProbe service = served.nextLink();
    CompletableFuture<Void> stall = new CompletableFuture<>();
    service.loop.post(stall::join);
    List<byte[]> frames = randomFrames(1000, 2048);

    frames.forEach(caller::send);
    patiently().until(() -> caller.refusedClaims.get() > 0);
    stall.complete(null);

    for (byte[] frame : frames) {
      assertThat(service.take()).isEqualTo(frame);
    }
  }

  @Test
  void parkedLinksAreHeardOnALoopThatNeverSleeps() throws Exception {
    Served served = rig.echoAt(address("idle=spin"));
    List<LinkProbe> callers = new ArrayList<>();
    List<RingLink> links = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      callers.add(rig.connect(address("idle=sleep")));
      links.add((RingLink) served.nextLink().link);
    }
    int napOffset = RingLayout.of(2048).napOffset(Side.SERVICE);
    patiently()
        .until(
            () -> links.stream().filter(l -> l.sendBuffer().getLong(napOffset) != 0).count() == 8);

    for (LinkProbe caller : callers) {
      caller.assertEchoes(HELLO);
    }
  }

  @Test
  void callersSpreadOverTheServersLoops() throws Exception {
    Served served = rig.echoAt(address("loops=2"));

    rig.connect(address("")).assertEchoes(HELLO);
    rig.connect(address("")).assertEchoes(HELLO);

    assertThat(served.nextLink().loop).isNotSameAs(served.nextLink().loop);
  }

  @Test
  void theLowerSlotSizeWins() throws Exception {
    Served served = rig.listen(address("slot-size=512"));

    assertThat(rig.connect(address("")).link.maxFrameLength()).isEqualTo(512);
    assertThat(served.nextLink().link.maxFrameLength()).isEqualTo(512);
    assertThat(rig.connect(address("slot-size=100")).link.maxFrameLength()).isEqualTo(100);
    assertThat(served.nextLink().link.maxFrameLength()).isEqualTo(100);
  }

  @Test
  void gatheredFramesKeepTheirOrderAndOutliveAClose() throws Exception {
    Served served = rig.listen(address("loop=service"));
    LinkProbe caller = rig.connect(address(""));
    LinkProbe service = served.nextLink();
    List<byte[]> frames = new ArrayList<>(randomFrames(10, 56));
    frames.add(5, new byte[1000]);

    caller.loop.post(
        () -> {
          for (byte[] frame : frames) {
            int at = caller.link.claim(frame.length);
            caller.link.sendBuffer().put(at, frame);
            caller.link.commit(frame.length);
          }
          caller.link.close();
        });

    assertThat(service.awaitClosed()).hasMessageContaining("closed the connection");
    assertThat(service.received).containsExactlyElementsOf(frames);
  }

  @Test
  void framesCommittedBeforeCloseAreDelivered() throws Exception {
    Served served = rig.listen(address("loop=service"));
    LinkProbe caller = rig.connect(address(""));
    LinkProbe service = served.nextLink();
    CompletableFuture<Void> stall = new CompletableFuture<>();
    service.loop.post(stall::join);
    List<byte[]> frames = randomFrames(900, 56);

    frames.forEach(caller::send);
    assertThat(caller.close()).isNull();
    stall.complete(null);

    assertThat(service.awaitClosed()).hasMessageContaining("closed the connection");
    assertThat(service.received).containsExactlyElementsOf(frames);
  }

  @Test
  void closingInsideAFrameStopsDeliveryAndSending() throws Exception {
    CompletableFuture<Integer> claim = new CompletableFuture<>();
    Served served =
        rig.listen(
            address(""),
            probe ->
                probe.onFrame =
                    frame -> {
                      probe.received.add(frame);
                      probe.link.close();
                      probe.link.close();
                      claim.complete(probe.link.claim(1));
                    });
    LinkProbe caller = rig.connect(address(""));

    caller.loop.post(() -> randomFrames(3, 56).forEach(caller::sendOnLoop));

    LinkProbe service = served.nextLink();
    assertThat(service.awaitClosed()).isNull();
    assertThat(service.received).hasSize(1);
    assertThat(claim).isCompletedWithValue(Link.NO_ROOM);
    assertThat(caller.awaitClosed()).isInstanceOf(IOException.class);
  }

  @Test
  void aScribbledRingFailsItsOwnLinkAlone() throws Exception {
    Served served = rig.echoAt(address(""));
    LinkProbe vandal = rig.connect(address(""));
    LinkProbe victim = served.nextLink();
    LinkProbe bystander = rig.connect(address(""));

    vandal.loop.post(
        () -> {
          int offset = vandal.link.claim(1);
          vandal.sendOnLoop(HELLO);
          ByteBuffer memory = vandal.link.sendBuffer();
          memory.putInt(offset - RingLayout.RECORD_HEADER_LENGTH, 1 << 30);
        });

    assertThat(victim.awaitClosed()).hasMessageContainingAll("corrupt", "1073741824", "2048");
    bystander.assertEchoes(HELLO);
  }

  @Test
  void aRefusalReachesTheCaller() throws Exception {
    Served served = rig.listen(address(""));

    served.refusal = new RefusedException(Status.OVERLOADED, "max-connections is 1");
    assertThatThrownBy(() -> rig.connect(address("")))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("max-connections is 1");

    served.refusal = new RefusedException(Status.DENIED, "not you");
    assertThatThrownBy(() -> rig.connect(address("")))
        .isInstanceOf(DeviceCallException.class)
        .hasMessageContaining("not you");
  }

  @Test
  void aNameHasOneServerAtATimeAndLinksOutliveIt() throws Exception {
    Served first = rig.echoAt(address(""));
    assertThatThrownBy(() -> rig.listen(address("")))
        .isInstanceOf(BindException.class)
        .hasMessageContaining("already in use");
    LinkProbe caller = rig.connect(address(""));
    caller.assertEchoes(HELLO);

    first.close();

    assertThatThrownBy(() -> rig.connect(address(""))).isInstanceOf(ConnectException.class);
    caller.assertEchoes(HELLO);
    rig.echoAt(address(""));
    rig.connect(address("")).assertEchoes(HELLO);
  }

  @Test
  void aCancelledAttemptHearsNothing() throws Exception {
    rig.echoAt(address(""));

    CompletableFuture<LinkProbe> cancelled = rig.dial(address(""), Attempt::cancel);
    rig.connect(address("")).assertEchoes(HELLO);

    assertThat(cancelled).isNotDone();
  }

  private static List<byte[]> randomFrames(int count, int maxLength) {
    Random random = new Random(count);
    List<byte[]> frames = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      byte[] frame = new byte[random.nextInt(maxLength + 1)];
      random.nextBytes(frame);
      frames.add(frame);
    }
    return frames;
  }
}
