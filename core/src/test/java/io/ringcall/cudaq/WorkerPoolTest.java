package io.ringcall.cudaq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.server.Server;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

class WorkerPoolTest extends Ends {
  private static final DeviceFunction<byte[], byte[]> WORK = bytesFunction("work");

  /** Its worker answers at once, so its reply shows that the pool has seen all earlier calls. */
  private static final DeviceFunction<byte[], byte[]> QUICK = bytesFunction("quick");

  private final PuppetWorker any = new PuppetWorker("work");
  private final PuppetWorker zero = new PuppetWorker("work", 0, 8);
  private final PuppetWorker one = new PuppetWorker("work", 1, 8);
  private final PuppetWorker quick =
      new PuppetWorker("quick") {
        @Override
        public int launch() {
          int code = super.launch();
          echo();
          return code;
        }
      };

  private final Options.Builder options = Options.builder().grace(PATIENCE);
  private WorkerPool pool;
  private Server server;
  private Device device;

  @AfterEach
  void closePool() {
    List.of(any, zero, one).forEach(worker -> worker.running = false);
    if (pool != null) {
      pool.close();
      pool.onClose().block(PATIENCE);
    }
  }

  @Test
  void aWorkerFindsItsRequestAsACudaqGraphDoes() {
    start("", any);
    Mono<byte[]> call = send(7, 1);
    any.awaitLaunches(1);
    assertThat(any.flag()).isEqualTo(0xEEEEEEEEEEEEEEEEL);
    assertThat(any.field(3)).isEqualTo(any.field(1));
    assertThat(any.field(4)).isEqualTo(2048);
    assertThat(any.memory().getInt(any.request())).isEqualTo(0x43555152);
    assertThat(any.memory().getInt(any.request() + 4)).isEqualTo(WORK.id());
    any.echo();
    expectEcho(call, 7, 1);
  }

  @Test
  void workersFinishOutOfOrder() {
    PuppetWorker second = new PuppetWorker("work");
    start("", any, second);
    Mono<byte[]> first = send(0, 1);
    Mono<byte[]> overtaking = send(0, 2);
    Mono<byte[]> waiting = send(0, 3);
    second.awaitLaunches(1).echo();
    expectEcho(overtaking, 0, 2);
    second.awaitLaunches(2).echo();
    expectEcho(waiting, 0, 3);
    any.echo();
    expectEcho(first, 0, 1);
  }

  @Test
  void aBusyKeyHoldsUpNoOtherKeyOrFunctionAndKeepsItsOrder() {
    start("", zero, one, quick);
    List<Mono<byte[]>> held = List.of(send(0, 1), send(0, 2), send(0, 3));
    Mono<byte[]> other = send(1, 4);
    one.awaitLaunches(1).echo();
    expectEcho(other, 1, 4);
    settle();
    assertThat(zero.tags()).containsExactly(1);
    for (int tag = 1; tag <= 3; tag++) {
      zero.awaitLaunches(tag).echo();
      expectEcho(held.get(tag - 1), 0, tag);
    }
  }

  @Test
  void aWorkerWithNoKeyTakesTheOldestCallOfAnyKey() {
    start("", zero, any, quick);
    long[] keys = {0, 5, 6, 0, 5};
    IntStream.range(0, keys.length).forEach(i -> send(keys[i], i + 1));
    settle();
    IntStream.rangeClosed(1, 4).forEach(count -> any.awaitLaunches(count).echo());
    zero.echo();
    assertThat(zero.tags()).containsExactly(1);
    assertThat(any.tags()).containsExactly(2, 3, 4, 5);
  }

  @ParameterizedTest
  @CsvSource({"1, 200", "1, -56", "2, -2", "4, 4000000000", "4, -1", "8, -9000000000"})
  void aKeyIsAsWideAsTheFirstArgument(int keyBytes, long key) {
    PuppetWorker worker = new PuppetWorker("work", key, keyBytes);
    start("", worker);
    byte[] arguments = arguments(key, 1);
    arguments[keyBytes] = 0x55;
    Mono<byte[]> call = Mono.fromFuture(device.call(WORK, arguments).toFuture());
    worker.awaitLaunches(1).echo();
    assertThat(call.block(PATIENCE)).isEqualTo(arguments);
  }

  @Test
  void aRequestThatNoWorkerCanTakeFailsAtOnce() {
    options.slotSize(64);
    start("", zero, one);
    expectFailure(send(2, 1), Reason.BAD_ARGUMENTS, false, "work has the key 2", "[0, 1]");
    expectFailure(
        device.call(WORK, new byte[7]), Reason.BAD_ARGUMENTS, false, "7 bytes", "first 8");
    expectFailure(
        device.call(WORK, new byte[41]), Reason.TOO_LARGE, false, "41", "40", "slot-size");
    assertThat(zero.launches).isEmpty();
    Mono<byte[]> full = Mono.fromFuture(device.call(WORK, new byte[40]).toFuture());
    zero.awaitLaunches(1).echo();
    assertThat(full.block(PATIENCE)).hasSize(40);
  }

  @Test
  void busyWorkersAreBackpressureOnTheCaller() {
    start("slots=2", any);
    List<Mono<byte[]>> calls = IntStream.range(0, 5).mapToObj(tag -> send(0, tag)).toList();
    until(() -> server.stats().runningCalls() == 2 && device.stats().waiting() == 3);
    assertThat(server.stats().requests()).isEqualTo(2);
    for (int tag = 0; tag < 5; tag++) {
      any.awaitLaunches(tag + 1).echo();
      expectEcho(calls.get(tag), 0, tag);
    }
  }

  @Test
  void aWorkerThatHasAnsweredIsBusyUntilItEnds() {
    start("", any, quick);
    Mono<byte[]> first = send(0, 1);
    Mono<byte[]> second = send(0, 2);
    any.awaitLaunches(1).answerAndGoOn();
    expectEcho(first, 0, 1);
    settle();
    assertThat(any.tags()).containsExactly(1);
    any.running = false;
    any.awaitLaunches(2).echo();
    expectEcho(second, 0, 2);
  }

  @Test
  void aShorterRequestShowsNothingOfTheOneBefore() {
    start("", quick);
    device.call(QUICK, new byte[] {1, 2, 3}).block(PATIENCE);
    device.call(QUICK, new byte[] {9}).block(PATIENCE);
    assertThat(quick.payload(3)).containsExactly(9, 0, 0);
  }

  @ParameterizedTest
  @CsvSource({"719, 719", "-7, -4"})
  void aFailedLaunchFailsThatCallWithItsCode(int code, int status) {
    start("", any);
    any.launchCode = () -> any.launches.size() == 1 ? code : 0;
    Mono<byte[]> before = send(0, 1);
    Mono<byte[]> failing = send(0, 2);
    Mono<byte[]> after = send(0, 3);
    any.awaitLaunches(1).echo();
    expectStatus(failing, status, "worker 0 (work) could not be launched: code " + code);
    any.awaitLaunches(3).echo();
    expectEcho(before, 0, 1);
    expectEcho(after, 0, 3);
  }

  @Test
  void aLaunchThatThrowsFailsOneCall() {
    start("", any);
    any.launchCode =
        () -> {
          throw new IllegalStateException("thrown on purpose");
        };
    expectFailure(send(0, 1), Reason.HANDLER_FAILED, true);
    any.launchCode = () -> 0;
    expectItWorks(any);
  }

  @ParameterizedTest
  @CsvSource({
    "error flag, 700, set the error flag: code 700",
    "own status, 3, answered with status 3",
    "negative status, -4, answered with status -8",
    "too long, -10, takes 2025 bytes",
    "stale response, -4, without its magic or its request's id",
    "no flag, -4, ended without setting its flag"
  })
  void aWorkerThatFailsCostsOneCall(String how, int status, String text) {
    start("", any);
    expectItWorks(any);
    Mono<byte[]> call = send(0, 1);
    any.awaitLaunches(2);
    switch (how) {
      case "own status" -> any.writeHeader(3, 0);
      case "negative status" -> any.writeHeader(-8, 0);
      case "too long" -> any.writeHeader(0, 2025);
      default -> {}
    }
    if (!how.equals("no flag")) {
      any.setFlag(how.equals("error flag") ? 0xDEAD_0000_0000_0000L + 700 : any.field(3));
    }
    any.running = false;
    expectStatus(call, status, text);
    expectItWorks(any);
  }

  @Test
  void aStalledWorkerCostsItsCallsATimeoutAndItsLateAnswerReachesNobody() {
    AtomicLong clock = new AtomicLong();
    start("", zero, one, quick);
    Options hurried = Options.builder().clock(clock::get).liveness(PATIENCE).build();
    Device impatient = ready(Device.builder(server.address() + "?timeout=60s").options(hurried));
    CompletableFuture<byte[]> launched = impatient.call(WORK, arguments(0, 1)).toFuture();
    CompletableFuture<byte[]> waiting = impatient.call(WORK, arguments(0, 2)).toFuture();
    until(() -> server.stats().runningCalls() == 2 && zero.launches.size() == 1);
    clock.addAndGet(Duration.ofSeconds(61).toNanos());
    expectFailure(Mono.fromFuture(launched), Reason.TIMEOUT, true);
    expectFailure(Mono.fromFuture(waiting), Reason.TIMEOUT, true);
    until(() -> server.stats().runningCalls() == 0);

    expectItWorks(one);
    Mono<byte[]> later = send(0, 3);
    settle();
    assertThat(zero.payload(9)).isEqualTo(arguments(0, 1));
    zero.echo();
    zero.awaitLaunches(2).echo();
    expectEcho(later, 0, 3);
    assertThat(zero.tags()).containsExactly(1, 3);
  }

  @Test
  void closingWaitsForARunningWorkerAndRefusesTheRest() {
    start("", zero, one, quick);
    Mono<byte[]> running = send(0, 1);
    Mono<byte[]> waiting = send(0, 2);
    settle();
    CompletableFuture<Void> closed = CompletableFuture.runAsync(pool::close);
    expectFailure(waiting, Reason.UNAVAILABLE, false);
    expectFailure(send(1, 3), Reason.UNAVAILABLE, false);
    until(() -> one.stops.get() == 1);
    assertThat(zero.stops).hasValue(0);
    assertThat(closed).isNotDone();
    zero.echo();
    expectEcho(running, 0, 1);
    closed.join();
    assertThat(zero.stops).hasValue(1);
    expectFailure(send(1, 4), Reason.UNAVAILABLE, false);
  }

  @Test
  void aWorkerThatOutlastsTheGraceKeepsItsSlotUntilItEnds() {
    options.grace(Duration.ofMillis(20));
    start("", any);
    Mono<byte[]> call = send(0, 1);
    any.awaitLaunches(1);
    pool.close();
    expectFailure(call, Reason.UNAVAILABLE, true, "worker 0 (work)", "20ms (grace)");
    server.close();
    Mono<Void> stopped = pool.onClose();
    pool = null;
    System.gc();
    assertThat(any.slot.get()).isNotNull();
    assertThat(any.stops).hasValue(0);
    any.echo();
    stopped.block(PATIENCE);
    assertThat(any.stops).hasValue(1);
  }

  @Test
  void aStopThatBlocksHoldsUpNeitherTheOthersNorClosing() {
    CountDownLatch released = new CountDownLatch(1);
    PuppetWorker slow =
        new PuppetWorker("work") {
          @Override
          public void stop() {
            hold(released);
          }
        };
    pool = WorkerPool.start(List.of(slow, any), options.grace(Duration.ofMillis(20)).build());
    pool.close();
    until(() -> any.stops.get() == 1);
    assertThat(pool.onClose().toFuture()).isNotDone();
    released.countDown();
  }

  @Test
  void aSlotIsFreedOnlyAfterAStopThatReturns() {
    PuppetWorker stuck =
        new PuppetWorker("work") {
          @Override
          public void stop() {
            throw new IllegalStateException("thrown on purpose");
          }
        };
    WorkerPool.start(List.of(stuck, any), options.build()).close();
    until(
        () -> {
          System.gc();
          return any.slot.get() == null;
        });
    assertThat(stuck.slot.get()).isNotNull();
  }

  @Test
  void aWorkerThatCannotStartStopsThemAll() {
    PuppetWorker broken =
        new PuppetWorker("work") {
          @Override
          public long start(WorkerSlot given) {
            throw new IllegalStateException("no card");
          }
        };
    List<PuppetWorker> workers = List.of(zero, broken, one);
    assertThatIllegalStateException()
        .isThrownBy(() -> WorkerPool.start(workers))
        .withMessage("no card");
    assertThat(workers).allSatisfy(worker -> assertThat(worker.stops).hasValue(1));
  }

  @Test
  void aBadTableIsRefusedByName() {
    expectRefused("does not fit its keyBytes, 1", new PuppetWorker("work", 256, 1));
    expectRefused("work have the keyBytes [3]", new PuppetWorker("work", 0, 3));
    expectRefused("work have the keyBytes [8, 4]", zero, new PuppetWorker("work", 1, 4));
    expectRefused("work is listed twice", any, any);
    expectRefused("\"two words\"", new PuppetWorker("two words"));
  }

  @Test
  void serversOfBothDialectsShareTheWorkersAndPlainRepliesKeepTheirOrder() {
    start("", zero, one);
    Device local = device;
    Server udp = track(serverAt("udp://127.0.0.1:0", "").bind(pool.service()).block(PATIENCE));
    device = connect(udp, "");
    Mono<byte[]> first = send(0, 1);
    Mono<byte[]> second = send(1, 2);
    one.awaitLaunches(1).echo();
    device = local;
    expectItWorks(one);
    zero.echo();
    expectEcho(first, 0, 1);
    expectEcho(second, 1, 2);
  }

  private void start(String query, Worker... workers) {
    pool = WorkerPool.start(List.of(workers), options.build());
    server = serve(pool.service(), query);
    device = connect(server, query);
  }

  private Mono<byte[]> send(long key, int tag) {
    return Mono.fromFuture(device.call(WORK, arguments(key, tag)).toFuture());
  }

  private void settle() {
    device.call(QUICK, new byte[1]).block(PATIENCE);
  }

  private void expectItWorks(PuppetWorker worker) {
    int before = worker.launches.size();
    long key = worker.key().orElse(0);
    Mono<byte[]> call = send(key, 99);
    worker.awaitLaunches(before + 1).echo();
    expectEcho(call, key, 99);
  }

  private static void expectEcho(Mono<byte[]> call, long key, int tag) {
    assertThat(call.block(PATIENCE)).isEqualTo(arguments(key, tag));
  }

  private static void expectStatus(Mono<byte[]> call, int status, String text) {
    StepVerifier.create(call)
        .expectErrorSatisfies(
            error -> {
              assertThat(error).hasMessageContaining(text);
              assertThat(((DeviceCallException) error).status()).isEqualTo(status);
            })
        .verify(PATIENCE);
  }

  private static void expectRefused(String text, Worker... workers) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> WorkerPool.start(List.of(workers)))
        .withMessageContaining(text);
  }

  private static byte[] arguments(long key, int tag) {
    return ByteBuffer.allocate(9)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putLong(key)
        .put((byte) tag)
        .array();
  }

  private static DeviceFunction<byte[], byte[]> bytesFunction(String name) {
    return DeviceFunction.of(name, Codec.bytes(), Codec.bytes());
  }
}
