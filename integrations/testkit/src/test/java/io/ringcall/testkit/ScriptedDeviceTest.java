package io.ringcall.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.Dialect;
import io.ringcall.Options;
import io.ringcall.client.Device;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;
import reactor.util.retry.Retry;

class ScriptedDeviceTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final DeviceFunction<byte[], byte[]> ECHO =
      DeviceFunction.of("echo", Codec.bytes(), Codec.bytes());

  @RegisterExtension final RingcallExtension ringcall = new RingcallExtension();

  private final ScriptedDevice scripted = script(Options.builder().slots(2).maxWaiting(1));
  private final Calculator calculator = scripted.proxy(Calculator.class);

  @Test
  void showsTheArgumentsAndAnswersOnTheTestsOwnThread() {
    List<Object> seen = new ArrayList<>();
    calculator.addThem(19, 23).subscribe(sum -> seen.addAll(List.of(sum, Thread.currentThread())));

    ScriptedCall call = scripted.calls().get(0);
    assertThat(call.function()).isEqualTo("addThem");
    assertThat(call.arguments()).containsExactly(19, 23);
    assertThat(seen).isEmpty();

    call.answer(42);
    assertThat(seen).containsExactly(42, Thread.currentThread());
    assertThat(call.isCancelled()).isFalse();
  }

  @Test
  void schedulesNothingInRealTimeBeforeAndDuringVirtualTime() {
    List<Runnable> real = new ArrayList<>();
    Thread test = Thread.currentThread();
    Schedulers.onScheduleHook(
        "count",
        task -> {
          if (test.equals(Thread.currentThread())) {
            real.add(task);
          }
          return task;
        });
    try {
      Calculator fresh = script(Options.builder()).proxy(Calculator.class);
      StepVerifier.withVirtualTime(() -> fresh.addThem(1, 2))
          .thenAwait(TIMEOUT)
          .verifyErrorSatisfies(failure(Reason.TIMEOUT, true));
    } finally {
      Schedulers.resetOnScheduleHook("count");
    }
    assertThat(real).isEmpty();
  }

  @Test
  void holdsABlockingMethodWithoutAThread() {
    CompletableFuture<Void> reset = calculator.reset().toFuture();
    assertThat(scripted.calls().get(0).arguments()).isEmpty();
    scripted.nextCall().complete();
    assertThat(reset).isCompleted();
  }

  @Test
  void timesOutToTheNanosecondInEachSpellOfVirtualTime() {
    for (int spell = 0; spell < 3; spell++) {
      StepVerifier.withVirtualTime(() -> calculator.addThem(1, 2))
          .expectSubscription()
          .expectNoEvent(TIMEOUT)
          .verifyErrorSatisfies(failure(Reason.TIMEOUT, true));
      assertThat(scripted.nextCall().isCancelled()).isTrue();
    }
  }

  @Test
  void timesOutWhenMadeInsideTheSupplier() {
    StepVerifier.withVirtualTime(
            () -> script(Options.builder()).proxy(Calculator.class).addThem(1, 2))
        .expectSubscription()
        .expectNoEvent(TIMEOUT)
        .verifyErrorSatisfies(failure(Reason.TIMEOUT, true));
  }

  @Test
  void doesNotCountVirtualTimeThatPassedBeforeTheCall() {
    StepVerifier.withVirtualTime(() -> calculator.addThem(1, 2), 0)
        .expectSubscription()
        .thenAwait(Duration.ofHours(1))
        .thenRequest(1)
        .expectNoEvent(TIMEOUT)
        .verifyErrorSatisfies(failure(Reason.TIMEOUT, true));
  }

  @Test
  void timesOutInRealTimeToo() {
    Device hasty = scripted.device().withTimeout(Duration.ofMillis(20));
    StepVerifier.create(hasty.proxy(Calculator.class).addThem(1, 2))
        .verifyErrorMatches(e -> ((DeviceCallException) e).reason() == Reason.TIMEOUT);
  }

  @Test
  void keepsItsConnectionThroughAYear() {
    StepVerifier.withVirtualTime(() -> calculator.count("days"))
        .expectSubscription()
        .expectNoEvent(Duration.ofDays(365))
        .then(() -> scripted.nextCall().answer(365L))
        .expectNext(365L)
        .verifyComplete();
    assertThat(scripted.device().stats().reconnections()).isZero();
  }

  @Test
  void leasesSlotsFirstInFirstOut() {
    Flux<Integer> three = Flux.range(0, 3).flatMap(i -> calculator.addThem(i, 0));
    StepVerifier.withVirtualTime(() -> three)
        .then(
            () -> {
              assertThat(scripted.calls()).hasSize(2);
              assertThat(scripted.device().stats().waiting()).isOne();
              assertThatThrownBy(() -> calculator.addThem(9, 9).block())
                  .satisfies(failure(Reason.OVERLOADED, false));
              scripted.calls().get(1).answer(1);
              assertThat(scripted.calls().get(2).arguments()).containsExactly(2, 0);
              scripted.calls().get(2).answer(2);
              scripted.calls().get(0).answer(0);
            })
        .expectNext(1, 2, 0)
        .verifyComplete();
  }

  @Test
  void seesACancellationAndIgnoresALateAnswer() {
    Disposable subscription = calculator.addThem(1, 2).subscribe();
    ScriptedCall call = scripted.nextCall();
    subscription.dispose();

    assertThat(call.isCancelled()).isTrue();
    call.answer(3);
    assertThat(scripted.device().stats().freeSlots()).isEqualTo(2);
  }

  @Test
  void failsWithAHandlersStatus() {
    scripted.onCall(call -> call.fail(7, "too hot"));
    assertThatThrownBy(() -> calculator.addThem(1, 2).block())
        .hasMessageContaining("too hot")
        .isInstanceOfSatisfying(
            DeviceCallException.class, e -> assertThat(e.status()).isEqualTo(7));
  }

  @ParameterizedTest
  @EnumSource(names = "CLOSED", mode = EnumSource.Mode.EXCLUDE)
  void failsForAnyReasonInBothDialects(Reason reason) {
    boolean ran =
        List.of(Reason.TIMEOUT, Reason.UNAVAILABLE, Reason.HANDLER_FAILED).contains(reason);
    for (Dialect dialect : Dialect.values()) {
      ScriptedDevice failing =
          script(Options.builder().dialect(dialect)).onCall(call -> call.fail(reason));
      StepVerifier.create(failing.proxy(Calculator.class).addThem(1, 2))
          .verifyErrorSatisfies(failure(reason, ran));
    }
  }

  @Test
  void dropsEveryHeldCallAndReconnects() {
    Retry once = Retry.fixedDelay(1, Duration.ofSeconds(1));
    CompletableFuture<Integer> other = calculator.addThem(0, 0).toFuture();
    ScriptedCall bystander = scripted.nextCall();
    StepVerifier.withVirtualTime(() -> calculator.addThem(1, 2).retryWhen(once))
        .then(() -> scripted.nextCall().drop())
        .thenAwait(Duration.ofSeconds(1))
        .then(() -> scripted.nextCall().answer(3))
        .expectNext(3)
        .verifyComplete();

    assertThatThrownBy(other::join).cause().satisfies(failure(Reason.UNAVAILABLE, true));
    assertThat(bystander.isCancelled()).isTrue();
    assertThat(scripted.device().stats().reconnections()).isOne();
  }

  @Test
  void streamsOnDemandAndThenFails() {
    scripted.onCall(call -> call.emit(1L).emit(2L).fail(Reason.OVERLOADED));
    StepVerifier.withVirtualTime(() -> calculator.count("x"), 1)
        .expectNext(1L)
        .expectNoEvent(Duration.ofHours(1))
        .thenRequest(1)
        .expectNext(2L)
        .verifyErrorSatisfies(failure(Reason.OVERLOADED, false));
  }

  @Test
  void carriesALargeMessageOfAFunction() {
    byte[] large = new byte[1 << 20];
    large[large.length - 1] = 1;
    ScriptedDevice echo =
        ringcall
            .watch(ScriptedDevice.of(ECHO))
            .onCall(call -> call.answer(call.arguments().get(0)));
    assertThat(echo.device().call(ECHO, large).block()).isEqualTo(large);
  }

  @Test
  void servesADeviceBuiltFromItsAddress() {
    try (Device own = Device.at(scripted.address() + "&timeout=2h")) {
      StepVerifier.withVirtualTime(() -> own.proxy(Calculator.class).addThem(1, 2))
          .expectSubscription()
          .expectNoEvent(Duration.ofHours(2))
          .verifyErrorSatisfies(failure(Reason.TIMEOUT, true));
    }
    scripted.close();
    assertThatIllegalArgumentException().isThrownBy(() -> Device.at(scripted.address()));
  }

  @Test
  void takesCallsFromManyThreads() {
    ScriptedDevice busy = script(Options.builder().slots(4));
    Calculator shared = busy.proxy(Calculator.class);
    CompletableFuture<Integer> total =
        Flux.range(0, 500)
            .flatMap(i -> shared.addThem(i, 0).subscribeOn(Schedulers.parallel()), 16)
            .reduce(0, Integer::sum)
            .toFuture();
    for (int i = 0; i < 500; i++) {
      ScriptedCall call = busy.nextCall();
      call.answer(call.arguments().get(0));
    }
    assertThat(total.join()).isEqualTo(499 * 250);
  }

  @Test
  void explainsMistakesInTheScript() {
    CompletableFuture<Integer> sum = calculator.addThem(1, 2).toFuture();
    ScriptedCall call = scripted.nextCall();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> call.answer(3L))
        .withMessage("addThem[1, 2] gives java.lang.Integer, not java.lang.Long");
    assertThatIllegalArgumentException().isThrownBy(() -> call.fail(Reason.CLOSED));
    assertThatIllegalArgumentException().isThrownBy(() -> call.fail(Integer.MAX_VALUE - 1, ""));
    assertThatIllegalStateException().isThrownBy(() -> call.emit(3));

    call.answer(3);
    assertThat(sum).isCompletedWithValue(3);
    assertThatIllegalStateException().isThrownBy(call::complete);
    StepVerifier.create(Mono.fromCallable(scripted::nextCall).subscribeOn(Schedulers.parallel()))
        .verifyErrorSatisfies(e -> assertThat(e).hasMessageContaining("has had [addThem[1, 2]]"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> script(Options.builder().slotSize(24)))
        .withMessageContaining("slot-size");
  }

  private ScriptedDevice script(Options.Builder options) {
    return ringcall.watch(
        ScriptedDevice.builder()
            .add(Calculator.class)
            .options(options.timeout(TIMEOUT).build())
            .build());
  }

  private static Consumer<Throwable> failure(Reason reason, boolean mayHaveRun) {
    return error ->
        assertThat(error)
            .isInstanceOfSatisfying(
                DeviceCallException.class,
                e -> {
                  assertThat(e.reason()).as(e.getMessage()).isEqualTo(reason);
                  assertThat(e.mayHaveRun()).isEqualTo(mayHaveRun);
                });
  }
}
