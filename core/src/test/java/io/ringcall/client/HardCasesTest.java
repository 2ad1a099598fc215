package io.ringcall.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.FireAndForget;
import io.ringcall.Options;
import io.ringcall.contract.Ends;
import io.ringcall.contract.Gate;
import io.ringcall.server.IncomingCall;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Features that are each simple, in the combinations where they get in each other's way. */
class HardCasesTest extends Ends {
  private final Gate gate = new Gate();

  interface Audit {
    @FireAndForget
    Mono<Void> record(int value);
  }

  @Test
  void aCallThatRetriesForEverLeavesTheLoopTurning() {
    Device device = pair(basics().build(), "max-message=8");
    Device closed = pair(basics().build(), "");
    closed.close();
    AtomicInteger tries = new AtomicInteger();

    for (Mono<?> hopeless : List.of(device.call(ECHO, bytes(9)), closed.call(SAME, 1))) {
      tries.set(0);
      Disposable retrying =
          hopeless
              .doOnError(e -> tries.incrementAndGet())
              .retry()
              .subscribeOn(device.scheduler())
              .subscribe();
      until(() -> tries.get() > 10);
      expect(device.call(SAME, 1), 1);
      retrying.dispose();
    }
  }

  @Test
  void aHotSourceFindsDemandAsSoonAsItIsSubscribedTo() {
    Sinks.Many<Integer> topic = Sinks.many().multicast().directBestEffort();
    Service service =
        Service.builder()
            .handleStream(HELD, n -> topic.asFlux())
            .handleNow(SAME, n -> topic.tryEmitNext(n).isSuccess() ? null : -1)
            .build();
    Device device = pair(service, "");

    expect(
        Flux.merge(device.stream(HELD, 0), device.call(SAME, 7))
            .next()
            .subscribeOn(device.scheduler()),
        7);
  }

  @Test
  void manyLargeCallsWaitUnencodedWhileSmallOnesFlow() {
    DeviceFunction<byte[], Integer> length =
        DeviceFunction.of("length", Codec.bytes(), Codec.of(Integer.class));
    Service service =
        basics().handle(length, bytes -> gate.handle(0).thenReturn(bytes.length)).build();
    Server server = serve(service, "message-budget=4MiB");
    Device device = connect(server, "");
    byte[] message = bytes(4 << 20);
    CompletableFuture<List<Integer>> lengths =
        device.callEach(length, Mono.just(message).repeat(11)).collectList().toFuture();

    // One is with its handler, and four make the 16 MiB that the caller encodes ahead.
    until(() -> server.stats().runningCalls() == 5);
    expect(device.call(SAME, 1), 1);
    assertThat(server.stats().runningCalls()).isEqualTo(5);
    gate.open();
    assertThat(lengths.join()).hasSize(12).containsOnly(message.length);
  }

  @Test
  void streamsLeaveHalfOfTheBudgetToCalls() {
    DeviceFunction<byte[], Integer> watch =
        DeviceFunction.of("watch", Codec.bytes(), Codec.of(Integer.class));
    Service service = basics().handleStream(watch, bytes -> gate.handle(0)).build();
    Device device = connect(serve(service, "max-message=100KiB&message-budget=256KiB"), "");
    CompletableFuture<Integer> first = device.stream(watch, bytes(100_000)).next().toFuture();
    gate.awaitArrivals(1);

    expectFailure(device.stream(watch, bytes(100_000)), Reason.OVERLOADED, false, "message-budget");
    assertThat(device.call(ECHO, bytes(100_000)).block(PATIENCE)).hasSize(100_000);
    gate.open();
    assertThat(first.join()).isZero();
  }

  @Test
  void aNestedCallsRefusalIsNotTheHandlersOwn() {
    Device inner =
        intercepted(() -> Mono.error(DeviceCallException.unauthenticated("the secret")), "");
    Service outer =
        Service.builder()
            .handle(HELD, n -> inner.call(SAME, n))
            .handle(SAME, n -> Mono.error(DeviceCallException.overloaded("shedding")))
            .build();
    Device device = pair(outer, "");

    expectFailure(device.call(HELD, 1), Reason.HANDLER_FAILED, true, "the service's log");
    expectFailure(device.call(SAME, 1), Reason.OVERLOADED, false, "shedding");
  }

  @Test
  void theTimeoutCoversAnInterceptorThatWaits() {
    expectFailure(
        intercepted(Mono::never, "timeout=20ms").call(SAME, 1),
        Reason.TIMEOUT,
        false,
        "interceptor",
        "20ms");
    expect(intercepted(() -> Mono.delay(Duration.ofMillis(1)), "").call(SAME, 1), 1);
  }

  @Test
  void anInterceptorMayReopenAStreamThatIsOlderThanTheTimeout() {
    AtomicLong clock = new AtomicLong();
    DeviceInterceptor again =
        new DeviceInterceptor() {
          @Override
          public <R> Flux<R> intercept(OutgoingCall call, Flux<R> next) {
            return next.doOnComplete(() -> clock.addAndGet(Duration.ofMinutes(2).toNanos()))
                .repeat(1);
          }
        };
    Server server = serve(Service.builder().handleStream(HELD, Flux::just).build(), "liveness=1d");
    Device device =
        ready(
            Device.builder(server.address() + "?timeout=1m&liveness=1d")
                .options(Options.builder().clock(clock::get).build())
                .interceptor(again));

    expect(device.stream(HELD, 7), 7, 7);
  }

  @Test
  void aGracefulCloseWaitsForBlockingWorkThatWasCancelled() {
    CompletableFuture<IncomingCall> started = new CompletableFuture<>();
    CountDownLatch finish = new CountDownLatch(1);
    Service service =
        Service.builder()
            .handleBlocking(
                HELD,
                n -> {
                  started.complete(IncomingCall.current());
                  hold(finish);
                  return n;
                })
            .build();
    Server server = serve(service, "grace=90s");
    Device device = connect(server, "");
    Disposable call = device.call(HELD, 1).subscribe();
    assertThat(started.join().isCancelled()).isFalse();
    call.dispose();
    until(started.join()::isCancelled);

    CompletableFuture<Void> callerGone = started.join().caller().onClose().toFuture();
    CompletableFuture<Void> closed = server.closeGracefully().toFuture();
    until(() -> !device.stats().connected());
    device.close();
    assertThat(closed).isNotDone();
    assertThat(callerGone).isNotDone();
    finish.countDown();
    expect(Mono.fromFuture(closed));
    assertThat(callerGone).isDone();
  }

  @Test
  void aFireAndForgetCallKeepsItsOwnTimeout() {
    CompletableFuture<Duration> left = new CompletableFuture<>();
    Audit real =
        value ->
            Mono.deferContextual(
                context ->
                    Mono.fromRunnable(
                        () -> left.complete(IncomingCall.from(context).timeLeft().orElseThrow())));
    Audit audit = pair(Service.of(Audit.class, real), "timeout=10h").proxy(Audit.class);

    expect(
        pair(Service.builder().handle(HELD, n -> audit.record(n).thenReturn(n)).build(), "")
            .call(HELD, 1),
        1);
    assertThat(left.join()).isGreaterThan(Duration.ofHours(9));
  }

  private Device intercepted(Supplier<Mono<?>> first, String query) {
    DeviceInterceptor waiting =
        new DeviceInterceptor() {
          @Override
          public <R> Flux<R> intercept(OutgoingCall call, Flux<R> next) {
            return first.get().thenMany(next);
          }
        };
    return ready(deviceAt(serve(basics().build(), "").address(), query).interceptor(waiting));
  }
}
