package io.ringcall.system.faults;

import static io.ringcall.contract.Store.contentOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.SharedBuffer;
import io.ringcall.client.Device;
import io.ringcall.contract.Store;
import io.ringcall.contract.Store.Api;
import io.ringcall.server.Server;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Shared buffers between processes that die and freeze. */
class SharedBufferFaultTest extends FaultCase {
  private static final int SIZE = 1 << 20;
  private static final List<Carrier> CARRIERS = Carrier.rdmaOr(Carrier.SHM, Carrier.TCP);

  private final Child child = site.start(BufferPuppet.class, "-Xmx64m");

  /** A buffer that a handler in the child has a view of. */
  private record Kept(
      Carrier carrier,
      String address,
      Device device,
      SharedBuffer buffer,
      CompletableFuture<Void> call) {}

  @Test
  @Tag(Carrier.RDMA_TOO)
  void aKilledServiceGivesASliceBackAndItsSuccessorReachesTheBuffer() {
    List<Kept> slices = keepOnEveryCarrier(buffer -> buffer.slice(1, 5000));

    child.kill();

    for (Kept kept : slices) {
      assertThat(errorOf(kept.call).reason()).isEqualTo(Reason.UNAVAILABLE);
      expect(kept.buffer.returned());
      Store successor = new Store();
      serveHere(kept.carrier, kept.address, successor.service(), "");
      Api api = kept.device.proxy(Api.class);
      expect(api.fill(kept.buffer, (byte) 2, 5000), 5000);
      assertThat(contentOf(kept.buffer)).containsOnly(2);

      api.keep(kept.buffer).onErrorComplete().subscribe();
      until(() -> successor.views.size() == 1);
      Store.set(successor.views.get(0), (byte) 9, 5000);
      assertThat(contentOf(kept.buffer))
          .as("written in place, before any reply")
          .containsOnly(kept.carrier == Carrier.SHM ? 9 : 2);
      kept.device.close();
    }
  }

  @Test
  @Tag(Carrier.RDMA_TOO)
  void aFrozenServiceThatWakesCannotWriteToWhatTheCallerUsesAgain() {
    List<Kept> buffers = keepOnEveryCarrier(buffer -> buffer);

    child.freeze();
    for (Kept kept : buffers) {
      kept.device.close();
      assertThat(errorOf(kept.call).reason()).isEqualTo(Reason.CLOSED);
      expect(kept.buffer.returned());
    }
    child.thaw();
    child.ask("fill");

    assertThat(buffers).allMatch(kept -> Arrays.equals(contentOf(kept.buffer), new byte[SIZE]));
  }

  @Test
  void aSliceThatAFrozenServiceMayStillWriteIsWithheld() {
    Device device = dial(Carrier.SHM, serveIn(child, Carrier.SHM, ""), "");
    try (SharedBuffer buffer = device.allocate(SIZE)) {
      lend(child, device.proxy(Api.class), buffer.slice(0, 10));
      child.freeze();
      device.close();

      assertThat(buffer.returned().toFuture())
          .failsWithin(PATIENCE)
          .withThrowableThat()
          .withMessageContaining("allocate another");
      expect(buffer.slice(10, 10).returned());
    }
  }

  @Test
  @Tag(Carrier.RDMA_TOO)
  void aKilledCallerLeavesNothingAndItsHandlersViewStaysSafe() {
    Map<Carrier, Server> servers = new EnumMap<>(Carrier.class);
    Store store = new Store();
    for (Carrier carrier : CARRIERS) {
      servers.put(carrier, serveHere(carrier, store.service(), "buffer-budget=1MiB"));
      child.ask("lend " + site.forCaller(carrier, servers.get(carrier).address(), PATIENT));
    }
    until(() -> store.views.size() == CARRIERS.size());

    child.kill();

    until(() -> store.cancels.get() == CARRIERS.size());
    until(() -> site.shmFiles("-lender").isEmpty());
    store.views.forEach(view -> Store.set(view, (byte) 1, SIZE));
    long zeros = Store.sumOf(ByteBuffer.allocate(SIZE));
    servers.forEach(
        (carrier, server) -> {
          Device device = dial(carrier, server.address(), "");
          try (SharedBuffer buffer = device.allocate(SIZE)) {
            await().untilAsserted(() -> expect(device.proxy(Api.class).sum(buffer), zeros));
          }
        });
  }

  @Test
  void aServersConnectionsShareOneMappingOfABuffer() {
    String address = serveIn(child, Carrier.SHM, "");
    List<Device> devices = List.of(dial(Carrier.SHM, address, ""), dial(Carrier.SHM, address, ""));
    try (SharedBuffer buffer = devices.get(0).allocate(SIZE)) {
      lend(child, devices.get(0).proxy(Api.class), buffer.slice(0, 10));
      expect(devices.get(1).call(SAME, 1), 1);
      long mappings = child.usage().mappings();

      lend(child, devices.get(1).proxy(Api.class), buffer.slice(10, 10));

      assertThat(child.usage().mappings()).isEqualTo(mappings);
      child.ask("fill");
      assertThat(contentOf(buffer.slice(0, 20))).containsOnly(9);
      devices.forEach(Device::close);
    }
  }

  @Test
  void theSocketOfAKilledCallerIsDeleted() {
    Server server = serveHere(Carrier.SHM, new Store().service(), "");
    child.ask("allocate " + site.forCaller(Carrier.SHM, server.address(), PATIENT));
    assertThat(site.shmFiles("-lender")).hasSize(1);

    child.kill();

    until(() -> site.shmFiles("-lender").isEmpty());
  }

  @Test
  void closedBuffersAreUnmappedAtTheService() {
    Device device = dial(Carrier.SHM, serveIn(child, Carrier.SHM, "buffer-budget=1MiB"), "");
    Api api = device.proxy(Api.class);
    Usage before = child.usage();

    for (int i = 0; i < 50; i++) {
      try (SharedBuffer buffer = device.allocate(SIZE)) {
        until(() -> api.fill(buffer, (byte) 1, 1).onErrorReturn(0).block(PATIENCE) == 1);
      }
    }

    await()
        .pollInterval(Duration.ofMillis(200))
        .until(child::usage, now -> now.mappings() <= before.mappings());
    assertThat(child.usage().descriptors()).isLessThanOrEqualTo(before.descriptors() + 2);
  }

  @Test
  void copiesThatAreNotOnLoanMakeWayWhenDirectMemoryRunsOutBeforeTheBudget() {
    Device device = dial(Carrier.TCP, serveIn(child, Carrier.TCP, ""), "");
    Api api = device.proxy(Api.class);
    List<SharedBuffer> buffers =
        Stream.generate(() -> device.allocate(16 * SIZE)).limit(6).toList();

    buffers.forEach(buffer -> expect(api.fillBlank(buffer, (byte) 1, 1), 1));

    buffers.forEach(SharedBuffer::close);
  }

  @Test
  void aBufferThatTheServiceCannotMapIsCopiedAndSoNeverWithheld() {
    Device device = dial(Carrier.SHM, serveIn(child, Carrier.SHM, ""), "");
    Api api = device.proxy(Api.class);
    try (SharedBuffer buffer =
        deviceFor(Carrier.LOCAL, Site.freeAddress(Carrier.LOCAL), "").allocate(SIZE)) {
      expect(api.fill(buffer, (byte) 1, SIZE), SIZE);
      lend(child, api, buffer.slice(0, 10));
      child.freeze();
      device.close();

      expect(buffer.returned());
      assertThat(contentOf(buffer)).containsOnly(1);
      assertThat(child.log()).contains("its bytes are copied");
    }
  }

  private List<Kept> keepOnEveryCarrier(UnaryOperator<SharedBuffer> part) {
    List<Kept> all = new ArrayList<>();
    for (Carrier carrier : CARRIERS) {
      String address = serveIn(child, carrier, "");
      Device device = dial(carrier, address, "");
      SharedBuffer lent = part.apply(device.allocate(SIZE));
      all.add(
          new Kept(carrier, address, device, lent, keptBy(child, device.proxy(Api.class), lent)));
    }
    return all;
  }

  static void lend(Child child, Api api, SharedBuffer buffer) {
    assertThat(keptBy(child, api, buffer)).isNotDone();
  }

  private static CompletableFuture<Void> keptBy(Child child, Api api, SharedBuffer buffer) {
    String before = child.ask("views");
    CompletableFuture<Void> call = api.keep(buffer).toFuture();
    until(() -> !child.ask("views").equals(before));
    return call;
  }
}
