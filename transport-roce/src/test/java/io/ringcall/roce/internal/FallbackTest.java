package io.ringcall.roce.internal;

import static io.ringcall.roce.internal.FakeRdma.caller;
import static io.ringcall.roce.internal.FakeRdma.service;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.internal.link.LinkProbe;
import io.ringcall.internal.link.LinkRig;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FallbackTest {
  private static final String FALLBACK = "&fallback=tcp";

  @RegisterExtension final FakeRdma rdma = new FakeRdma();

  private final LinkRig rig = new LinkRig();
  private final Logger logger = Logger.getLogger("io.ringcall");
  private final List<String> warnings = new CopyOnWriteArrayList<>();
  private final Handler recorder =
      new Handler() {
        @Override
        public void publish(LogRecord line) {
          if (line.getLevel().equals(Level.WARNING)) {
            warnings.add(line.getMessage());
          }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
      };

  @BeforeEach
  void recordWarnings() {
    logger.addHandler(recorder);
  }

  @AfterEach
  void closeRig() throws Exception {
    logger.removeHandler(recorder);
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
    assertThat(warnings)
        .singleElement()
        .asString()
        .contains("staying on the socket", "no RoCE port");
  }

  @Test
  void aServiceWithNoRdmaServesOnlyCallersThatMayFallBack() throws Exception {
    rdma.shim.ports.remove(1);
    LinkRig.Served served = rig.echoAt(service("roce", FALLBACK));
    assertFallsBack(served, "");
    assertThat(warnings).as("one line at each end").hasSize(2);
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
    assertThat(warnings).singleElement().asString().contains("probe", "did not get through");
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
    assertThat(warnings).singleElement().asString().contains("no answer came");
  }

  @Test
  void whereRdmaWorksNothingFallsBack() throws Exception {
    LinkProbe caller =
        rig.connect(
            caller(
                rig.echoAt(service("roce", FALLBACK)).address(),
                FALLBACK + "&handshake-timeout=2m"));
    assertThat(caller.link.peer().transport()).isEqualTo("roce");
    assertThat(warnings).isEmpty();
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
