package io.ringcall.roce.internal;

import static io.ringcall.roce.internal.FakeRdma.caller;
import static io.ringcall.roce.internal.FakeRdma.service;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.contract.Logged;
import io.ringcall.internal.link.LinkProbe;
import io.ringcall.internal.link.LinkRig;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("rehearsal")
class FallbackTest {
  private static final String FALLBACK = "&fallback=tcp";

  @RegisterExtension final FakeRdma rdma = new FakeRdma();

  private final LinkRig rig = new LinkRig();
  private final Logged logged = new Logged();

  @AfterEach
  void closeRig() throws Exception {
    logged.close();
    rig.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu-roce", "roce"})
  void withNoDeviceEachEndSaysWhatIsMissing(String scheme) {
    rdma.shim.ports.clear();
    assertUnavailable(catchThrowable(() -> rig.listen(service(scheme, ""))), "no RDMA device");
    assertUnavailable(
        catchThrowable(() -> rig.connect(caller(scheme + "://127.0.0.1:1", ""))), "no RDMA device");
  }

  @Test
  void aCallerWithNoRdmaStaysOnTheSocket() throws Exception {
    rdma.shim.ports.remove(0);
    assertFallsBack(rig.echoAt(service("roce", "")), "&slot-size=64");
    assertThat(logged.containing(""))
        .singleElement()
        .asString()
        .contains("staying on the socket", "no RoCE port");
  }

  @Test
  void aServiceWithNoRdmaServesOnlyCallersThatMayFallBack() throws Exception {
    rdma.shim.ports.remove(1);
    LinkRig.Served served = rig.echoAt(service("roce", FALLBACK));
    assertFallsBack(served, "");
    assertThat(logged.containing("")).as("one line at each end").hasSize(2);
    assertUnavailable(
        catchThrowable(() -> rig.connect(caller(served.address(), ""))),
        "the service cannot use RDMA",
        "fallback=tcp");
  }

  @Test
  void aProbeThatIsRefusedFallsBackOrFails() throws Exception {
    LinkRig.Served served = rig.echoAt(service("roce", ""));
    rdma.shim.network = message -> message.with(message.bytes(), 1 << 30, 0).deliver();
    assertFallsBack(served, "");
    assertThat(logged.containing(""))
        .singleElement()
        .asString()
        .contains("probe", "did not get through");
    assertUnavailable(
        catchThrowable(() -> rig.connect(caller(served.address(), ""))), "probe", "4791");
  }

  @Test
  void aProbeThatGetsThroughOnlyOneWayFallsBack() throws Exception {
    rdma.shim.network =
        message -> {
          if (message.from().device().equals(FakeRdma.CALLER)) {
            message.deliver();
          }
        };
    assertFallsBack(rig.echoAt(service("roce", "")), "&handshake-timeout=300ms");
    assertThat(logged.containing("")).singleElement().asString().contains("no answer came");
  }

  @Test
  void whereRdmaWorksNothingFallsBack() throws Exception {
    LinkProbe caller =
        rig.connect(caller(rig.echoAt(service("roce", FALLBACK)).address(), FALLBACK));
    assertThat(caller.link.peer().transport()).isEqualTo("roce");
    assertThat(logged.containing("")).isEmpty();
  }

  private void assertFallsBack(LinkRig.Served served, String options) throws Exception {
    LinkProbe caller = rig.connect(caller(served.address(), FALLBACK + options));
    caller.assertEchoes(Frames.of("roce", 1, 64));
    assertThat(caller.link.peer().transport()).isEqualTo("tcp");
    assertThat(served.nextLink().link.peer().transport()).isEqualTo("tcp");
    rdma.awaitNothingHeld();
  }

  private static void assertUnavailable(Throwable error, String... words) {
    assertThat(error)
        .hasMessageContainingAll(words)
        .isInstanceOfSatisfying(
            DeviceCallException.class, e -> assertThat(e.reason()).isEqualTo(Reason.UNAVAILABLE));
  }
}
