package io.ringcall.roce.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.internal.link.LinkProbe;
import io.ringcall.internal.link.LinkRig;
import io.ringcall.internal.link.RemoteMemory.Access;
import io.ringcall.internal.link.RemoteMemory.Descriptor;
import io.ringcall.internal.link.RemoteMemory.Region;
import io.ringcall.jni.internal.Fabric;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One-sided transfers, on the fake and on real verbs alike. Both ends share a loop. */
abstract class TransferCases {
  static final int SMALL = 5000;

  final LinkRig rig = new LinkRig();

  @Parameter Fabric fabric;

  LinkProbe caller;
  LinkProbe service;

  private LinkRig.Served served;

  abstract String serviceAddress();

  abstract String callerAddress(Object address);

  @BeforeEach
  void connect() throws Exception {
    served = rig.listen(serviceAddress() + "&loop=both");
    caller = dial();
    service = served.nextLink();
  }

  @AfterEach
  void closeRig() throws Exception {
    rig.close();
  }

  @Test
  void rangesOfAnyLengthMoveBothWaysAndNothingElseChanges() {
    int size = 2 * Transfers.PIECE_BYTES + 1000;
    ByteBuffer lent = random(size + 3).slice(3, size);
    ByteBuffer staging = ByteBuffer.allocateDirect(size);
    ByteBuffer out = ByteBuffer.allocateDirect(size);
    Descriptor source = register(caller, lent, Access.PEER_READS).descriptor();
    Descriptor target = register(caller, out, Access.PEER_WRITES).descriptor();
    Region local = register(service, staging, Access.STAGING);
    ByteBuffer expected = ByteBuffer.allocate(size);

    for (int length : new int[] {0, 1, 4097, Transfers.PIECE_BYTES, size - 20}) {
      assertThat(read(local, 7, source, 11, length).join()).isNull();
      assertThat(write(local, 7, target, 13, length).join()).isNull();
      service.send(Frames.of("roce", 1, 24));
      awaitFrame(caller);
      assertThat(out.mismatch(expected.put(13, lent, 11, length))).isEqualTo(-1);
    }
  }

  @Test
  void moreTransfersAtOnceThanTheQueueHoldsAllEnd() {
    ByteBuffer lent = random(SMALL);
    ByteBuffer staging = ByteBuffer.allocateDirect(SMALL);
    Descriptor source = register(caller, lent, Access.PEER_READS_AND_WRITES).descriptor();
    Region local = register(service, staging, Access.STAGING);
    List<CompletableFuture<Throwable>> ends = new ArrayList<>();
    for (int at = 0; at < SMALL; at += 25) {
      ends.add(read(local, at, source, at, 25));
    }
    assertThat(ends).allSatisfy(end -> assertThat(end.join()).isNull());
    assertThat(staging).isEqualTo(lent);
  }

  @Test
  void aFrameAndASmallTransferOvertakeALargeOne() {
    int size = 12 * Transfers.PIECE_BYTES;
    Descriptor source =
        register(caller, ByteBuffer.allocateDirect(size), Access.PEER_READS).descriptor();
    Region local = register(service, ByteBuffer.allocateDirect(size + 1), Access.STAGING);
    List<String> order = new CopyOnWriteArrayList<>();
    caller.onFrame = frame -> order.add("frame");
    service.loop.post(
        () -> {
          service
              .link
              .remoteMemory()
              .read(local, 0, source, 0, size, failure -> order.add("large " + failure));
          service.link.flush();
          service
              .link
              .remoteMemory()
              .read(local, size, source, 0, 1, failure -> order.add("small " + failure));
          service.sendOnLoop(Frames.of("roce", 1, 24));
        });
    LinkRig.patiently().until(() -> order.size() == 3);
    assertThat(order).contains("frame", "small null").endsWith("large null");
  }

  @ParameterizedTest
  @CsvSource({
    "stale,false",
    "stale,true",
    "foreign,false",
    "foreign,true",
    "access,false",
    "access,true",
    "range,false",
    "range,true"
  })
  void aKeyOpensOnlyWhatIsLentOnItsOwnConnection(String fault, boolean writing) throws Exception {
    LinkProbe neighbour = dial();
    served.nextLink().echo();
    ByteBuffer lent = random(2 * SMALL);
    ByteBuffer staging = ByteBuffer.allocateDirect(SMALL);
    Access access = writing == fault.equals("access") ? Access.PEER_READS : Access.PEER_WRITES;
    Region region =
        register(fault.equals("foreign") ? neighbour : caller, lent.slice(0, SMALL), access);
    Region local = register(service, staging, Access.STAGING);
    if (fault.equals("stale")) {
      CompletableFuture.runAsync(region::close, caller.loop::post).join();
    }

    int peerOffset = fault.equals("range") ? SMALL : 0;
    if (writing) {
      // On iWARP a write ends when TCP has it, before the peer can refuse it.
      assertThat(
              write(local, 0, region.descriptor(), peerOffset, SMALL).join() != null
                  || fabric == Fabric.IWARP)
          .isTrue();
    } else {
      assertThat(read(local, 0, region.descriptor(), peerOffset, SMALL).join()).isNotNull();
    }

    assertThat(service.awaitClosed()).isNotNull();
    assertThat(caller.awaitClosed()).isNotNull();
    assertThat(lent).isEqualTo(random(2 * SMALL));
    assertThat(staging).isEqualTo(ByteBuffer.allocate(SMALL));
    neighbour.assertEchoes(Frames.of("roce", 1, 24));
  }

  @Test
  void closingEndsEveryTransferBeforeItIsToldAndLaterOnesFail() throws Exception {
    int size = 4 * Transfers.PIECE_BYTES;
    Descriptor target =
        register(caller, ByteBuffer.allocateDirect(size), Access.PEER_WRITES).descriptor();
    Region local = register(service, ByteBuffer.allocateDirect(size), Access.STAGING);
    List<Throwable> ends = new CopyOnWriteArrayList<>();
    service.loop.post(
        () -> {
          for (int i = 0; i < 3; i++) {
            service.link.remoteMemory().write(local, 0, target, 0, size, ends::add);
          }
          service.link.close();
        });
    assertThat(service.awaitClosed()).isNull();
    assertThat(ends).hasSize(3).allSatisfy(end -> assertThat(end).hasMessageContaining("closed"));
    assertThat(write(local, 0, target, 0, 1).join()).hasMessageContaining("closed");
    assertThatThrownBy(() -> register(service, random(1), Access.STAGING))
        .hasMessageContaining("closed");
  }

  static ByteBuffer random(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return ByteBuffer.allocateDirect(size).put(0, bytes);
  }

  static Region register(LinkProbe end, ByteBuffer memory, Access access) {
    CompletableFuture<Region> region = new CompletableFuture<>();
    end.loop.post(
        () ->
            end.link
                .remoteMemory()
                .register(memory, access, region::complete, region::completeExceptionally));
    return region.join();
  }

  CompletableFuture<Throwable> read(
      Region into, int offset, Descriptor from, long peerOffset, int length) {
    return atService(
        onEnded ->
            service.link.remoteMemory().read(into, offset, from, peerOffset, length, onEnded));
  }

  CompletableFuture<Throwable> write(
      Region from, int offset, Descriptor into, long peerOffset, int length) {
    return atService(
        onEnded ->
            service.link.remoteMemory().write(from, offset, into, peerOffset, length, onEnded));
  }

  private CompletableFuture<Throwable> atService(Consumer<Consumer<Throwable>> transfer) {
    CompletableFuture<Throwable> end = new CompletableFuture<>();
    return CompletableFuture.runAsync(() -> transfer.accept(end::complete), service.loop::post)
        .thenCompose(started -> end);
  }

  private LinkProbe dial() throws Exception {
    return rig.connect(callerAddress(served.address()));
  }

  private static void awaitFrame(LinkProbe end) {
    LinkRig.patiently().until(() -> end.received.poll() != null);
  }
}
