package io.ringcall.roce.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.internal.link.LinkRig;
import io.ringcall.jni.internal.CompletionQueues;
import io.ringcall.jni.internal.Connector;
import io.ringcall.jni.internal.Connector.Invitation;
import io.ringcall.jni.internal.Gid;
import io.ringcall.jni.internal.PeerPath;
import io.ringcall.jni.internal.QueuePair;
import io.ringcall.jni.internal.QueuePair.PairShape;
import io.ringcall.jni.internal.RdmaDevice;
import io.ringcall.jni.internal.RdmaReport;
import io.ringcall.jni.internal.Registration;
import io.ringcall.jni.internal.Shim;
import io.ringcall.jni.internal.ShimLayout;
import io.ringcall.jni.internal.Verbs;
import io.ringcall.jni.internal.VerbsException;
import java.lang.reflect.Field;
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
  private static final PairShape SMALL = new PairShape(true, true, BYTES, BYTES, 1, 1, 0);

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
    assertThat(report.ports()).hasSize(4);
    assertThat(report.shortcomings()).isEmpty();
    assertThat(report.ports().toString())
        .contains(
            "rxe0 port 1: active, RoCE, MTU 4096",
            "=" + Guest.CALLER_IP,
            "siw0 port 1: active, iWARP",
            "addresses [" + Guest.IWARP_CALLER_IP + "]");
  }

  @Test
  void chainsLongerThanABatchArriveAndClosingTheDeviceFreesAll() throws Exception {
    for (int variant = 0; variant < 4; variant++) {
      boolean reliable = variant < 2;
      boolean writes = variant % 2 == 0;
      try (RdmaDevice from = Verbs.system().open("rxe0");
          RdmaDevice to = Verbs.system().open("rxe1")) {
        CompletionQueues arrivals = new CompletionQueues(to, DEPTH);
        PairShape shape =
            new PairShape(reliable, writes, DEPTH * BYTES, DEPTH * BYTES, DEPTH, DEPTH, 4096);
        QueuePair sender = new QueuePair(new CompletionQueues(from, DEPTH), 1, 0, shape);
        QueuePair receiver = new QueuePair(arrivals, 1, 0, shape);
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
      CompletionQueues sent = new CompletionQueues(from, 1);
      QueuePair sender = new QueuePair(sent, 1, 0, SMALL);
      QueuePair receiver = new QueuePair(new CompletionQueues(to, 1), 1, 0, SMALL);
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
  void onRoceAKeyWorksUntilItIsDeregistered() throws Exception {
    try (RdmaDevice from = Verbs.system().open("rxe0");
        RdmaDevice to = Verbs.system().open("rxe1")) {
      CompletionQueues sent = new CompletionQueues(from, 1);
      QueuePair reader = new QueuePair(sent, 1, 0, SMALL);
      QueuePair lender = new QueuePair(new CompletionQueues(to, 1), 1, 0, SMALL);
      connect(reader, Guest.CALLER_IP, lender, Guest.SERVICE_IP);
      connect(lender, Guest.SERVICE_IP, reader, Guest.CALLER_IP);
      assertReadsUntilDeregistered(reader, sent, lender);
    }
  }

  @Test
  void rdmaCmAcceptsOnlyTheInvitedCaller() throws Exception {
    try (RdmaDevice from = Verbs.system().open("siw0");
        RdmaDevice to = Verbs.system().open("siw1")) {
      CompletionQueues sent = new CompletionQueues(from, 2);
      QueuePair reader = new QueuePair(sent, 1, 0, SMALL);
      QueuePair lender = new QueuePair(new CompletionQueues(to, 1), 1, 0, SMALL);
      Gid serviceIp = Gid.of(InetAddress.getByName(Guest.IWARP_SERVICE_IP));
      Connector service = connector(lender, Guest.IWARP_SERVICE_IP);
      Invitation invitation = service.listen();

      Connector stranger = connector(new QueuePair(sent, 1, 0, SMALL), Guest.IWARP_CALLER_IP);
      stranger.dial(serviceIp, new Invitation(invitation.port(), ~invitation.token()));
      assertThatThrownBy(() -> advanceBoth(stranger, service))
          .hasMessageContaining("in place of a connection");

      Connector invited = connector(reader, Guest.IWARP_CALLER_IP);
      invited.dial(serviceIp, invitation);
      advanceBoth(invited, service);
      assertReadsUntilDeregistered(reader, sent, lender);
      assertThatThrownBy(connector(reader, Guest.IWARP_SERVICE_IP)::listen)
          .hasMessageContaining("on siw1, not on siw0");
    }
  }

  // Only InfiniBand asks for it, but Soft-RoCE has a table too.
  @Test
  void theDefaultPartitionKeyIsRead() throws Exception {
    Field field = Verbs.class.getDeclaredField("shim");
    field.setAccessible(true);
    Shim shim = (Shim) field.get(Verbs.system());
    long device = shim.openDevice("rxe0");
    assertThat(shim.queryPartitionKey(device, 1, 0)).isEqualTo(0xFFFF);
    assertThat(shim.queryPartitionKey(device, 1, 999)).isNegative();
    assertThat(shim.listAddresses(new long[4])).as("more than there is room for").isGreaterThan(1);
    shim.closeDevice(device);
  }

  @Test
  void aMissingDeviceIsAnError() {
    assertThatThrownBy(() -> Verbs.system().open("mlx5_9"))
        .hasMessageContainingAll("ibv_open_device on mlx5_9", "No such device");
  }

  private static void assertReadsUntilDeregistered(
      QueuePair reader, CompletionQueues sent, QueuePair lender) throws Exception {
    ByteBuffer copy = ByteBuffer.allocateDirect(BYTES);
    Registration lent = lender.register(TransferCases.random(BYTES), ShimLayout.REMOTE_READ);
    Registration target = reader.register(copy, reader.readTargetAccess());
    Callable<Integer> read =
        () -> {
          reader.addTransfer(
              1,
              ShimLayout.READ | ShimLayout.SIGNALLED,
              target,
              0,
              BYTES,
              lent.address(),
              lent.remoteKey());
          reader.post();
          LinkRig.patiently().pollInSameThread().until(() -> sent.poll(true) > 0);
          return sent.status(0);
        };
    assertThat(read.call()).isZero();
    assertThat(copy).isEqualTo(TransferCases.random(BYTES));
    lent.close();
    assertThat(read.call()).isNotZero();
  }

  private static Connector connector(QueuePair pair, String ip) throws Exception {
    return new Connector(
        pair, Verbs.system().connectionManager(), Gid.of(InetAddress.getByName(ip)), 104);
  }

  private static void advanceBoth(Connector caller, Connector service) throws VerbsException {
    for (boolean accepted = false; !caller.advance(); ) {
      accepted = accepted || service.advance();
    }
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
    PeerPath.RemotePair target =
        PeerPath.RemotePair.onRoce(peerGid, peer.number(), peer.remoteKey());
    pair.connect(new PeerPath(gidIndex, target, 0, 4096, 0, 0, 0), Long.MAX_VALUE);
  }
}
