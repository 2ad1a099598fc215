package io.ringcall.roce.internal;

import static io.ringcall.roce.internal.FakeRdma.CALLER;
import static io.ringcall.roce.internal.FakeRdma.CALLER_GID;
import static io.ringcall.roce.internal.FakeRdma.SERVICE;
import static io.ringcall.roce.internal.FakeRdma.caller;
import static io.ringcall.roce.internal.FakeRdma.port;
import static io.ringcall.roce.internal.FakeRdma.service;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.DeviceCallException;
import io.ringcall.contract.Ends;
import io.ringcall.contract.Logged;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.link.LinkProbe;
import io.ringcall.internal.link.LinkRig;
import io.ringcall.jni.internal.Fabric;
import io.ringcall.jni.internal.Gid;
import io.ringcall.jni.internal.Port;
import io.ringcall.jni.internal.Port.GidEntry;
import io.ringcall.jni.internal.Port.Subnet;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.scheduler.Schedulers;

/** What real cards, containers and networks do that Soft-RoCE does not. */
class CardTest {
  @RegisterExtension final FakeRdma rdma = new FakeRdma();

  private final LinkRig rig = new LinkRig();

  @AfterEach
  void closeRig() throws Exception {
    rig.close();
  }

  @Test
  void anotherContainersGidIsTakenOnlyIfAnOptionNamesIt() throws Exception {
    List<GidEntry> table =
        List.of(new GidEntry(3, true, Gid.ofIpv4(0x7F00_0063)), new GidEntry(7, true, CALLER_GID));
    rdma.set(
        new Port(CALLER, 1, Fabric.ROCE, "active", 4096, table, List.of(CALLER_GID), Subnet.NONE));
    Address address = rig.echoAt(service("roce", "")).address();
    assertThat(gidIndexOf(caller(address, ""))).isEqualTo(7);

    rdma.set(new Port(CALLER, 1, Fabric.ROCE, "active", 4096, table, List.of(), Subnet.NONE));
    assertThatThrownBy(() -> rig.connect(caller(address, "")))
        .isInstanceOf(DeviceCallException.class)
        .hasMessageContainingAll("3=127.0.0.99 (on no interface of this process)", "gid-index");
    assertThat(gidIndexOf(caller(address, "&gid-index=3"))).isEqualTo(3);
  }

  @Test
  void aGuessAmongVlansAndAServiceLevelThatRoceCutsAreEachLoggedOnce() throws Exception {
    rdma.set(
        port(
            CALLER,
            4096,
            new GidEntry(3, true, CALLER_GID),
            new GidEntry(7, true, Gid.ofIpv4(0x7F00_0064))));
    Address address = rig.echoAt(service("roce", "")).address();
    try (Logged logged = new Logged()) {
      assertThat(gidIndexOf(caller(address, "&local-ip=127.0.0.100"))).isEqualTo(7);
      assertThat(logged.containing("")).isEmpty();
      for (int i = 0; i < 2; i++) {
        rig.connect(caller(address, "&service-level=11"));
      }
      assertThat(logged.containing("local-ip"))
          .singleElement()
          .asString()
          .contains("[127.0.0.10, 127.0.0.100]", "takes 127.0.0.10;");
      assertThat(logged.containing("service-level")).singleElement().asString().contains("11 as 3");
    }
  }

  @Test
  void withNoUnreliablePairsCpuRoceFailsAtOnceAndRoceWorks() throws Exception {
    rdma.shim.hasUnreliablePairs = false;
    assertThatThrownBy(() -> rig.listen(service("cpu-roce", "")))
        .hasMessageContaining("fake1 has no unreliable");
    assertThatThrownBy(() -> rig.connect(caller("cpu-roce://127.0.0.1:1", "")))
        .isInstanceOf(DeviceCallException.class)
        .hasMessageContainingAll("fake0 has no unreliable", "use roce://");
    Frames.assertEchoes(
        rig.connect(caller(rig.echoAt(service("roce", "")).address(), "")), "roce", 1, 24);
  }

  @Test
  void whereLargerCompletionQueuesCannotBeLockedSmallOnesAreAdded() throws Exception {
    rdma.shim.maxLockableCompletions = 2047;
    Address address = rig.echoAt(service("roce", "")).address();
    for (int i = 0; i < 33; i++) {
      Frames.assertEchoes(rig.connect(caller(address, "")), "roce", i, 24);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 5, 60})
  void theCardsRetriesGrowWithLiveness(int seconds) throws Exception {
    String options = "&liveness=" + seconds + "s";
    rig.connect(caller(rig.echoAt(service("roce", options)).address(), options));
    for (String device : List.of(CALLER, SERVICE)) {
      assertThat(Duration.ofNanos(rdma.pair(device).retryNanos))
          .isBetween(Duration.ofSeconds(seconds).dividedBy(2), Duration.ofSeconds(seconds));
    }
  }

  @Test
  void anEmptyWriteFollowsTheLastMessageSoThatItsLossIsSeen() throws Exception {
    LinkProbe caller = rig.connect(caller(rig.echoAt(service("roce", "")).address(), ""));
    List<FakePair.Message> lost = new CopyOnWriteArrayList<>();
    rdma.shim.network =
        message -> {
          if (message.bytes().length == 77 && message.from().device().equals(CALLER)) {
            lost.add(message);
            return;
          }
          if (message.from().device().equals(CALLER) && !lost.isEmpty()) {
            lost.remove(0).deliver();
          }
          message.deliver();
        };
    Frames.assertEchoes(caller, "roce", 1, 77);
  }

  @Test
  void onlyTheNamedDeviceIsOpenedAndNoPairIsMadeForAServiceThatIsDown() throws Exception {
    Address address = rig.echoAt(service("cpu-roce", "")).address();
    rig.connect(caller(address, "")).close();
    int freePort;
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      freePort = socket.getLocalPort();
    }
    rdma.shim.openings.clear();
    rdma.shim.fail("createPair", FakeDevices.EINVAL);
    assertThatThrownBy(() -> rig.connect(caller(address.withPort(freePort), "")))
        .hasMessageContaining("opening the rendezvous");
    assertThat(rdma.shim.openings).containsExactly(CALLER);
  }

  @Test
  void noSendIsInlineBeyondWhatTheCardGranted() throws Exception {
    rdma.shim.silentInlineLimit = 32;
    LinkProbe caller = rig.connect(caller(rig.echoAt(service("roce", "")).address(), ""));
    Frames.assertEchoes(caller, "roce", 1, 33);
    assertThat(rdma.shim.violations).isEmpty();
  }

  @Test
  void loopsTakeDifferentInterruptVectors() throws Exception {
    rig.connect(caller(rig.echoAt(service("roce", "")).address(), ""));
    assertThat(rdma.shim.all(FakeShim.Queues.class))
        .hasSize(2)
        .extracting(FakeShim.Queues::interruptVector)
        .doesNotHaveDuplicates();
  }

  @Test
  void setUpDoesNotWaitForTheApplicationsPool() throws Exception {
    CountDownLatch connected = new CountDownLatch(1);
    try {
      for (int i = 0; i < Schedulers.DEFAULT_BOUNDED_ELASTIC_SIZE; i++) {
        Schedulers.boundedElastic().schedule(() -> Ends.hold(connected));
      }
      Frames.assertEchoes(
          rig.connect(caller(rig.echoAt(service("roce", "")).address(), "")), "roce", 1, 24);
    } finally {
      connected.countDown();
    }
  }

  private int gidIndexOf(String address) throws Exception {
    LinkProbe caller = rig.connect(address);
    int index = rdma.pair(CALLER).route.gidIndex();
    caller.close();
    return index;
  }
}
