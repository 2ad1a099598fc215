package io.ringcall.roce.internal;

import static io.ringcall.roce.internal.FakeRdma.CALLER;
import static io.ringcall.roce.internal.FakeRdma.CALLER_GID;
import static io.ringcall.roce.internal.FakeRdma.SERVICE;
import static io.ringcall.roce.internal.FakeRdma.SERVICE_GID;
import static io.ringcall.roce.internal.FakeRdma.caller;
import static io.ringcall.roce.internal.FakeRdma.port;
import static io.ringcall.roce.internal.FakeRdma.service;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.ringcall.DeviceCallException;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.link.LinkProbe;
import io.ringcall.internal.link.LinkRig;
import io.ringcall.internal.link.RefusedException;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Status;
import io.ringcall.jni.internal.Fabric;
import io.ringcall.jni.internal.Gid;
import io.ringcall.jni.internal.Port;
import io.ringcall.jni.internal.Port.GidEntry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Choosing the device, GID and MTU, and each way in which setting up can fail. */
@Tag("faults")
class SetUpTest {
  private static final List<String> STEPS =
      List.of(
          "openDevice",
          "queryDevice",
          "queryPort",
          "queryGids",
          "map",
          "createQueues",
          "createDomain",
          "register",
          "createPair",
          "initialise",
          "post",
          "readyToReceive",
          "readyToSend");

  @RegisterExtension final FakeRdma rdma = new FakeRdma();

  private final LinkRig rig = new LinkRig();

  @AfterEach
  void closeRig() throws Exception {
    rig.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu-roce", "roce"})
  void eachFailedStepIsNamedAndUndone(String scheme) throws Exception {
    LinkRig.Served served = rig.echoAt(service(scheme, ""));
    for (String step : STEPS) {
      rdma.shim.fail(step, FakeDevices.EINVAL);
      Throwable error = catchThrowable(() -> rig.connect(caller(served.address(), "")));
      assertThat(error)
          .as(step)
          .hasMessageFindingMatch("ibv_|mmap|posting work|the service may be full");
      LinkRig.patiently().until(() -> served.pendingAdmissions.get() == 0);
      rdma.awaitNothingHeld();
      rdma.shim.mend();
    }
    Frames.assertEchoes(rig.connect(caller(served.address(), "")), scheme, 1, 24);
  }

  @ParameterizedTest
  @ValueSource(strings = {"createQueues", "register", "createPair"})
  void tooLittleLockedMemoryGivesBytesLimitAndRemedy(String step) throws Exception {
    Address address = rig.echoAt(service("roce", "")).address();
    rdma.shim.fail(step, FakeDevices.ENOMEM);
    assertThatThrownBy(() -> rig.connect(caller(address, "")))
        .isInstanceOf(DeviceCallException.class)
        .hasMessageFindingMatch("needs about \\d{6} more bytes")
        .hasMessageContainingAll("limit is 65536 bytes", "ulimit -l");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu-roce", "roce"})
  void aPeerThatIsSlowToAnswerArpGetsFiveTries(String scheme) throws Exception {
    Address address = rig.echoAt(service(scheme, "")).address();
    rdma.shim.unansweredLookUps.set(4);
    Frames.assertEchoes(rig.connect(caller(address, "")), scheme, 1, 24);
  }

  @Test
  void theGidIsChosenByTypeAndAddressAndAgainOnEachConnection() throws Exception {
    GidEntry linkLocal = new GidEntry(1, true, new Gid(0xFE80L << 48, 1));
    GidEntry other = new GidEntry(3, true, Gid.ofIpv4(0x7F00_0063));
    rdma.set(
        port(
            CALLER,
            4096,
            linkLocal,
            other,
            new GidEntry(10, false, CALLER_GID),
            new GidEntry(11, true, CALLER_GID)));
    String address = caller(rig.echoAt(service("roce", "")).address(), "&local-ip=" + CALLER_GID);
    LinkProbe first = rig.connect(address);
    assertThat(rdma.pair(CALLER).route.gidIndex()).isEqualTo(11);
    first.close();

    rdma.set(port(CALLER, 4096, linkLocal, new GidEntry(5, true, CALLER_GID)));
    rig.connect(address);
    assertThat(rdma.pair(CALLER).route.gidIndex()).isEqualTo(5);

    rdma.set(port(CALLER, 4096, other, new GidEntry(10, false, CALLER_GID)));
    assertThatThrownBy(() -> rig.connect(address))
        .hasMessageContainingAll(
            "local-ip=127.0.0.10", "3=127.0.0.99", "10=127.0.0.10 (not RoCE v2)");
  }

  @Test
  void theDeviceIsFoundByItselfWhereThereIsOneChoice() throws Exception {
    Address address = rig.echoAt(service("roce", "")).address();
    assertThatThrownBy(() -> rig.connect(address.toString()))
        .hasMessageContainingAll("several", "ib-device", CALLER, SERVICE);
    assertThatThrownBy(() -> rig.connect(address + "?ib-device=mlx5_9"))
        .hasMessageContainingAll("mlx5_9", CALLER);

    rdma.set(
        new Port(CALLER, 1, Fabric.ROCE, "down", 4096, List.of(), List.of(), Port.Subnet.NONE));
    assertThatThrownBy(() -> rig.connect(caller(address, "")))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("port is down");
    rig.connect(address.toString()).close();

    rdma.set(port(CALLER, 4096, new GidEntry(1, true, Gid.of(InetAddress.getLoopbackAddress()))));
    rig.connect(address.toString());
    assertThat(rdma.pair(CALLER).route.target().gid())
        .as("the route's source decides")
        .isEqualTo(SERVICE_GID);
  }

  @Test
  void roceAgreesOnTheLowerMtuAndSlotSize() throws Exception {
    rdma.set(port(SERVICE, 1024, new GidEntry(1, true, SERVICE_GID)));
    LinkProbe caller =
        rig.connect(
            caller(rig.echoAt(service("roce", "&slot-size=5000")).address(), "&slot-size=1MiB"));
    assertThat(caller.link.maxFrameLength()).isEqualTo(5000);
    assertThat(rdma.pair(CALLER).route.mtu()).isEqualTo(1024);
    for (int id = 0; id < 99; id++) {
      caller.assertEchoes(Frames.of("roce", id, new int[] {1024, 1025, 4097}[id % 3]));
    }
  }

  @Test
  void cpuRoceRefusesAnMtuThatWouldLoseFramesUnlessItIsGiven() throws Exception {
    rdma.set(port(CALLER, 1024, new GidEntry(1, true, CALLER_GID)));
    Address address = rig.echoAt(service("cpu-roce", "&slot-size=4097&mtu=1024")).address();
    assertThatThrownBy(() -> rig.connect(caller(address, "&slot-size=4097")))
        .hasMessageContainingAll("MTU of 1024", "mtu=1024 at both ends");
    LinkProbe caller = rig.connect(caller(address, "&slot-size=4097&mtu=1024"));
    for (int length : new int[] {1024, 1025, 4097}) {
      Frames.assertEchoes(caller, "cpu-roce", length, length);
    }
  }

  @ParameterizedTest
  @CsvSource({"roce,false,104", "cpu-roce,true,106"})
  void theTrafficClassReachesBothEnds(String scheme, boolean ecn, int trafficClass)
      throws Exception {
    String options = "&dscp=26&service-level=3&ecn=" + ecn;
    rig.connect(caller(rig.echoAt(service(scheme, options)).address(), options));
    for (String device : List.of(CALLER, SERVICE)) {
      assertThat(rdma.pair(device).route.trafficClass()).isEqualTo(trafficClass);
      assertThat(rdma.pair(device).route.serviceLevel()).isEqualTo(3);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "dscp=64,dscp",
    "slots=3,power of two",
    "slots=8192,4096",
    "slots=4096&slot-size=1MiB,limit",
    "local-ip=::1,IPv4",
    "peer-ip=127.0.0.10&slot-size=200,multiple of 128",
    "peer-ip=127.0.0.10&frame-size=385,24 to 384"
  })
  void optionsThatCannotWorkAreRefused(String options, String error) {
    assertThatThrownBy(() -> rig.listen(service("cpu-roce", "&" + options)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(error);
  }

  @Test
  void aRendezvousThatGoesWrongNamesTheStep() throws Exception {
    try (ServerSocket mock = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String address = caller("cpu-roce://127.0.0.1:" + mock.getLocalPort(), "");
      CompletableFuture<LinkProbe> half = rig.dial(address, attempt -> {});
      try (Socket socket = mock.accept()) {
        ByteBuffer hello = ByteBuffer.wrap(socket.getInputStream().readNBytes(12));
        assertThat(hello.getInt(0)).isEqualTo(rdma.pair(CALLER).number);
        assertThat(hello.getInt(8)).isEqualTo(0x7F00_000A);
        socket.getOutputStream().write(new byte[6]);
      }
      assertThatThrownBy(half::join)
          .hasMessageContainingAll("waiting for the service's 12 bytes", "after 6 of");
      rdma.awaitNothingHeld();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu-roce", "roce"})
  void aCallerThatSendsHalfAndFallsSilentIsDropped(String scheme) throws Exception {
    LinkRig.Served served = rig.echoAt(service(scheme, "&handshake-timeout=100ms"));
    try (Socket silent = new Socket(InetAddress.getLoopbackAddress(), served.address().port())) {
      silent.getOutputStream().write(new byte[] {NativeFrame.MARK, 56, 0, 0});
      assertThat(silent.getInputStream().read()).isEqualTo(-1);
    }
  }

  @Test
  void anotherVersionOrSchemeIsRejectedInWords() throws Exception {
    int port = rig.echoAt(service("roce", "")).address().port();
    ByteBuffer offer =
        SetUpFrame.terms(
            SetUpFrame.OFFER, new SetUpFrame.PairTerms(2048, 7, 8, 9, 4096, CALLER_GID));
    assertThat(HexFormat.of().formatHex(bytesOf(offer)))
        .isEqualTo(
            "ca3800008000000001000000000800000000000000000000"
                + "07000000080000000900000000100000"
                + "00000000000000000000ffff7f00000a");
    assertThat(answerTo(port, bytesOf(offer.putInt(8, 2)))).contains("version 2");
    assertThat(answerTo(port, bytesOf(offer.putInt(8, 1).putInt(36, 3)))).contains("MTU 3");
    assertThat(answerTo(port, Frames.of("roce", 1, 24))).contains("this port takes roce://");
  }

  @Test
  void aRefusalReachesTheCaller() throws Exception {
    LinkRig.Served served = rig.echoAt(service("roce", ""));
    served.refusal = new RefusedException(Status.DENIED, "not on the list");
    assertThatThrownBy(() -> rig.connect(caller(served.address(), "&fallback=tcp")))
        .isInstanceOf(DeviceCallException.class)
        .hasMessageContaining("not on the list");
  }

  private static byte[] bytesOf(ByteBuffer frame) {
    byte[] bytes = new byte[frame.capacity()];
    frame.get(0, bytes);
    return bytes;
  }

  private static String answerTo(int port, byte[] frame) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.getOutputStream().write(frame);
      return new String(socket.getInputStream().readAllBytes(), StandardCharsets.ISO_8859_1);
    }
  }
}
