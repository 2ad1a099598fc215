package io.ringcall.contract;

import static io.ringcall.contract.Store.contentOf;
import static io.ringcall.contract.Store.sumOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Out;
import io.ringcall.SharedBuffer;
import io.ringcall.client.Device;
import io.ringcall.contract.Store.Api;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** What holds on every native transport for shared buffers. */
abstract class SharedBufferContract extends BusyLoopContract {
  private static final int SIZE = 300_001;

  private final Store store = new Store();
  private final List<SharedBuffer> buffers = new ArrayList<>();

  @AfterEach
  void closeBuffers() {
    store.letGo.countDown();
    buffers.forEach(SharedBuffer::close);
  }

  @Test
  void aHandlerReadsABufferAndItsSlices() {
    Device device = pair(store.service(), "max-message=1KiB");
    Api api = device.proxy(Api.class);
    SharedBuffer buffer = allocate(device, SIZE);
    assertThat(contentOf(buffer)).containsOnly(0);
    buffer.bytes().put(bytes(SIZE));

    expect(api.sum(buffer), sumOf(ByteBuffer.wrap(bytes(SIZE))));
    expect(
        api.sum(buffer.slice(7, 9000).slice(3, 5000)),
        sumOf(ByteBuffer.wrap(bytes(SIZE), 10, 5000)));
    expect(api.sum(buffer.slice(SIZE, 0)), 0L);
    expect(api.sum(allocate(device, 0)), 0L);
    expect(api.scribble(buffer));
    assertThat(buffer.isOnLoan()).isFalse();
    assertThatIndexOutOfBoundsException().isThrownBy(() -> buffer.slice(1, SIZE));
  }

  @Test
  void aHandlerWritesASliceAndTheOtherBytesStay() {
    Device device = pair(store.service(), "");
    Api api = device.proxy(Api.class);
    SharedBuffer buffer = allocate(device, SIZE);
    byte[] wanted = bytes(SIZE);
    buffer.bytes().put(wanted);

    expect(api.fill(buffer.slice(100, 290_000), (byte) 7, 280_000), 280_000);
    Arrays.fill(wanted, 100, 280_100, (byte) 7);
    expect(api.fillBlank(buffer.slice(5, 70_000), (byte) 8, 70_000), 70_000);
    Arrays.fill(wanted, 5, 70_005, (byte) 8);
    assertThat(api.copy(buffer.slice(290_000, 50), buffer.slice(0, 60))).isEqualTo(50);
    System.arraycopy(wanted, 290_000, wanted, 0, 50);

    assertThat(contentOf(buffer)).isEqualTo(wanted);
  }

  @Test
  void aSliceThatTravelsOneWayGetsNoBytesOfAnotherSlice() {
    Device device = pair(store.service(), "");
    Api api = device.proxy(Api.class);
    SharedBuffer buffer = allocate(device, 200);
    expect(api.fillBlank(buffer.slice(0, 100), (byte) 1, 100), 100);

    expect(api.fillBlank(buffer.slice(100, 100), (byte) 2, 0), 0);

    assertThat(contentOf(buffer.slice(100, 100))).containsOnly(0);
  }

  @Test
  void streamsAndOneWayCallsLendBuffersToo() {
    Device device = pair(store.service(), "");
    Api api = device.proxy(Api.class);
    SharedBuffer buffer = allocate(device, 3);

    expect(api.count(buffer), 0, 1, 2);
    assertThat(contentOf(buffer)).containsExactly(0, 1, 2);

    long sum = sumOf(buffer.bytes());
    expect(api.drop(buffer));
    buffer.close();
    expect(buffer.returned());
    assertThat(store.dropped).containsExactly(sum);
  }

  @Test
  void aClosedBufferIsRefusedAndOldViewsShowNoOtherBuffer() {
    Device device = pair(store.service(), "");
    Api api = device.proxy(Api.class);
    SharedBuffer first = allocate(device, 5000);
    ByteBuffer callersView = first.bytes();
    Store.set(callersView, (byte) 1, 5000);
    expect(api.scribble(first));
    first.close();

    expectFailure(api.sum(first.slice(0, 1)), Reason.BAD_ARGUMENTS, false, "buffer is closed");
    expect(api.fill(allocate(device, 5000), (byte) 2, 5000), 5000);

    assertThatIllegalStateException().isThrownBy(first::bytes);
    assertThatIllegalStateException()
        .isThrownBy(store.lent.get(0)::bytes)
        .withMessageContaining("ended");
    assertThat(callersView.get(4999)).isEqualTo((byte) 1);
    assertThat(store.views.get(0).get(4999)).isEqualTo((byte) 1);
  }

  @Test
  void aCancelledBlockingHandlerCannotWriteUnderTheNextCall() {
    checkLateWrite((api, buffer) -> api.fillBlocked(buffer, (byte) 1));
  }

  @Test
  void aCancelledHandlersOwnThreadCannotWriteUnderTheNextCall() {
    checkLateWrite((api, buffer) -> api.fillElsewhere(buffer, (byte) 1));
  }

  public interface Reactive {
    Mono<Integer> fillBlocked(@Out SharedBuffer into, byte value);

    Mono<Integer> fillElsewhere(@Out SharedBuffer into, byte value);
  }

  private void checkLateWrite(BiFunction<Reactive, SharedBuffer, Mono<?>> slow) {
    Device device = pair(store.service(), "");
    SharedBuffer buffer = allocate(device, 5000);
    Disposable call = slow.apply(device.proxy(Reactive.class), buffer).subscribe();
    until(() -> store.views.size() == 1);
    assertThat(buffer.isOnLoan()).isTrue();
    call.dispose();
    await().untilAsserted(() -> assertAllHome(device.stats()));

    CompletableFuture<Integer> next =
        device.proxy(Api.class).fill(buffer, (byte) 2, 5000).toFuture();
    expect(device.call(SAME, 1), 1);
    store.letGo.countDown();
    until(() -> store.lateFills.get() == 1);

    assertThat(next).succeedsWithin(PATIENCE);
    assertThat(contentOf(buffer)).containsOnly(2);
    assertThat(buffer.isOnLoan()).isFalse();
  }

  @Test
  void aHandlerThatNeverStopsCannotWriteToAReturnedBuffer() {
    Device device = pair(store.service(), "");
    Api api = device.proxy(Api.class);
    SharedBuffer buffer = allocate(device, 5000);
    Disposable call = api.keep(buffer).subscribe();
    until(() -> store.views.size() == 1);
    call.dispose();

    expect(buffer.returned());
    until(() -> store.cancels.get() == 1);
    expect(api.fill(buffer, (byte) 2, 5000), 5000);
    Store.set(store.views.get(0), (byte) 1, 5000);

    assertThat(contentOf(buffer)).containsOnly(2);
    expect(api.sum(buffer), sumOf(buffer.bytes()));
  }

  @Test
  void aBufferOutlivesItsServerAndAHandlerLeftRunningThere() {
    Server first = serve(store.service(), "");
    Device device = connect(first, "");
    SharedBuffer buffer = allocate(device, 5000);
    CompletableFuture<Integer> call =
        device.proxy(Reactive.class).fillBlocked(buffer, (byte) 1).toFuture();
    until(() -> store.views.size() == 1);
    first.close();
    assertThat(call).failsWithin(PATIENCE);
    device.close();

    expect(buffer.returned());
    expect(pair(store.service(), "").proxy(Api.class).fill(buffer, (byte) 2, 5000), 5000);
    store.letGo.countDown();
    until(() -> store.lateFills.get() == 1);

    assertThat(contentOf(buffer)).containsOnly(2);
  }

  @Test
  void theServerRefusesWhatExceedsItsBudgetUntilABufferIsFreed() {
    Device device = connect(serve(store.service(), "buffer-budget=256KiB"), "");
    Api api = device.proxy(Api.class);
    expectFailure(
        api.sum(allocate(device, SIZE)), Reason.TOO_LARGE, false, "300001", "buffer-budget");
    SharedBuffer first = allocate(device, 200_000);
    SharedBuffer second = allocate(device, 200_000);
    CompletableFuture<Integer> call = api.fillElsewhere(first, (byte) 1).toFuture();
    until(() -> store.views.size() == 1);

    expectFailure(api.sum(second), Reason.OVERLOADED, false, "262144", "buffer-budget");
    first.close();
    store.letGo.countDown();

    assertThat(call).succeedsWithin(PATIENCE);
    expect(api.sum(second), sumOf(second.bytes()));
  }

  @Test
  void aBufferThatIsNotOnLoanMakesWayForAnother() {
    Device device = connect(serve(store.service(), "buffer-budget=256KiB"), "");
    Api api = device.proxy(Api.class);
    List<SharedBuffer> both = List.of(allocate(device, 200_000), allocate(device, 200_000));

    for (byte value = 1; value <= 4; value++) {
      SharedBuffer buffer = both.get(value % 2);
      expect(api.fill(buffer, value, 10), 10);
      assertThat(buffer.bytes().get(9)).isEqualTo(value);
    }
  }

  @Test
  void noWriteFollowsTheReturnOfABufferWhoseCallEndedAsItsBytesMoved() {
    store.letGo.countDown();
    Server server = serve(store.service(), "");
    Device bystander = connect(server, "");
    SharedBuffer buffer = allocate(bystander, 3 * SIZE);
    List<BiConsumer<Device, Disposable>> endings =
        List.of((device, call) -> call.dispose(), (device, call) -> device.close());

    for (BiConsumer<Device, Disposable> ending : endings) {
      // First as the bytes go to the handler, and then as they come back.
      for (int handlersToAwait = 0; handlersToAwait <= 1; handlersToAwait++) {
        Device device = connect(server, "");
        int handlers = store.views.size() + handlersToAwait;
        Disposable call =
            device
                .proxy(Reactive.class)
                .fillBlocked(buffer, (byte) 1)
                .onErrorComplete()
                .subscribe();
        until(() -> store.views.size() >= handlers && (buffer.isOnLoan() || call.isDisposed()));
        ending.accept(device, call);
        checkNoMoreIsWritten(buffer, server, bystander);
      }
    }
  }

  @Test
  void aHandlerThatOutlastsItsTimeOutCannotWriteToAReturnedBuffer() {
    Server server = serve(store.service(), "");
    Device device = connect(server, "");
    SharedBuffer buffer = allocate(device, 5000);
    Reactive hasty = device.withTimeout(Duration.ofMillis(100)).proxy(Reactive.class);

    // A crowded machine may time a call out before its handler runs.
    while (store.views.isEmpty()) {
      assertThat(hasty.fillBlocked(buffer, (byte) 1).toFuture())
          .failsWithin(PATIENCE)
          .withThrowableThat()
          .withMessageContaining("timeout");
    }
    store.letGo.countDown();

    checkNoMoreIsWritten(buffer, server, device);
  }

  private void checkNoMoreIsWritten(SharedBuffer buffer, Server server, Device device) {
    expect(buffer.returned());
    Store.set(buffer.bytes(), (byte) 2, buffer.size());
    long sum = sumOf(buffer.bytes());
    until(() -> server.stats().runningCalls() == 0 && store.lateFills.get() == store.views.size());

    expect(device.proxy(Api.class).sum(buffer), sum);
    assertThat(sumOf(buffer.bytes())).isEqualTo(sum);
  }

  @Test
  void aHandlerLendsItsBufferOn() {
    Api backend = pair(store.service(), "").proxy(Api.class);
    Device device = pair(Service.of(Api.class, backend), "");
    SharedBuffer buffer = allocate(device, 5000);

    expect(device.proxy(Api.class).fill(buffer, (byte) 3, 5000), 5000);

    assertThat(contentOf(buffer)).containsOnly(3);
    expect(device.proxy(Api.class).sum(buffer), sumOf(buffer.bytes()));
  }

  private SharedBuffer allocate(Device device, int size) {
    SharedBuffer buffer = device.allocate(size);
    buffers.add(buffer);
    return buffer;
  }
}
