package io.ringcall.system.faults;

import static io.ringcall.contract.Store.contentOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.SharedBuffer;
import io.ringcall.client.Device;
import io.ringcall.contract.Store;
import io.ringcall.contract.Store.Api;
import io.ringcall.server.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Shared buffers on {@code shm://}, between processes that die, freeze and lose their files. */
class SharedBufferFaultTest extends FaultCase {
  private static final int SIZE = 1 << 20;

  private final Child child = site.start(BufferPuppet.class, "-Xmx64m");

  @Test
  void aKilledServiceGivesASliceBackAndItsSuccessorMapsTheBuffer() {
    String address = serveIn(child, Carrier.SHM, "");
    Device device = dial(Carrier.SHM, address, "");
    Api api = device.proxy(Api.class);
    try (SharedBuffer buffer = device.allocate(SIZE)) {
      SharedBuffer slice = buffer.slice(1, 5000);
      CompletableFuture<Void> call = keptBy(api, slice);
      child.ask("fill");
      assertThat(contentOf(slice)).as("written in place, before any reply").containsOnly(9);

      child.kill();
      assertThat(errorOf(call).reason()).isEqualTo(Reason.UNAVAILABLE);
      expect(buffer.returned());

      site.start(BufferPuppet.class, "-Xmx64m")
          .serve(site.forServer(Carrier.SHM, address, PATIENT));
      expect(api.fill(slice, (byte) 2, 5000), 5000);
      assertThat(contentOf(slice)).containsOnly(2);
    }
    until(() -> bufferFiles().isEmpty());
  }

  @Test
  void aFrozenServiceThatWakesCannotWriteToWhatTheCallerUsesAgain() {
    Device device = dial(Carrier.SHM, serveIn(child, Carrier.SHM, ""), "");
    Api api = device.proxy(Api.class);
    try (SharedBuffer whole = device.allocate(SIZE);
        SharedBuffer sliced = device.allocate(SIZE)) {
      CompletableFuture<Void> first = keptBy(api, whole);
      CompletableFuture<Void> second = keptBy(api, sliced.slice(0, 10));
      child.freeze();
      device.close();
      assertThat(List.of(errorOf(first), errorOf(second)))
          .allMatch(e -> e.reason() == Reason.CLOSED);

      expect(whole.returned());
      assertThat(sliced.returned().toFuture())
          .failsWithin(PATIENCE)
          .withThrowableThat()
          .withMessageContaining("allocate another");
      expect(sliced.slice(10, 10).returned());
      child.thaw();
      child.ask("fill");

      assertThat(contentOf(whole)).containsOnly(0);
    }
  }

  @Test
  void aKilledCallerLeavesNoFileAndItsHandlersViewStaysSafe() {
    Store store = new Store();
    Server server = serveHere(Carrier.SHM, store.service(), "buffer-budget=1MiB");
    child.ask("lend " + site.forCaller(Carrier.SHM, server.address(), PATIENT));
    until(() -> store.views.size() == 1);
    assertThat(bufferFiles()).hasSize(1);

    child.kill();

    until(() -> bufferFiles().isEmpty() && store.cancels.get() == 1);
    Store.set(store.views.get(0), (byte) 1, SIZE);
    Device device = dial(Carrier.SHM, server.address(), "");
    try (SharedBuffer buffer = device.allocate(SIZE)) {
      expect(device.proxy(Api.class).sum(buffer), Store.sumOf(ByteBuffer.allocate(SIZE)));
    }
  }

  @Test
  void aTruncatedFileFailsItsCallsAndNoOthers() throws IOException {
    Device device = dial(Carrier.SHM, serveIn(child, Carrier.SHM, ""), "");
    Api api = device.proxy(Api.class);
    try (SharedBuffer buffer = device.allocate(SIZE)) {
      expect(api.fill(buffer, (byte) 1, SIZE), SIZE);
      try (FileChannel file = FileChannel.open(bufferFiles().get(0), StandardOpenOption.WRITE)) {
        file.truncate(0);
      }

      expectFailure(api.sum(buffer), Reason.BAD_ARGUMENTS, false, "truncated");
      expect(device.call(SAME, 1), 1);
    }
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

  private CompletableFuture<Void> keptBy(Api api, SharedBuffer buffer) {
    String before = child.ask("views");
    CompletableFuture<Void> call = api.keep(buffer).toFuture();
    until(() -> !child.ask("views").equals(before));
    return call;
  }

  private List<Path> bufferFiles() {
    try (Stream<Path> files = Files.list(site.shmFolder())) {
      return files.filter(file -> file.toString().endsWith("-buffer")).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
