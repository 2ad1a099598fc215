package io.ringcall.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Blocking;
import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.FunctionName;
import io.ringcall.client.Device;
import io.ringcall.client.DeviceInterceptor;
import io.ringcall.client.OutgoingCall;
import io.ringcall.server.IncomingCall;
import io.ringcall.server.Server;
import io.ringcall.server.ServerInterceptor;
import io.ringcall.server.Service;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The native dialect's calls and connections. Transports extend {@link NativeContract}. */
abstract class NativeCallContract extends TransportContract {
  public record Old(int id) {}

  public record New(int id, Optional<String> note) {}

  public interface OldApi {
    Mono<Old> store(Old value);
  }

  public interface NewApi {
    Mono<New> store(New value);
  }

  public interface WrongCalculator {
    @FunctionName("addThem")
    Mono<Long> add(long a, long b);
  }

  public interface Database {
    @Blocking
    Mono<String> threadName();
  }

  @Test
  void answersInAnyOrder() {
    Device device = pair(gated(), "");
    List<CompletableFuture<Integer>> calls = start(device, 10);
    gate.awaitArrivals(10);
    List<Integer> order = new ArrayList<>(upTo(10));
    Collections.shuffle(order, new Random(1));

    for (int i = 0; i < order.size(); i++) {
      gate.release(order.get(i));
      assertThat(calls.get(order.get(i)).join()).isEqualTo(order.get(i));
      assertThat(calls).filteredOn(CompletableFuture::isDone).hasSize(i + 1);
    }
  }

  @Test
  void cancelsTheHandlerWithItsCaller() {
    Device device = pair(gated(), "slots=1");
    Disposable call = device.call(HELD, 1).subscribe();
    gate.awaitArrivals(1);

    call.dispose();
    expect(device.call(SAME, 2), 2);
    assertThat(gate.cancels()).isEqualTo(1);
  }

  @Test
  void neverGivesTheAnswerOfACallThatTimedOutToTheNext() {
    CountDownLatch answer = new CountDownLatch(1);
    AtomicInteger started = new AtomicInteger();
    Service service =
        basics()
            .handleNow(
                HELD,
                n -> {
                  started.incrementAndGet();
                  hold(answer);
                  return n;
                })
            .build();
    Device device = connect(serve(service, "loop=held"), "slots=1");
    Mono<Integer> late = device.withTimeout(Duration.ofMillis(100)).call(HELD, 1);
    until(() -> failureOf(late).reason() == Reason.TIMEOUT && started.get() > 0);
    long staleBefore = device.stats().staleReplies();

    CompletableFuture<Integer> next = device.call(SAME, 2).toFuture();
    answer.countDown();
    assertThat(next.join()).isEqualTo(2);
    assertThat(device.stats().staleReplies()).isEqualTo(staleBefore + 1);
  }

  @Test
  @Tag("faults")
  void cancelsEveryHandlerThatRunsOut() {
    Device device = pair(gated(), "slots=8");
    Device hasty = device.withTimeout(Duration.ofMillis(30));

    for (int ring = 0; ring < 10; ring++) {
      start(hasty, 8)
          .forEach(
              call ->
                  assertThat(failureOf(Mono.fromFuture(call)).reason()).isEqualTo(Reason.TIMEOUT));
    }
    await().untilAsserted(() -> assertAllHome(device.stats()));
    assertThat(gate.cancels()).isEqualTo(gate.arrivals().size());
    expect(device.call(SAME, 1), 1);
  }

  @Test
  void doesNotStartARequestThatExpiredUnread() {
    CountDownLatch busy = new CountDownLatch(1);
    CountDownLatch free = new CountDownLatch(1);
    DeviceFunction<Integer, Integer> hog = intFunction("hog");
    Service service =
        basics()
            .handle(HELD, gate::handle)
            .handleNow(
                hog,
                n -> {
                  busy.countDown();
                  hold(free);
                  return n;
                })
            .build();
    Device device = connect(serve(service, "loop=held"), "");
    CompletableFuture<Integer> hogging = device.call(hog, 1).toFuture();
    hold(busy);

    Mono<Integer> hasty = device.withTimeout(Duration.ofMillis(50)).call(HELD, 2);
    until(() -> failureOf(hasty).mayHaveRun());
    // A second, longer wait puts the first request well past its deadline.
    failureOf(device.withTimeout(Duration.ofMillis(500)).call(SAME, 3));
    free.countDown();
    assertThat(hogging.join()).isEqualTo(1);
    expect(device.call(SAME, 4), 4);
    assertThat(gate.arrivals()).isEmpty();
  }

  @Test
  void handsTheDeadlineOnToNestedCalls() {
    DeviceFunction<Integer, Integer> minutesLeft = intFunction("minutesLeft");
    DeviceFunction<Integer, Integer> blocking = intFunction("blocking");
    Service inner =
        Service.builder()
            .handle(
                minutesLeft,
                n ->
                    Mono.deferContextual(
                        context ->
                            Mono.just(
                                (int)
                                    IncomingCall.from(context)
                                        .timeLeft()
                                        .orElseThrow()
                                        .toMinutes())))
            .build();
    Device second = pair(inner, "timeout=20d");
    Service outer =
        Service.builder()
            .handle(HELD, n -> second.call(minutesLeft, n))
            .handleBlocking(blocking, n -> second.call(minutesLeft, n).block())
            .build();
    Device first = pair(outer, "timeout=10m");

    assertThat(first.call(HELD, 0).block(PATIENCE)).isBetween(7, 10);
    assertThat(first.call(blocking, 0).block(PATIENCE)).isBetween(7, 10);
    assertThat(second.call(minutesLeft, 0).block(PATIENCE)).isBetween(20 * 1440 - 3, 20 * 1440);
  }

  @Test
  void boundsBlockingWorkAndHoldsItsPlaceUntilItReturns() {
    CountDownLatch started = new CountDownLatch(1);
    CountDownLatch finish = new CountDownLatch(1);
    Service service =
        basics()
            .handleBlocking(
                HELD,
                n -> {
                  started.countDown();
                  hold(finish);
                  return IncomingCall.current().function().length();
                })
            .build();
    Device device = connect(serve(service, "blocking-threads=1&blocking-queue=1"), "");
    Disposable running = device.call(HELD, 1).subscribe();
    hold(started);
    running.dispose();
    CompletableFuture<Integer> queued = device.call(HELD, 2).toFuture();

    expectFailure(device.call(HELD, 3), Reason.OVERLOADED, false, "blocking-threads");
    expect(device.call(SAME, 4), 4);
    finish.countDown();
    assertThat(queued.join()).isEqualTo(4);
    expect(device.call(HELD, 5).repeat(20).distinct(), 4);
  }

  @Test
  void runsAnAnnotatedMethodOffTheLoop() {
    Database real = () -> Mono.just(Thread.currentThread().getName());
    Database remote = pair(Service.of(Database.class, real), "").proxy(Database.class);

    assertThat(remote.threadName().block(PATIENCE)).startsWith("ringcall-blocking-");
  }

  @Test
  void carriesAnErrorsTextEvenBeyondASlot() {
    String text = "no such order: " + "ż".repeat(200);
    Service service =
        Service.builder()
            .handle(HELD, n -> Mono.error(DeviceCallException.withStatus(n, text)))
            .build();

    expectFailure(
        pair(service, "slot-size=64").call(HELD, 404), Reason.HANDLER_FAILED, true, text, "404");
  }

  @Test
  void listsFunctionsAndShowsBothSignaturesWhenTheyDiffer() {
    Device device = pair(basics().add(Calculator.class, (a, b) -> Mono.just(a + b)).build(), "");

    assertThat(device.functions().block(PATIENCE))
        .extracting(Object::toString)
        .hasSize(3)
        .contains("addThem(i32, i32) -> i32");
    expectFailure(
        device.proxy(WrongCalculator.class).add(1, 2),
        Reason.BAD_ARGUMENTS,
        false,
        "(i64, i64) -> i64",
        "(i32, i32) -> i32");
    expectFailure(device.stream(SAME, 1), Reason.BAD_ARGUMENTS, false, "stream");
    expect(device.proxy(Calculator.class).addThem(1, 2), 3);
  }

  @Test
  void letsARecordGainATrailingOptionalAtEitherEnd() {
    NewApi newer = value -> Mono.just(new New(value.id(), Optional.of("was " + value.note())));
    Device toOld = pair(Service.of(OldApi.class, Mono::just), "");
    Device toNew = pair(Service.of(NewApi.class, newer), "");

    expect(
        toOld.proxy(NewApi.class).store(new New(1, Optional.of("x"))),
        new New(1, Optional.empty()));
    expect(toNew.proxy(OldApi.class).store(new Old(2)), new Old(2));
  }

  @Test
  void grantsNoMoreThanTheServersCeilingsAndLogsIt() {
    try (Logged log = new Logged()) {
      Device device = connect(serve(gated(), "slots=4&slot-size=512"), "slots=64");

      assertThat(device.stats().slots()).isEqualTo(4);
      assertThat(log.await("granted")).contains("slots=4", "slot-size=512", "64", "2048");
    }
    assertThat(connect(serve(gated(), ""), "slots=4096").stats().slots()).isEqualTo(4096);
  }

  @Test
  void carriesMetadataFromOneInterceptorToTheOther() {
    ServerInterceptor guard =
        new ServerInterceptor() {
          @Override
          public <R> Flux<R> intercept(IncomingCall call, Flux<R> next) {
            return "sesame".equals(call.metadata().get("token"))
                ? Mono.delay(Duration.ofMillis(1)).thenMany(next)
                : Flux.error(
                    DeviceCallException.unauthenticated("no token for " + call.function()));
          }
        };
    Service service = basics().handleStream(HELD, n -> Flux.range(0, n)).build();
    Server server =
        track(serverAt(listenAddress(), "").interceptor(guard).bind(service).block(PATIENCE));
    Device device = ready(deviceAt(server.address(), "").interceptor(putting("token", "sesame")));

    expect(device.call(SAME, 1), 1);
    expect(device.stream(HELD, 3), 0, 1, 2);
    for (int length : new int[] {2024 - 15, 2024 - 14, 100_000}) {
      assertThat(device.call(ECHO, bytes(length)).block(PATIENCE)).isEqualTo(bytes(length));
    }
    expectFailure(
        connect(server, "").call(SAME, 1), Reason.UNAUTHENTICATED, false, "no token for same");
    Device wordy =
        ready(deviceAt(server.address(), "").interceptor(putting("k", "v".repeat(9000))));
    expectFailure(wordy.call(SAME, 1), Reason.TOO_LARGE, false, "9005", "8192");
  }

  @Test
  void finishesAFireAndForgetCallWhoseCallerHasGone() {
    CompletableFuture<Integer> finished = new CompletableFuture<>();
    DeviceFunction<Long, Void> accumulate =
        DeviceFunction.of("accumulate", Codec.of(Long.class), Codec.none());
    Service service =
        Service.builder()
            .handle(accumulate, n -> gate.handle(n.intValue()).doOnNext(finished::complete).then())
            .handle(HELD, gate::handle)
            .build();
    Device device = pair(service, "");
    device.call(HELD, 1).onErrorComplete().subscribe();
    expect(device.proxy(Shop.class).accumulate(2));

    device.close();
    until(() -> gate.cancels() == 1);
    gate.open();
    expect(Mono.fromFuture(finished), 2);
  }

  @Test
  void waitsForAServiceThatIsNotThereYetAndNamesTheLastError() {
    Server first = serve(gated(), "");
    Device device = connect(first, "");
    first.close();
    until(() -> !device.stats().connected());

    Mono<Integer> hasty = device.withTimeout(Duration.ofMillis(20)).call(SAME, 1);
    await().untilAsserted(() -> expectFailure(hasty, Reason.TIMEOUT, false, "cannot connect"));
    assertThat(device.stats().connectionError()).isPresent();
    CompletableFuture<Integer> patient = device.call(SAME, 2).toFuture();
    track(serverAt(first.address(), "").bind(gated()).block(PATIENCE));
    assertThat(patient.join()).isEqualTo(2);
    assertThat(device.stats().reconnections()).isEqualTo(1);
  }

  @Test
  void findsAFrozenServiceAndRecovers() {
    CountDownLatch thaw = new CountDownLatch(1);
    Service service =
        basics()
            .handleNow(
                HELD,
                n -> {
                  hold(thaw);
                  return n;
                })
            .build();
    Device device = connect(serve(service, "loop=held"), "liveness=1s");

    expectFailure(device.call(HELD, 1), Reason.UNAVAILABLE, true, "silent", "liveness");
    thaw.countDown();
    expect(device.call(SAME, 2).retry(10), 2);
  }

  @Test
  void turnsAwayCallersPastItsLimitUntilOneLeaves() {
    Server server = serve(gated(), "max-connections=1");
    Device first = connect(server, "");
    Device second = track(deviceAt(server.address(), "").build());

    Mono<Integer> hasty = second.withTimeout(Duration.ofMillis(20)).call(SAME, 1);
    await().untilAsserted(() -> expectFailure(hasty, Reason.TIMEOUT, false, "max-connections"));
    first.close();
    expect(second.call(SAME, 2), 2);
  }

  private static DeviceInterceptor putting(String key, String value) {
    return new DeviceInterceptor() {
      @Override
      public <R> Flux<R> intercept(OutgoingCall call, Flux<R> next) {
        call.putMetadata(key, value);
        return next;
      }
    };
  }
}
