package io.ringcall.tcp.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.ThreadMXBean;
import io.ringcall.internal.link.RefusedException;
import io.ringcall.internal.wire.Status;
import java.lang.management.ManagementFactory;
import java.net.Socket;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What links and strangers may cost. */
class FootprintTest {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void framesAllocateNothing() throws Exception {
    assumeTrue(Backend.current() == Backend.EPOLL);
    Rig.Host host = rig.listen("tcp://127.0.0.1:0?idle=sleep");
    Socket caller = rig.socketTo(host);
    byte[] frame = Frames.ofNative(1, 56);
    caller.getOutputStream().write(frame);
    End service = host.take();
    service.take();
    service.echoes = true;

    int trips = 5000;
    long allocated = 0;
    for (int round = 0; round < 2; round++) {
      long before = Rig.call(service.loop, THREADS::getCurrentThreadAllocatedBytes);
      for (int trip = 0; trip < trips; trip++) {
        caller.getOutputStream().write(frame);
        assertThat(caller.getInputStream().readNBytes(frame.length)).isEqualTo(frame);
      }
      allocated = Rig.call(service.loop, THREADS::getCurrentThreadAllocatedBytes) - before;
    }
    assertThat(allocated / trips).as("bytes a frame").isZero();
  }

  @Test
  void manyPausedLinksHoldLittleEach() throws Exception {
    Rig.Host host = rig.listen("tcp://127.0.0.1:0");
    host.pausesAfterEachFrame = true;
    byte[] burst = Frames.join(Frames.ofPlain(1, 24), new byte[60_000]);
    End service = null;
    for (int i = 0; i < 300; i++) {
      rig.socketTo(host).getOutputStream().write(burst);
      service = host.take();
      service.take();
    }
    assertThat(Rig.lentBytes(service.loop)).isLessThan(10 << 20);
  }

  @Test
  void refusedCallersThatSayNothingAreBounded(@TempDir Path folder) throws Exception {
    String keys = new Certificates(folder).issue("service").options();
    Rig.Host host = rig.listen("tls://127.0.0.1:0?handshake-timeout=10m&" + keys);
    host.refusal = new RefusedException(Status.DENIED, "not on the list");
    for (int i = 0; i < NettyDriver.MAX_STRAY_SOCKETS; i++) {
      rig.socketTo(host);
    }
    assertThat(rig.socketTo(host).getInputStream().read()).isEqualTo(-1);
  }
}
