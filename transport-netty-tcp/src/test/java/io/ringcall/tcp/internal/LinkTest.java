package io.ringcall.tcp.internal;

import static io.ringcall.contract.Ends.until;
import static io.ringcall.tcp.internal.Frames.join;
import static io.ringcall.tcp.internal.Frames.ofNative;
import static io.ringcall.tcp.internal.Frames.ofPlain;
import static io.ringcall.tcp.internal.Rig.result;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.netty.util.NetUtil;
import io.ringcall.Dialect;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.RefusedException;
import io.ringcall.internal.link.Rejection;
import io.ringcall.internal.wire.Status;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.NetworkInterface;
import java.net.Socket;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a link promises. Subclasses repeat it on NIO and under TLS. */
class LinkTest {
  private static final int LARGEST = 64 * 1024;
  private static final int MORE_THAN_A_KERNEL_HOLDS = 400;

  @RegisterExtension final Rig rig = new Rig();

  String serviceAt(String place, String options) {
    return "tcp://" + place + "?" + options;
  }

  String callerOf(Rig.Host host, String options) {
    return host.address() + "?" + options;
  }

  /** A caller that is not Ringcall. */
  Socket foreignCaller(Rig.Host host) throws Exception {
    return rig.socketTo(host);
  }

  @ParameterizedTest
  @ValueSource(strings = {"idle=sleep", "idle=adaptive"})
  void framesOfEverySizeArriveInOrder(String idle) throws Exception {
    Rig.Host host = listen(idle);
    End caller = rig.dial(callerOf(host, idle + "&slot-size=64KiB")).end();
    byte[][] frames =
        IntStream.range(0, 200)
            .mapToObj(id -> ofNative(id, 24 + id * id * 31 % (LARGEST - 24)))
            .toArray(byte[][]::new);
    caller.send(frames);
    End service = host.take();
    service.send(frames);
    for (byte[] frame : frames) {
      assertThat(service.take()).isEqualTo(frame);
      assertThat(caller.take()).isEqualTo(frame);
    }
    assertThat(service.link.dialect()).isEqualTo(Dialect.NATIVE);
    assertThat(service.link.peer().address()).startsWith(host.address().scheme() + "://127.0.0.1:");
    assertThat(caller.link.peer().address()).isEqualTo(host.address().toString());
    until(() -> Rig.lentBytes(service.loop) + Rig.lentBytes(caller.loop) == 0);
  }

  @Test
  void aPausedReaderPushesBackOnItsSenderAndLosesNothing() throws Exception {
    Rig.Host host = listen("");
    host.pausesAfterEachFrame = true;
    End caller = rig.dial(callerOf(host, "slot-size=64KiB")).end();
    byte[] frame = ofNative(1, LARGEST);
    caller.send(copies(frame, MORE_THAN_A_KERNEL_HOLDS));
    End service = host.take();
    for (int taken = 0; taken < MORE_THAN_A_KERNEL_HOLDS; taken++) {
      assertThat(service.take()).isEqualTo(frame);
      if (taken < 20) {
        assertThat(caller.unsent()).isPositive();
        assertThat(Rig.lentBytes(caller.loop) + Rig.lentBytes(service.loop)).isLessThan(1 << 20);
        assertThat(service.frames).isEmpty();
      }
      service.setReading(true);
    }
  }

  @Test
  void aHalfClosedCallerGetsAllItsAnswers() throws Exception {
    Rig.Host host = listen("slot-size=64KiB");
    host.pausesAfterEachFrame = true;
    host.closesAtEndOfInput = false;
    Socket caller = sendAsForeigner(host, join(copies(ofPlain(1, 20_000), 5)));
    caller.getOutputStream().write(Arrays.copyOf(ofPlain(2, 40), 30));
    caller.shutdownOutput();
    End service = host.take();
    for (int taken = 0; taken < 5; taken++) {
      assertThat(service.take()).isEqualTo(ofPlain(1, 20_000));
      service.setReading(true);
    }
    assertThat(result(service.framesAtEndOfInput)).isEqualTo(5);
    assertThat(service.link.dialect()).isEqualTo(Dialect.PLAIN);

    byte[] answer = ofPlain(3, LARGEST);
    service.send(copies(answer, MORE_THAN_A_KERNEL_HOLDS));
    for (int taken = 0; taken < MORE_THAN_A_KERNEL_HOLDS; taken++) {
      assertThat(caller.getInputStream().readNBytes(LARGEST)).isEqualTo(answer);
    }
    service.close();
    assertThat(caller.getInputStream().read()).isEqualTo(-1);
    assertThat(result(service.closed)).isNull();
  }

  @Test
  void closingSendsWhatWasCommittedDespiteUnreadInput() throws Exception {
    Rig.Host host = listen("");
    host.pausesAfterEachFrame = true;
    Socket caller = sendAsForeigner(host, ofPlain(1, 100));
    End service = host.take();
    service.take();
    caller.getOutputStream().write(join(copies(ofPlain(2, 100), 900)));
    byte[] last = ofPlain(3, 384);
    Rig.run(
        service.loop,
        () -> {
          int offset = service.link.claim(last.length);
          service.link.sendBuffer().put(offset, last);
          service.link.commit(last.length);
          service.link.close();
          assertThat(service.link.claim(24)).isEqualTo(Link.NO_ROOM);
        });
    assertThat(caller.getInputStream().readAllBytes()).isEqualTo(last);
    caller.close();
    assertThat(result(service.closed)).isNull();
    assertThat(service.frames).isEmpty();
  }

  @Test
  void closingEndsAlthoughThePeerNeverReads() throws Exception {
    Rig.Host host = listen("");
    sendAsForeigner(host, ofNative(1, 24));
    End service = host.take();
    service.send(copies(ofNative(2, LARGEST), MORE_THAN_A_KERNEL_HOLDS));
    result(service.foundNoRoom);
    service.close();
    assertThat(result(service.closed)).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET /health HTTP/1.1", "HEAD / HTTP/1.0", "PRI * HTTP/2.0"})
  void anHttpProbeIsAnsweredAndNeverBecomesALink(String request) throws Exception {
    Rig.Host host = listen("");
    Socket probe = foreignCaller(host);
    probe.getOutputStream().write((request + "\r\nHost: probe\r\n\r\n").getBytes(US_ASCII));
    assertThat(new String(probe.getInputStream().readAllBytes(), US_ASCII))
        .startsWith("HTTP/1.1 400 ");

    sendAsForeigner(host, ofPlain(1, 24));
    assertThat(host.take().take()).as("the first link's first frame").isEqualTo(ofPlain(1, 24));
  }

  @Test
  void aWrongMagicCanStillBeAnswered() throws Exception {
    Rig.Host host = listen("");
    host.closesAtEndOfInput = false;
    Socket caller = sendAsForeigner(host, join(new byte[24], ofPlain(1, 24)));
    End service = host.take();
    assertThat(result(service.framesAtEndOfInput)).isEqualTo(1);
    service.send(ofPlain(2, 24));
    service.close();
    assertThat(caller.getInputStream().readAllBytes()).isEqualTo(ofPlain(2, 24));
    assertThat(service.frames).containsExactly(new byte[24]);
  }

  @Test
  void aBadNativeFrameFailsItsLinkAfterTheGoodOnes() throws Exception {
    Rig.Host host = listen("");
    foreignCaller(host)
        .getOutputStream()
        .write(join(ofNative(1, 30), new byte[1], ofNative(2, 30)));
    End service = host.take();
    assertThat(result(service.closed)).hasMessageContaining("may not be a Ringcall native end");
    assertThat(service.frames).containsExactly(ofNative(1, 30));
  }

  @Test
  void aVanishedPeerFailsTheLinkOfASender() throws Exception {
    Rig.Host host = listen("");
    host.closesAtEndOfInput = false;
    Socket caller = sendAsForeigner(host, ofNative(1, 24));
    End service = host.take();
    caller.close();
    service.send(copies(ofNative(2, LARGEST), MORE_THAN_A_KERNEL_HOLDS));
    assertThat(result(service.closed)).isInstanceOf(IOException.class);
  }

  @Test
  void aRefusedCallerReadsWhy() throws Exception {
    Rig.Host host = listen("");
    host.refusal = new RefusedException(Status.DENIED, "not on the list");
    End caller = rig.dial(callerOf(host, "slot-size=64")).end();
    caller.send(ofNative(1, 64));
    byte[] frame = caller.take();
    assertThat(Rejection.read(Frames.view(frame), 0, frame.length))
        .hasMessageContaining("not on the list");
    assertThat(result(caller.framesAtEndOfInput)).isEqualTo(1);
  }

  @Test
  void aSilentCallerLosesItsAdmission() throws Exception {
    Rig.Host host = listen("handshake-timeout=20ms");
    assertThat(rig.socketTo(host).getInputStream().read()).isEqualTo(-1);
    until(() -> host.admissionsCancelled.get() == 1);
  }

  @Test
  void aClosedListenerDropsSetUpsKeepsLinksAndFreesItsAddress() throws Exception {
    Rig.Host host = listen("handshake-timeout=10m");
    End caller = rig.dial(callerOf(host, "")).end();
    caller.send(ofNative(1, 24));
    End service = host.take();
    Socket silent = rig.socketTo(host);
    until(() -> host.admissionsInSetUp.get() == 1);
    host.close();

    assertThat(rig.dial(callerOf(host, "")).failure()).isInstanceOf(ConnectException.class);
    rig.listen(serviceAt("127.0.0.1:" + host.address().port(), ""));
    assertThat(silent.getInputStream().read()).isEqualTo(-1);
    service.send(ofNative(2, 24));
    assertThat(caller.take()).isEqualTo(ofNative(2, 24));
  }

  @Test
  void aBindErrorNamesTheAddress() throws Exception {
    Rig.Host host = listen("");
    assertThatThrownBy(() -> rig.listen(serviceAt("127.0.0.1:" + host.address().port(), "")))
        .cause()
        .isInstanceOf(BindException.class)
        .hasMessageContaining("in use");
  }

  @Test
  void ipv6Works() throws Exception {
    assumeTrue(NetworkInterface.getByInetAddress(NetUtil.LOCALHOST6) != null);
    Rig.Host host = rig.listen(serviceAt("[::1]:0", ""));
    rig.dial(callerOf(host, "")).end().send(ofNative(1, 24));
    assertThat(host.take().link.peer().address()).contains("://[0:0:0:0:0:0:0:1]:");
  }

  private Socket sendAsForeigner(Rig.Host host, byte[] bytes) throws Exception {
    Socket caller = foreignCaller(host);
    caller.getOutputStream().write(bytes);
    return caller;
  }

  private Rig.Host listen(String options) throws IOException {
    return rig.listen(serviceAt("127.0.0.1:0", options));
  }

  private static byte[][] copies(byte[] frame, int count) {
    byte[][] frames = new byte[count][];
    Arrays.fill(frames, frame);
    return frames;
  }
}
