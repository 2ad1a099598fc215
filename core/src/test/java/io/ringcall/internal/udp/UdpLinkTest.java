package io.ringcall.internal.udp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.contract.Logged;
import io.ringcall.internal.link.LinkProbe;
import io.ringcall.internal.link.LinkRig;
import io.ringcall.internal.link.LinkRig.Served;
import io.ringcall.internal.link.RefusedException;
import io.ringcall.internal.wire.PlainFrame;
import io.ringcall.internal.wire.Status;
import java.net.BindException;
import java.net.ConnectException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class UdpLinkTest {
  private static final String ANY_PORT = "udp://127.0.0.1:0";

  private final LinkRig rig = new LinkRig();

  @AfterEach
  void closeRig() throws Exception {
    rig.close();
  }

  @Test
  void onlyAWildcardAddressIsWarnedOf() throws Exception {
    try (Logged logged = new Logged()) {
      Served served = rig.listen(ANY_PORT);
      assertThat(logged.containing("is a wildcard")).isEmpty();
      UdpListener.warnIfWildcard(served.address(), InetAddress.getByAddress(new byte[4]));
      assertThat(logged.containing("is a wildcard")).hasSize(1);
    }
  }

  @Test
  void anIpv6WildcardTakesNoIpv4Caller() throws Exception {
    InetAddress wildcard = InetAddress.getAllByName("::")[0];

    assertThat(UdpListener.isOfSameFamily(InetAddress.getAllByName("127.0.0.1")[0], wildcard))
        .isFalse();
    assertThat(UdpListener.isOfSameFamily(InetAddress.getAllByName("::1")[0], wildcard)).isTrue();
  }

  @Test
  void overlappingCallersGetTheirOwnRepliesAtExactLengths() throws Exception {
    Served served = rig.listen(ANY_PORT);
    LinkProbe first = connect(served);
    LinkProbe second = connect(served);

    first.send(request(1, 24));
    LinkProbe firstAtService = served.nextLink();
    second.send(request(2, 384));
    LinkProbe secondAtService = served.nextLink();
    secondAtService.send(secondAtService.take());
    firstAtService.send(firstAtService.take());

    assertThat(first.take()).isEqualTo(request(1, 24));
    assertThat(second.take()).isEqualTo(request(2, 384));
    assertThat(firstAtService.link.peer()).isNotEqualTo(secondAtService.link.peer());
  }

  @Test
  void aLongDatagramIsCutToItsHeaderAndAShortOneIsDropped() throws Exception {
    Served served = rig.listen(ANY_PORT);
    LinkProbe caller = rig.connect(served.address() + "?slot-size=2000");

    caller.send(request(1, 385));
    caller.send(new byte[0]);
    caller.send(Arrays.copyOf(request(2, 24), 23));
    caller.send(request(3, 2000));

    LinkProbe service = served.nextLink();
    assertThat(service.take()).isEqualTo(Arrays.copyOf(request(1, 385), 24));
    assertThat(service.take()).isEqualTo(Arrays.copyOf(request(3, 2000), 24));
  }

  @Test
  void onlyARequestGetsAStrangerALink() throws Exception {
    Served served = rig.echoAt(ANY_PORT);
    LinkProbe caller = connect(served);

    caller.send(new byte[24]);
    caller.assertEchoes(request(1, 24));

    assertThat(served.admitted).hasValue(1);
  }

  @Test
  void aRefusedSourceHearsNothingAndMayTryAgain() throws Exception {
    Served served = rig.echoAt(ANY_PORT);
    LinkProbe known = connect(served);
    LinkProbe refused = connect(served);
    known.assertEchoes(request(1, 24));

    served.refusal = new RefusedException(Status.DENIED, "not you");
    refused.send(request(2, 24));
    known.assertEchoes(request(3, 24));
    served.refusal = null;

    refused.assertEchoes(request(4, 24));
  }

  @Test
  void anEvictedCallerGetsANewLink() throws Exception {
    Served served = rig.echoAt(ANY_PORT);
    LinkProbe caller = connect(served);
    caller.assertEchoes(request(1, 24));

    assertThat(served.nextLink().close()).isNull();

    caller.assertEchoes(request(2, 24));
    assertThat(served.admitted).hasValue(2);
  }

  @Test
  void theSocketOutlivesTheListenerUntilItsLastLinkCloses() throws Exception {
    Served served = rig.echoAt(ANY_PORT);
    LinkProbe caller = connect(served);
    caller.assertEchoes(request(1, 24));

    served.startClosing();
    connect(served).send(request(2, 24));
    caller.assertEchoes(request(3, 24));
    assertThat(served.admitted).hasValue(1);
    assertThat(served.closed).isNotDone();
    assertThatThrownBy(() -> rig.listen(served.address().toString()))
        .isInstanceOf(BindException.class);

    served.nextLink().close();
    served.close();
    rig.echoAt(served.address().toString());
    caller.assertEchoes(request(4, 24));
  }

  @Test
  void aClosedPortFailsTheLink() throws Exception {
    Served served = rig.listen(ANY_PORT);
    LinkProbe caller = connect(served);
    served.close();

    caller.send(request(1, 24));

    assertThat(caller.awaitClosed())
        .isInstanceOf(ConnectException.class)
        .hasMessageContainingAll(served.address().toString(), "port unreachable");
  }

  @Test
  void aFullRingWaitsInTheSocketWhileTheLoopIsBusy() throws Exception {
    Served served = rig.listen(ANY_PORT);
    CompletableFuture<Void> stall = new CompletableFuture<>();
    connect(served).loop.post(stall::join);

    try (DatagramSocket socket = new DatagramSocket()) {
      socket.connect(InetAddress.getLoopbackAddress(), served.address().port());
      for (int id = 0; id < 64; id++) {
        socket.send(new DatagramPacket(request(id, 384), 384));
      }
    } finally {
      stall.complete(null);
    }

    LinkProbe service = served.nextLink();
    for (int id = 0; id < 64; id++) {
      assertThat(service.take()).isEqualTo(request(id, 384));
    }
  }

  @Test
  void settingsThatCannotWorkAreNamed() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> rig.listen(ANY_PORT + "?loops=2"))
        .withMessageContaining("option loops cannot be 2");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> rig.listen(ANY_PORT + "?slot-size=64KiB"))
        .withMessageContainingAll("slot-size", "65536", "65507");
  }

  private LinkProbe connect(Served served) throws Exception {
    return rig.connect(served.address().toString());
  }

  private static byte[] request(int id, int length) {
    ByteBuffer frame = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    PlainFrame.putHeader(frame, 0, PlainFrame.REQUEST_MAGIC, 7, length - 24, id, 0);
    return frame.array();
  }
}
