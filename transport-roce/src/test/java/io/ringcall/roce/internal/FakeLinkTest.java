package io.ringcall.roce.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.internal.config.Address;
import io.ringcall.internal.link.LinkProbe;
import io.ringcall.internal.link.LinkRig;
import io.ringcall.jni.internal.Fabric;
import io.ringcall.jni.internal.ShimLayout;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FakeLinkTest extends LinkCases {
  @RegisterExtension final FakeRdma rdma = new FakeRdma();

  @Override
  String service(String scheme, String options) {
    if (scheme.equals("rdma")) {
      rdma.use(Fabric.IWARP);
    }
    return FakeRdma.service(scheme, options);
  }

  @Override
  String caller(Address address, String options) {
    return FakeRdma.caller(address, options);
  }

  @Override
  int laps() {
    return 100;
  }

  @Test
  void messageCountsWrapAround() throws Exception {
    LinkProbe caller =
        rig.connect(caller(rig.echoAt(service("roce", "&loop=one")).address(), "&loop=one"));
    AtomicInteger left = new AtomicInteger(70_000);
    caller.onFrame =
        frame -> {
          if (left.decrementAndGet() > 0) {
            caller.sendOnLoop(frame);
          } else {
            caller.received.add(frame);
          }
        };
    caller.assertEchoes(Frames.of("roce", 1, 40));
  }

  @Test
  void manyLinksShareFewCompletionQueues() throws Exception {
    LinkRig.Served served = rig.echoAt(service("roce", ""));
    for (int i = 0; i < 70; i++) {
      rig.connect(caller(served.address(), "")).assertEchoes(Frames.of("roce", i, 40));
    }
    assertThat(rdma.shim.all(FakeShim.Queues.class)).as("two for each loop").hasSize(4);
    assertThat(rdma.shim.all(FakeDevices.Domain.class)).as("one for each end").hasSize(140);
  }

  @Test
  void linksWorkWithoutEpoll() throws Exception {
    System.setProperty("ringcall.tcp.nio", "true");
    try {
      LinkRig.Served served = rig.echoAt(service("cpu-roce", "&loop=nio&idle=sleep"));
      rig.connect(caller(served.address(), "&loop=nio-caller"))
          .assertEchoes(Frames.of("cpu-roce", 1, 80));
    } finally {
      System.clearProperty("ringcall.tcp.nio");
    }
  }

  @Test
  void aReplyIsPaddedNoFurtherThanItsSlot() throws Exception {
    String ring = "&slot-size=64";
    LinkProbe caller = rig.connect(caller(rig.echoAt(service("cpu-roce", ring)).address(), ring));
    caller.send(Frames.of("cpu-roce", 1, 24));
    assertThat(caller.take()).isEqualTo(Arrays.copyOf(Frames.of("cpu-roce", 1, 24), 64));
  }

  @Test
  void requestsGoRoundTheRingWithExactLengths() throws Exception {
    List<String> writes = new CopyOnWriteArrayList<>();
    rdma.shim.network =
        message -> {
          if (message.opcode() == ShimLayout.WRITE_WITH_IMMEDIATE) {
            writes.add(
                message.remoteOffset() + " " + message.immediate() + " " + message.bytes().length);
          }
          message.deliver();
        };
    String ring = "&slots=2&slot-size=100";
    LinkProbe caller = rig.connect(caller(rig.echoAt(service("cpu-roce", ring)).address(), ring));
    for (int id = 1; id <= 3; id++) {
      Frames.assertEchoes(caller, "cpu-roce", id, 30 + id);
    }
    assertThat(writes).containsExactly("0 0 31", "100 1 32", "0 0 33");
  }

  @ParameterizedTest
  @CsvSource({
    "cpu-roce,64,32,does not fit slots=64",
    "roce,-1,32,does not fit a ring",
    "roce,1,25,a frame of 0 bytes"
  })
  void aPeerThatBreaksTheRulesLosesOnlyItsOwnLink(
      String scheme, int immediate, int length, String error) throws Exception {
    LinkRig.Served served = rig.echoAt(service(scheme, ""));
    LinkProbe bad = rig.connect(caller(served.address(), ""));
    LinkProbe badAtService = served.nextLink();
    LinkProbe good = rig.connect(caller(served.address(), ""));
    served.nextLink();
    rdma.shim.network = message -> message.with(new byte[length], 0, immediate).deliver();
    bad.send(Frames.of(scheme, 1, 32));
    assertThat(badAtService.awaitClosed()).hasMessageContaining(error);
    rdma.shim.network = FakePair.Message::deliver;
    Frames.assertEchoes(good, scheme, 1, 32);
  }
}
