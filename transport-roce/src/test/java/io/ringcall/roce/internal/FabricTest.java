package io.ringcall.roce.internal;

import static io.ringcall.roce.internal.FakeRdma.CALLER;
import static io.ringcall.roce.internal.FakeRdma.CALLER_GID;
import static io.ringcall.roce.internal.FakeRdma.LINK_LOCAL;
import static io.ringcall.roce.internal.FakeRdma.SERVICE;
import static io.ringcall.roce.internal.FakeRdma.SERVICE_GID;
import static io.ringcall.roce.internal.FakeRdma.caller;
import static io.ringcall.roce.internal.FakeRdma.infiniband;
import static io.ringcall.roce.internal.FakeRdma.port;
import static io.ringcall.roce.internal.FakeRdma.service;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.DeviceCallException;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.link.LinkProbe;
import io.ringcall.internal.link.LinkRig;
import io.ringcall.jni.internal.Fabric;
import io.ringcall.jni.internal.Gid;
import io.ringcall.jni.internal.PeerPath;
import io.ringcall.jni.internal.Port;
import io.ringcall.jni.internal.Port.Subnet;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Setting {@code rdma://} up on each fabric, and between two. */
class FabricTest {
  @RegisterExtension final FakeRdma rdma = new FakeRdma();

  private final LinkRig rig = new LinkRig();

  @AfterEach
  void closeRig() throws Exception {
    rig.close();
  }

  @ParameterizedTest
  @CsvSource({"roce,rdma", "rdma,roce"})
  void onRoceTheTwoSchemesCallEachOther(String serviceScheme, String callerScheme)
      throws Exception {
    int port = rig.echoAt(service(serviceScheme, "")).address().port();
    LinkProbe caller = rig.connect(caller(callerScheme + "://127.0.0.1:" + port, ""));
    Frames.assertEchoes(caller, "roce", 1, 24);
    assertThat(caller.link.peer().transport()).isEqualTo(callerScheme);
  }

  @ParameterizedTest
  @EnumSource(names = {"INFINIBAND", "IWARP"})
  void roceStaysOnRoceAndPointsToRdma(Fabric fabric) throws Exception {
    rdma.set(port(fabric, CALLER, CALLER_GID));
    Address address = rig.echoAt(service("roce", "")).address();
    assertThatThrownBy(() -> rig.connect(caller(address, "")))
        .hasMessageContainingAll("no RoCE port", "use rdma://", fabric.toString());
    assertThatThrownBy(() -> rig.connect(caller("rdma://127.0.0.1:" + address.port(), "")))
        .hasMessageContainingAll("the caller is on " + fabric, "listen on rdma://");
  }

  @Test
  void endsOnDifferentFabricsSaySoOrFallBack() throws Exception {
    rdma.set(port(Fabric.IWARP, SERVICE, SERVICE_GID));
    Address address = rig.echoAt(service("rdma", "")).address();
    assertThatThrownBy(() -> rig.connect(caller(address, "")))
        .isInstanceOf(DeviceCallException.class)
        .hasMessageContainingAll("no RoCE port", "iWARP");
    assertThat(rig.connect(caller(address, "&fallback=tcp")).link.peer().transport())
        .isEqualTo("tcp");
  }

  @Test
  void aVendorsOwnFabricIsNamedAndNotUsed() {
    rdma.use(Fabric.OTHER);
    assertThatThrownBy(() -> rig.listen(service("rdma", "")))
        .hasMessageContainingAll("no RoCE or InfiniBand or iWARP port", "a vendor's own fabric");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void infinibandRoutesByLidInTheNamedPartition(boolean needsGlobalHeader) throws Exception {
    rdma.set(infiniband(CALLER, LINK_LOCAL, new Subnet(5, false, List.of(0xFFFF, 0, 0x0012))));
    rdma.set(
        infiniband(
            SERVICE,
            LINK_LOCAL,
            new Subnet(0xBFFF, needsGlobalHeader, List.of(0xFFFF, 0x0012, 0, 0x8012))));
    String options = "&pkey=0x12&service-level=11";
    Frames.assertEchoes(
        rig.connect(caller(rig.echoAt(service("rdma", options)).address(), options)),
        "rdma",
        1,
        2000);

    PeerPath route = rdma.pair(CALLER).route;
    assertThat(route.target().lid()).isEqualTo(0xBFFF);
    assertThat(route.target().global()).isEqualTo(needsGlobalHeader);
    assertThat(route.serviceLevel()).isEqualTo(11);
    assertThat(rdma.pair(CALLER).partitionIndex).isEqualTo(2);
    assertThat(rdma.pair(SERVICE).partitionIndex).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "0 | 0x8012 | ''         | P_Key 0x7fff, and the peer 0x8012",
        "0 | 0x7fff | ''         | either is a full member",
        "0 | 0xffff | &pkey=0x13 | partition pkey=0x0013: fake0 port 1: active, InfiniBand, MTU 4096, LID 5, P_Keys [0xffff]",
        "1 | 0xffff | ''         | does not cross InfiniBand routers"
      })
  void infinibandEndsThatCannotMeetSayWhy(
      int subnet, String callersKey, String options, String error) throws Exception {
    rdma.set(
        infiniband(
            CALLER,
            LINK_LOCAL + subnet,
            new Subnet(5, false, List.of(Integer.decode(callersKey)))));
    rdma.set(infiniband(SERVICE, LINK_LOCAL, new Subnet(6, false, List.of(0x7FFF))));
    Address address = rig.echoAt(service("rdma", "")).address();
    assertThatThrownBy(() -> rig.connect(caller(address, options)))
        .isInstanceOf(DeviceCallException.class)
        .hasMessageContaining(error);
  }

  @Test
  void anIpoibAddressChoosesAmongInfinibandPorts() throws Exception {
    rdma.use(Fabric.INFINIBAND);
    Address address = rig.echoAt(service("rdma", "")).address();
    assertThatThrownBy(() -> rig.connect(address.toString()))
        .hasMessageContainingAll("several", "ib-device");

    Port bare = rdma.shim.port(CALLER);
    List<Gid> ipoib = List.of(Gid.of(InetAddress.getLoopbackAddress()));
    rdma.set(
        new Port(CALLER, 1, Fabric.INFINIBAND, "active", 4096, bare.gids(), ipoib, bare.subnet()));
    rig.connect(address.toString());
    assertThat(rdma.pair(CALLER).route.target().lid())
        .isEqualTo(rdma.shim.port(SERVICE).subnet().lid());
  }

  @Test
  void eachFailedStepOfRdmaCmIsNamedAndUndone() throws Exception {
    rdma.use(Fabric.IWARP);
    LinkRig.Served served = rig.echoAt(service("rdma", ""));
    for (String step :
        List.of(
            "createChannel",
            "createId",
            "listen",
            "resolveAddress",
            "resolveRoute",
            "connect",
            "accept")) {
      rdma.shim.fail(step, FakeDevices.EINVAL);
      assertThatThrownBy(() -> rig.connect(caller(served.address(), "")))
          .as(step)
          .hasMessageContaining("rdma_");
      LinkRig.patiently().until(() -> served.pendingAdmissions.get() == 0);
      rdma.awaitNothingHeld();
      rdma.shim.mend();
    }
    Frames.assertEchoes(rig.connect(caller(served.address(), "")), "rdma", 1, 24);
  }

  @Test
  void anIwarpCallerThatNeverConnectsIsDropped() throws Exception {
    rdma.use(Fabric.IWARP);
    int port = rig.echoAt(service("rdma", "&handshake-timeout=500ms")).address().port();
    SetUpFrame.Extension iwarp =
        new SetUpFrame.Extension(Fabric.IWARP, 0, 0, false, SetUpFrame.NO_INVITATION, 1L << 40);
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket
          .getOutputStream()
          .write(
              SetUpFrame.terms(
                      SetUpFrame.OFFER,
                      new SetUpFrame.PairTerms(2048, 7, 8, 9, 1024, CALLER_GID, iwarp))
                  .array());
      assertThat(socket.getInputStream().readAllBytes().length)
          .as("ACCEPT, unless time ran out first")
          .isIn(88, 0);
    }
    rdma.awaitNothingHeld();
  }
}
