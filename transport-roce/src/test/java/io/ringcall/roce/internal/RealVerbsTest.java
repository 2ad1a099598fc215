package io.ringcall.roce.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.internal.link.LinkRig;
import io.ringcall.jni.internal.CompletionQueues;
import io.ringcall.jni.internal.Gid;
import io.ringcall.jni.internal.QueuePair;
import io.ringcall.jni.internal.QueuePair.Route;
import io.ringcall.jni.internal.QueuePair.Shape;
import io.ringcall.jni.internal.RdmaDevice;
import io.ringcall.jni.internal.RdmaReport;
import io.ringcall.jni.internal.ShimLayout;
import io.ringcall.jni.internal.Verbs;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A short tour of the real shim, which bin/test-roce repeats under AddressSanitizer. */
@Tag("softroce")
class RealVerbsTest {
  private static final int DEPTH = 100;
  private static final int BYTES = 600;

  /** For the run under the sanitizer, where starting JUnit would take longer than the tests. */
  public static void main(String[] arguments) throws Exception {
    int passed = 0;
    for (Method method : RealVerbsTest.class.getDeclaredMethods()) {
      if (method.isAnnotationPresent(Test.class)) {
        method.invoke(new RealVerbsTest());
        passed++;
      }
    }
    System.out.println(passed + " tests passed");
  }

  @Test
  void theReportListsTheGuestsPorts() {
    RdmaReport report = RdmaReport.inspect();
    assertThat(report.obstacle()).isEmpty();
    assertThat(report.lockedMemoryLimit()).hasValue(Long.MAX_VALUE);
    assertThat(report.ports()).hasSize(2);
    assertThat(report.ports().toString())
        .contains("rxe0 port 1: active, Ethernet, MTU 4096", "=" + Guest.CALLER_IP);
  }

  @Test
  void chainsLongerThanABatchArriveAndClosingTheDeviceFreesAll() throws Exception {
    for (int variant = 0; variant < 4; variant++) {
      boolean reliable = variant < 2;
      boolean writes = variant % 2 == 0;
      try (RdmaDevice from = Verbs.system().open("rxe0");
          RdmaDevice to = Verbs.system().open("rxe1")) {
        CompletionQueues arrivals = new CompletionQueues(to, DEPTH);
        Shape shape = new Shape(reliable, writes, DEPTH * BYTES, DEPTH * BYTES, DEPTH, DEPTH, 4096);
        QueuePair sender = new QueuePair(new CompletionQueues(from, DEPTH), 1, shape);
        QueuePair receiver = new QueuePair(arrivals, 1, shape);
        connect(sender, Guest.CALLER_IP, receiver, Guest.SERVICE_IP);
        connect(receiver, Guest.SERVICE_IP, sender, Guest.CALLER_IP);
        for (int i = 0; i < DEPTH; i++) {
          receiver.addReceive(i, i * BYTES, writes ? 0 : BYTES);
          sender.outbound().putInt(i * BYTES, i);
          sender.addSend(
              i,
              writes ? ShimLayout.WRITE_WITH_IMMEDIATE : ShimLayout.SEND,
              i * BYTES,
              4 + i * 6,
              i * BYTES,
              ~i);
        }
        receiver.post();
        arrivals.arm(true);
        sender.post();
        assertAllArrive(arrivals, receiver, writes);
        to.takeNotifications();
        assertThat(arrivals.arm(false)).as("it has fired, and needs arming again").isFalse();

        ByteBuffer stale = receiver.inbound();
        arrivals.close();
        assertThat(stale.getInt(BYTES)).isZero();
        assertThatThrownBy(receiver::post).hasMessageContaining("closed");
      }
    }
  }

  @Test
  void aWriteOutsideThePeersMemoryFails() throws Exception {
    try (RdmaDevice from = Verbs.system().open("rxe0");
        RdmaDevice to = Verbs.system().open("rxe1")) {
      Shape shape = new Shape(true, true, BYTES, BYTES, 1, 1, 0);
      CompletionQueues sent = new CompletionQueues(from, 1);
      QueuePair sender = new QueuePair(sent, 1, shape);
      QueuePair receiver = new QueuePair(new CompletionQueues(to, 1), 1, shape);
      connect(sender, Guest.CALLER_IP, receiver, Guest.SERVICE_IP);
      connect(receiver, Guest.SERVICE_IP, sender, Guest.CALLER_IP);
      sender.addSend(7, ShimLayout.WRITE, 0, 8, BYTES, 0);
      sender.post();
      LinkRig.patiently().pollInSameThread().until(() -> sent.poll(true) > 0);
      assertThat(sent.id(0)).isEqualTo(7);
      assertThat(sent.status(0)).isEqualTo(FakePair.REMOTE_ACCESS_ERROR);
    }
  }

  @Test
  void aMissingDeviceIsAnError() {
    assertThatThrownBy(() -> Verbs.system().open("mlx5_9"))
        .hasMessageContainingAll("ibv_open_device on mlx5_9", "No such device");
  }

  private static void assertAllArrive(
      CompletionQueues arrivals, QueuePair receiver, boolean writes) {
    AtomicInteger next = new AtomicInteger();
    Callable<Boolean> allHere =
        () -> {
          for (int at = 0, count = arrivals.poll(false); at < count; at++) {
            int i = next.getAndIncrement();
            assertThat(arrivals.id(at)).isEqualTo(i);
            assertThat(arrivals.length(at)).isEqualTo(4 + i * 6);
            assertThat(arrivals.isWrite(at)).isEqualTo(writes);
            assertThat(arrivals.immediate(at)).isEqualTo(writes ? ~i : 0);
            assertThat(receiver.inbound().getInt(i * BYTES)).isEqualTo(i);
          }
          return next.get() == DEPTH;
        };
    LinkRig.patiently().pollInSameThread().until(allHere);
  }

  private static void connect(QueuePair pair, String ip, QueuePair peer, String peerIp)
      throws Exception {
    int gidIndex =
        Verbs.system().ports().stream()
            .flatMap(port -> port.gids().stream())
            .filter(entry -> entry.gid().toString().equals(ip))
            .findFirst()
            .orElseThrow()
            .index();
    Gid peerGid = Gid.of(InetAddress.getByName(peerIp));
    pair.connect(new Route(gidIndex, peerGid, peer.number(), peer.remoteKey(), 0, 0, 4096, 0, 0));
  }
}
