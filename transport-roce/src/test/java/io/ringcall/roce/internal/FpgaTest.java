package io.ringcall.roce.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.contract.Ends;
import io.ringcall.contract.Logged;
import io.ringcall.internal.wire.PlainFrame;
import io.ringcall.jni.internal.CompletionQueues;
import io.ringcall.jni.internal.PeerPath;
import io.ringcall.jni.internal.QueuePair;
import io.ringcall.jni.internal.QueuePair.PairShape;
import io.ringcall.jni.internal.RdmaDevice;
import io.ringcall.jni.internal.ShimLayout;
import io.ringcall.jni.internal.Verbs;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The test plays the FPGA, with a queue pair of its own on the fake. */
class FpgaTest extends Ends {
  private static final int SLOTS = 8;
  private static final int SLOT_SIZE = 128;
  private static final int DEPTH = 256;
  private static final int FRAME_SIZE = 45;

  @RegisterExtension final FakeRdma rdma = new FakeRdma();

  private final List<Integer> runs = new CopyOnWriteArrayList<>();
  private final CountDownLatch thaw = new CountDownLatch(1);
  private final List<Integer> replies = new ArrayList<>();

  private RdmaDevice device;
  private CompletionQueues queues;
  private QueuePair fpga;
  private Server server;
  private int sent;

  @Override
  protected String listenAddress() {
    return "cpu-roce://127.0.0.1:0";
  }

  @BeforeEach
  void connect() throws Exception {
    device = new Verbs(rdma.shim).open(FakeRdma.CALLER);
    queues = new CompletionQueues(device, DEPTH);
    fpga =
        new QueuePair(
            queues,
            1,
            0,
            new PairShape(false, false, DEPTH * SLOT_SIZE, DEPTH * SLOT_SIZE, DEPTH, DEPTH, 0));
    String options =
        "ib-device=%s&peer-ip=%s&remote-qp=%d&slots=%d&slot-size=%d&frame-size=%d"
            .formatted(
                FakeRdma.SERVICE, FakeRdma.CALLER_GID, fpga.number(), SLOTS, SLOT_SIZE, FRAME_SIZE);
    server = serve(Service.builder().handleNow(SAME, this::run).build(), options);
    int pair = server.stats().queuePair().orElseThrow();
    int key = (int) server.stats().remoteKey().orElseThrow();
    fpga.connect(
        new PeerPath(
            1, PeerPath.RemotePair.onRoce(FakeRdma.SERVICE_GID, pair, key), 0, 4096, 0, 0, 0),
        0);
    for (int i = 0; i < DEPTH; i++) {
      fpga.addReceive(i, i * SLOT_SIZE, SLOT_SIZE);
    }
  }

  @AfterEach
  void disconnect() {
    if (device != null) {
      device.close();
    }
  }

  @Test
  void repliesArePaddedAndEchoTheTimestamp() throws Exception {
    thaw.countDown();
    for (int id = 0; id < 5 * SLOTS; id++) {
      send(id, id + 1);
      awaitReplyTo(id);
    }
    assertThat(replies).isEqualTo(runs).hasSize(5 * SLOTS);
    assertThat(server.stats().overruns()).isZero();
    assertThat(server.stats().remoteKey().orElseThrow()).isGreaterThan(Integer.MAX_VALUE);
  }

  @Test
  void whatIsOverwrittenDuringAPauseIsCountedAndTheRestRunsInOrder() throws Exception {
    send(0, 1);
    until(() -> !runs.isEmpty());
    send(1, 101);
    thaw.countDown();
    awaitReplyTo(100);
    assertThat(runs).containsExactly(0, 94, 95, 96, 97, 98, 99, 100);
    assertThat(server.stats().overruns()).isEqualTo(93);
  }

  @Test
  void aSlotOverwrittenAfterItsCompletionWasReadRunsOnceAndInOrder() throws Exception {
    send(0, 3);
    until(() -> !runs.isEmpty());
    send(3, SLOTS + 4);
    thaw.countDown();
    awaitReplyTo(SLOTS + 3);
    assertThat(runs).doesNotHaveDuplicates().isSorted();
    assertThat(runs.size() + server.stats().overruns()).isEqualTo(SLOTS + 4);
  }

  @Test
  void aSlotWhosePayloadIsOverwrittenBeforeItsHeaderNeverRuns() throws Exception {
    send(0, 1);
    until(() -> !runs.isEmpty());
    send(1, 2);
    // Just after the poll that brings request 1, the FPGA laps it, and the card places its bytes
    // last first.
    List<FakePair.Message> held = new ArrayList<>();
    rdma.shim.network = held::add;
    send(2, SLOTS + 2);
    rdma.shim.network = FakePair.Message::deliver;
    FakePair.Message lap = held.remove(SLOTS - 1);
    rdma.shim.afterNextArrivals =
        () -> {
          held.forEach(FakePair.Message::deliver);
          lap.deliverOnlyBytesFrom(PlainFrame.HEADER_LENGTH);
        };
    thaw.countDown();
    awaitReplyTo(SLOTS);
    assertThat(runs).containsExactly(0, 2, 3, 4, 5, 6, 7, 8);
    assertThat(server.stats().overruns()).isEqualTo(1);
  }

  @Test
  void replaysAreDroppedAndAGapGetsNoFiller() throws Exception {
    thaw.countDown();
    for (int id = 0; id <= SLOTS + 1; id++) {
      send(id, id + 1);
      awaitReplyTo(id);
    }
    send(SLOTS + 1, SLOTS + 2);
    send(0, 2);
    send(SLOTS + 4, SLOTS + 5);
    awaitReplyTo(SLOTS + 4);
    assertThat(replies).isEqualTo(runs).doesNotHaveDuplicates().hasSize(SLOTS + 3);
    assertThat(server.stats().overruns()).isEqualTo(2);
  }

  @Test
  void theServerClosesWithItsLinkAndSaysWhy() {
    try (Logged logged = new Logged()) {
      rdma.pair(FakeRdma.SERVICE).breakWith(FakePair.PROTECTION_ERROR);
      server.onClose().block(PATIENCE);
      assertThat(logged.containing("status 4")).singleElement().asString().contains("is closing");
    }
  }

  private int run(int value) {
    runs.add(value);
    hold(thaw);
    return value;
  }

  private void send(int fromId, int toId) throws Exception {
    for (int id = fromId; id < toId; id++) {
      int at = sent++ * SLOT_SIZE;
      PlainFrame.putHeader(
          fpga.outbound(), at, PlainFrame.REQUEST_MAGIC, SAME.id(), 4, id, 1000L + id);
      fpga.outbound().putInt(at + PlainFrame.HEADER_LENGTH, id);
      int slot = id % SLOTS;
      // The packet number wraps in mid-test.
      fpga.addSend(
          id, ShimLayout.WRITE_WITH_IMMEDIATE, at, 64, slot * SLOT_SIZE, (id - 5) << 12 | slot);
    }
    fpga.post();
  }

  private void awaitReplyTo(int lastId) {
    until(
        () -> {
          for (int i = 0, count = queues.poll(false); i < count; i++) {
            int at = (int) queues.id(i) * SLOT_SIZE;
            int id = PlainFrame.id(fpga.inbound(), at);
            assertThat(queues.length(i)).isEqualTo(FRAME_SIZE);
            assertThat(PlainFrame.timestamp(fpga.inbound(), at)).isEqualTo(1000L + id);
            assertThat(fpga.inbound().slice(at + 28, FRAME_SIZE - 28))
                .isEqualTo(ByteBuffer.allocate(FRAME_SIZE - 28));
            replies.add(id);
          }
          return replies.contains(lastId);
        });
  }
}
