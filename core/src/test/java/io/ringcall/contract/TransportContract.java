package io.ringcall.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.FireAndForget;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.ResultLength;
import io.ringcall.client.Device;
import io.ringcall.server.IncomingCall;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

/** What holds on every transport, in both dialects. */
public abstract class TransportContract extends Ends {
  protected final Gate gate = new Gate();

  public interface Calculator {
    Mono<Integer> addThem(int a, int b);
  }

  public record Order(long id, List<String> items, Optional<String> note) {}

  public interface Shop {
    Mono<Order> annotate(Order order, String note);

    Mono<boolean[]> areEven(@ResultLength int count, int[] values);

    Mono<String> find(int id);

    @FireAndForget
    Mono<Void> accumulate(long amount);

    Mono<Long> sum();

    Mono<Void> noop();
  }

  static final class RealShop implements Shop {
    private long total;

    @Override
    public Mono<Order> annotate(Order order, String note) {
      return Mono.just(new Order(order.id(), order.items(), Optional.of(note)));
    }

    @Override
    public Mono<boolean[]> areEven(int count, int[] values) {
      boolean[] even = new boolean[count];
      IntStream.range(0, count).forEach(i -> even[i] = values[i] % 2 == 0);
      return Mono.just(even);
    }

    @Override
    public Mono<String> find(int id) {
      return Mono.empty();
    }

    @Override
    public Mono<Void> accumulate(long amount) {
      return Mono.fromRunnable(() -> total += amount);
    }

    @Override
    public Mono<Long> sum() {
      return Mono.just(total);
    }

    @Override
    public Mono<Void> noop() {
      return Mono.empty();
    }
  }

  protected final Service gated() {
    return basics().handle(HELD, gate::handle).build();
  }

  @Test
  void addsThem() {
    Server server = serve(Service.of(Calculator.class, (a, b) -> Mono.just(a + b)), "");
    Device device = track(deviceAt(server.address(), "").build());

    expect(device.proxy(Calculator.class).addThem(19, 23), 42);
    assertThat(server.address()).doesNotContain("?").doesNotEndWith(":0");
  }

  @Test
  void carriesStructuredPayloadsAndEmptyResults() {
    Shop shop = pair(Service.of(Shop.class, new RealShop()), "").proxy(Shop.class);

    expect(
        shop.annotate(new Order(7, List.of("tea", "żurek"), Optional.empty()), "soon"),
        new Order(7, List.of("tea", "żurek"), Optional.of("soon")));
    assertThat(shop.areEven(3, new int[] {2, 3, 4}).block(PATIENCE))
        .containsExactly(true, false, true);
    expect(shop.find(1));
    expect(shop.noop());
  }

  @Test
  void runsFireAndForgetCallsInOrderWithOthersAcrossLaps() {
    Device device = pair(Service.of(Shop.class, new RealShop()), "slots=4");
    Shop shop = device.proxy(Shop.class);

    expect(Flux.range(1, 100).concatMap(shop::accumulate).then(shop.sum()), 5050L);
    assertThat(device.stats().staleReplies()).isZero();
  }

  @Test
  void callsOnlyOnDemandAndAnewForEachSubscription() {
    AtomicInteger runs = new AtomicInteger();
    Device device = pair(basics().handleNow(HELD, ignored -> runs.incrementAndGet()).build(), "");
    Mono<Integer> call = device.call(HELD, 0);

    StepVerifier.create(call, 0)
        .expectSubscription()
        .then(() -> CompletableFuture.runAsync(() -> expect(device.call(SAME, 1), 1)).join())
        .then(() -> assertThat(runs).hasValue(0))
        .thenRequest(1)
        .expectNext(1)
        .expectComplete()
        .verify(PATIENCE);
    expect(call.repeat(2), 2, 3, 4);
  }

  @Test
  void keepsAWholeRingInFlightAndServesWaitersInOrder() {
    Device device = pair(gated(), "slots=4");
    List<CompletableFuture<Integer>> calls = start(device, 12);

    gate.awaitArrivals(4);
    assertThat(gate.arrivals()).containsExactly(0, 1, 2, 3);
    assertThat(device.stats().freeSlots()).isZero();
    assertThat(device.stats().waiting()).isEqualTo(8);

    gate.open();
    assertThat(calls.stream().map(CompletableFuture::join)).containsExactlyElementsOf(upTo(12));
    assertThat(gate.arrivals()).isEqualTo(upTo(12));
  }

  @Test
  void givesAFreedSlotToTheOldestWaiterBeforeAnySubscriberRuns() {
    Device device = pair(gated(), "slots=1");
    CompletableFuture<Integer> chained =
        device.call(HELD, 1).flatMap(first -> device.call(HELD, 3)).toFuture();
    CompletableFuture<Integer> waiter = device.call(HELD, 2).toFuture();

    gate.open();
    assertThat(chained.join() + waiter.join()).isEqualTo(5);
    assertThat(gate.arrivals()).containsExactly(1, 2, 3);
  }

  @Test
  @Tag("faults")
  void neverLetsMoreWaitThanAllowed() {
    Device device = pair(gated(), "slots=4&max-waiting=16");
    List<CompletableFuture<Integer>> calls =
        Flux.range(0, 8)
            .flatMap(
                thread ->
                    Mono.fromCallable(() -> start(device, 50))
                        .subscribeOn(Schedulers.boundedElastic()))
            .flatMapIterable(some -> some)
            .collectList()
            .block(PATIENCE);

    assertThat(calls).filteredOn(call -> !call.isDone()).hasSize(20);
    assertThat(device.stats().waiting()).isEqualTo(16);
    expectFailure(device.call(SAME, 1), Reason.OVERLOADED, false, "same", "16", "max-waiting");
    gate.open();
  }

  @Test
  @Tag("faults")
  void countsWaitingAgainstTheDeadline() {
    Device device = pair(gated(), "slots=1");
    CompletableFuture<Integer> holder = device.call(HELD, 1).toFuture();

    expectFailure(
        device.withTimeout(Duration.ofMillis(50)).call(HELD, 2),
        Reason.TIMEOUT,
        false,
        "never sent",
        "50ms");
    gate.open();
    assertThat(holder.join()).isEqualTo(1);
    expect(device.call(SAME, 3), 3);
    assertThat(gate.arrivals()).containsExactly(1);
  }

  @Test
  void dropsACancelledWaiter() {
    Device device = pair(gated(), "slots=1");
    CompletableFuture<Integer> holder = device.call(HELD, 1).toFuture();

    device.call(HELD, 2).subscribe().dispose();
    until(() -> device.stats().waiting() == 0);
    gate.open();
    assertThat(holder.join()).isEqualTo(1);
    expect(device.call(SAME, 3), 3);
    assertThat(gate.arrivals()).containsExactly(1);
  }

  @Test
  @Tag("faults")
  void neverGivesALateAnswerToTheNextCall() {
    Device device = pair(gated(), "slots=1");
    Disposable first = device.call(HELD, 1).subscribe();
    gate.awaitArrivals(1);
    first.dispose();
    CompletableFuture<Integer> second = device.call(HELD, 2).toFuture();

    gate.open();
    assertThat(second.join()).isEqualTo(2);
    assertThat(device.stats().staleReplies()).isEqualTo(1);
  }

  @Test
  @Tag("faults")
  void survivesCancelsAndTimeoutsAtRandomMoments() {
    Device device = pair(basics().build(), "slots=2");
    AtomicInteger wrong = new AtomicInteger();
    AtomicInteger answered = new AtomicInteger();
    Flux.range(0, 2)
        .flatMap(
            thread ->
                Mono.fromRunnable(() -> abandonCalls(device, thread, wrong, answered))
                    .subscribeOn(Schedulers.boundedElastic()))
        .blockLast();

    await().untilAsserted(() -> assertAllHome(device.stats()));
    assertThat(wrong).hasValue(0);
    assertThat(answered).hasPositiveValue();
    assertThat(device.stats().slots()).isEqualTo(2);
    assertThat(device.stats().reconnections()).isZero();
  }

  private void abandonCalls(Device device, int first, AtomicInteger wrong, AtomicInteger answered) {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    for (int i = first; i < manyCalls(); i += 2) {
      int sent = i;
      long nanos = 1_000 + random.nextLong(50_000);
      int way = i % 1000 < 2 ? 3 : random.nextInt(3);
      Device via = way == 0 ? device.withTimeout(Duration.ofNanos(nanos)) : device;
      Mono<Integer> call =
          via.call(SAME, sent)
              .doOnNext(got -> (got == sent ? answered : wrong).incrementAndGet())
              .transform(mono -> way == 1 ? mono.timeout(Duration.ofNanos(nanos)) : mono)
              .onErrorComplete();
      if (way == 3) {
        call.block(PATIENCE);
        continue;
      }
      Disposable running = call.subscribe();
      if (way == 2) {
        LockSupport.parkNanos(random.nextInt(4) == 0 ? nanos : 0);
        running.dispose();
      }
    }
  }

  @Test
  void callEachPullsNoMoreThanThereAreSlots() {
    Device device = track(deviceAt(serve(gated(), "slots=8").address(), "slots=8").build());
    AtomicLong pulled = new AtomicLong();
    Flux<Integer> endless = Flux.generate(sink -> sink.next((int) pulled.getAndIncrement()));

    StepVerifier.create(device.callEach(HELD, endless), 3)
        .then(() -> gate.awaitArrivals(8))
        .then(() -> assertThat(pulled).hasValue(8))
        .then(gate::open)
        .expectNext(0, 1, 2)
        .then(() -> gate.awaitArrivals(11))
        .then(() -> until(() -> device.stats().freeSlots() == 8))
        .then(() -> assertThat(pulled).hasValue(11))
        .thenCancel()
        .verify(PATIENCE);
  }

  @Test
  void callEachKeepsOrderAndNeverOverloads() {
    List<Integer> seen = new CopyOnWriteArrayList<>();
    Service service = Service.builder().handleNow(SAME, n -> seen.add(n) ? n : null).build();
    Device device = pair(service, "slots=8&max-waiting=0");

    expect(device.callEach(SAME, Flux.range(0, 500)).collectList(), upTo(500));
    assertThat(seen).isEqualTo(upTo(500));
  }

  @Test
  void callEachSkipsEmptyResultsAndEndsAtTheFirstErrorInOrder() {
    Service service =
        Service.builder()
            .handle(
                HELD,
                n ->
                    switch (n) {
                      case 0 -> gate.handle(0);
                      case 1 -> Mono.empty();
                      case 3 ->
                          Mono.<Integer>error(DeviceCallException.withStatus(9, "three"))
                              .doFinally(end -> gate.open());
                      default -> Mono.just(n);
                    })
            .build();

    StepVerifier.create(pair(service, "slots=8").callEach(HELD, Flux.range(0, 100)))
        .expectNext(0, 2)
        .expectErrorSatisfies(failure(Reason.HANDLER_FAILED, true, "status 9"))
        .verify(PATIENCE);
  }

  @Test
  void passesOnAHandlersStatusAndKeepsOtherFailuresToItself() {
    DeviceFunction<Integer, Integer> broken = intFunction("broken");
    DeviceFunction<Integer, Integer> nested = intFunction("nested");
    Service service =
        basics()
            .handle(
                HELD, status -> Mono.error(DeviceCallException.withStatus(status, "on purpose")))
            .handleNow(
                broken,
                n -> {
                  throw new StackOverflowError("the secret");
                })
            .handle(
                nested,
                n ->
                    Mono.error(
                        DeviceCallException.of(
                            Reason.HANDLER_FAILED, 7, false, "the secret", null)))
            .build();
    Device device = pair(service, "");

    try (Logged log = new Logged()) {
      assertThat(failureOf(device.call(HELD, 101)).status()).isEqualTo(101);
      for (DeviceFunction<Integer, Integer> function : List.of(broken, nested)) {
        DeviceCallException failure = failureOf(device.call(function, 1));
        failure(Reason.HANDLER_FAILED, true, function.name()).accept(failure);
        assertThat(failure.status()).isNegative();
        assertThat(failure).hasMessageNotContaining("secret");
      }
      assertThat(log.containing("the secret")).hasSize(2);
    }
    expect(device.call(SAME, 1), 1);
  }

  @Test
  void answersAnUnknownFunctionAndHarmsNoOtherCall() {
    Device device = pair(basics().build(), "slots=4");

    for (int lap = 0; lap < 6; lap++) {
      DeviceCallException failure = failureOf(device.call(intFunction("missing"), 1));
      failure(Reason.UNKNOWN_FUNCTION, false, "missing").accept(failure);
      assertThat(failure.status()).isEqualTo(-1);
      expect(device.call(SAME, lap), lap);
    }
  }

  @Test
  void refusesShortArgumentsAndCountsBeyondTheFrame() {
    Device device = pair(basics().add(Shop.class, new RealShop()).build(), "");
    byte[] hugeCount =
        ByteBuffer.allocate(16).order(ByteOrder.LITTLE_ENDIAN).putLong(1).putLong(1L << 30).array();

    expectFailure(device.call(raw("same"), new byte[3]), Reason.BAD_ARGUMENTS, false, "same");
    expectFailure(device.call(raw("areEven"), hugeCount), Reason.BAD_ARGUMENTS, false, "areEven");
    expect(device.call(SAME, 1), 1);
  }

  @Test
  void survivesCodecsAndSubscribersThatThrow() {
    Codec<Integer> faulty =
        new Codec<>() {
          @Override
          public void encode(Integer value, PayloadWriter out) {
            out.writeInt(100 / value);
          }

          @Override
          public Integer decode(PayloadReader in) {
            throw new LinkageError("cannot decode");
          }
        };
    Codec<Integer> sound = Codec.of(Integer.class);
    Service service =
        basics()
            .handleNow(DeviceFunction.of("badIn", faulty, sound), n -> n)
            .handleNow(DeviceFunction.of("badOut", sound, faulty), n -> 0)
            .build();
    Device device = pair(service, "slots=2");

    expectFailure(
        device.call(DeviceFunction.of("same", faulty, sound), 0),
        Reason.BAD_ARGUMENTS,
        false,
        "zero");
    expectFailure(
        device.call(DeviceFunction.of("same", sound, faulty), 1), Reason.PROTOCOL, true, "decode");
    expectFailure(device.call(intFunction("badIn"), 1), Reason.BAD_ARGUMENTS, false);
    expectFailure(device.call(intFunction("badOut"), 1), Reason.HANDLER_FAILED, true);
    expectFailure(device.call(SAME, null), Reason.BAD_ARGUMENTS, false, "null");
    try (Logged log = new Logged()) {
      device.call(SAME, 1).subscribe(new ThrowingSubscriber());
      assertThat(log.await("a careless subscriber")).contains("same");
    }
    expect(device.call(SAME, 1), 1);
  }

  @Test
  void emitsOnTheLoopWhereBlockingIsRefused() {
    Device device = pair(basics().build(), "");

    StepVerifier.create(device.call(SAME, 1).map(n -> device.call(SAME, n).block()))
        .expectErrorSatisfies(error -> assertThat(error).hasMessageContaining("ringcall-"))
        .verify(PATIENCE);
  }

  @Test
  void givesEachCallerAServiceOfItsOwn() {
    AtomicInteger gone = new AtomicInteger();
    Server server =
        track(
            serverAt(listenAddress(), "")
                .bind(
                    caller -> {
                      caller.onClose().doOnSuccess(none -> gone.incrementAndGet()).subscribe();
                      return Service.of(Shop.class, new RealShop());
                    })
                .block(PATIENCE));
    Shop one = connect(server, "").proxy(Shop.class);
    Shop other = connect(server, "").proxy(Shop.class);

    expect(one.accumulate(5).then(other.accumulate(7)).then(one.sum()), 5L);
    expect(other.sum(), 7L);
    assertThat(gone).hasValue(0);
    server.close();
    until(() -> gone.get() == 2);
  }

  @Test
  void tellsAHandlerItsCallerAndDeadline() {
    CompletableFuture<IncomingCall> seen = new CompletableFuture<>();
    Service service =
        Service.builder()
            .handle(
                HELD,
                n ->
                    Mono.deferContextual(
                        context -> Mono.just(seen.complete(IncomingCall.from(context)) ? n : 0)))
            .build();
    Device device = pair(service, "timeout=1h");

    expect(device.call(HELD, 1), 1);
    assertThat(seen.join().function()).isEqualTo("held");
    assertThat(seen.join().caller().transport()).isEqualTo(device.stats().transport());
    assertThat(seen.join().timeLeft().orElseThrow())
        .isBetween(Duration.ofMinutes(50), Duration.ofHours(1));
  }

  @Test
  void closingFailsWhatIsInFlightAndWhatWaits() {
    Device device = pair(gated(), "slots=1");
    List<CompletableFuture<Integer>> calls = start(device, 2);
    gate.awaitArrivals(1);

    device.withTimeout(PATIENCE).close();
    device.scheduler().dispose();
    assertThat(device.stats().connected()).isTrue();
    device.close();
    device.close();

    expectFailure(Mono.fromFuture(calls.get(0)), Reason.CLOSED, true);
    expectFailure(Mono.fromFuture(calls.get(1)), Reason.CLOSED, false);
    expectFailure(device.call(SAME, 1), Reason.CLOSED, false);
    expectFailure(device.ready(), Reason.CLOSED, false);
  }

  @Test
  @Tag("faults")
  void closesUnderLoadFromAnotherThreadAndFromInsideACodec() {
    for (boolean fromInside : new boolean[] {false, true}) {
      Server server = serve(basics().build(), "slots=8");
      Device device = connect(server, "slots=8");
      Runnable closeBoth =
          () -> {
            device.close();
            server.close();
          };
      Codec<Integer> closing =
          new Codec<>() {
            @Override
            public void encode(Integer value, PayloadWriter out) {
              out.writeInt(value);
            }

            @Override
            public Integer decode(PayloadReader in) {
              if (fromInside && in.getInt(0) == 20) {
                closeBoth.run();
              }
              return in.readInt();
            }
          };
      AtomicInteger answered = new AtomicInteger();
      CompletableFuture<Void> calls =
          device
              .callEach(
                  DeviceFunction.of("same", closing, closing), Flux.range(0, Integer.MAX_VALUE))
              .doOnNext(n -> assertThat(n).isEqualTo(answered.getAndIncrement()))
              .then()
              .toFuture();

      until(() -> answered.get() > 20);
      closeBoth.run();
      assertThat(failureOf(Mono.fromFuture(calls)).reason())
          .isIn(Reason.CLOSED, Reason.UNAVAILABLE);
    }
  }

  @Test
  void aDeviceClosesGracefullyAfterItsCalls() {
    Device device = pair(gated(), "slots=1&grace=90s");
    List<CompletableFuture<Integer>> calls = start(device, 3);
    CompletableFuture<Void> closed = device.closeGracefully().toFuture();

    expectFailure(device.call(SAME, 1), Reason.CLOSED, false);
    assertThat(closed).isNotDone();
    gate.open();
    assertThat(calls.stream().map(CompletableFuture::join)).containsExactly(0, 1, 2);
    expect(Mono.fromFuture(closed));
  }

  @Test
  void aServerClosesGracefullyAfterItsCallsAndFreesItsAddress() {
    Server server = serve(gated(), "grace=90s");
    Device device = connect(server, "");
    CompletableFuture<Integer> running = device.call(HELD, 1).toFuture();
    gate.awaitArrivals(1);

    CompletableFuture<Void> closed = server.closeGracefully().toFuture();
    gate.open();
    assertThat(running.join()).isEqualTo(1);
    expect(Mono.fromFuture(closed));

    Server again = track(serverAt(server.address(), "").bind(gated()).block(PATIENCE));
    expect(connect(again, "").call(SAME, 2), 2);
  }

  @Test
  void aServerThatClosesCancelsItsHandlersAndFailsTheirCalls() {
    Server server = serve(gated(), "");
    CompletableFuture<Integer> running = connect(server, "").call(HELD, 1).toFuture();
    gate.awaitArrivals(1);

    server.close();
    expectFailure(Mono.fromFuture(running), Reason.UNAVAILABLE, true);
    assertThat(gate.cancels()).isEqualTo(1);
  }

  @Test
  void refusesAnAddressThatIsTaken() {
    Server server = serve(gated(), "");

    DeviceCallException failure = failureOf(serverAt(server.address(), "").bind(gated()));
    failure(Reason.UNAVAILABLE, false, server.address()).accept(failure);
    assertThat(failure.getMessage()).containsOnlyOnce("cannot listen on");
  }

  protected static List<CompletableFuture<Integer>> start(Device device, int count) {
    List<CompletableFuture<Integer>> calls = new ArrayList<>();
    upTo(count).forEach(n -> calls.add(device.call(HELD, n).toFuture()));
    return calls;
  }

  protected static List<Integer> upTo(int count) {
    return IntStream.range(0, count).boxed().toList();
  }

  protected static DeviceFunction<byte[], byte[]> raw(String name) {
    return DeviceFunction.of(name, Codec.bytes(), Codec.bytes());
  }

  protected static DeviceCallException failureOf(Mono<?> call) {
    return (DeviceCallException) call.materialize().block(PATIENCE).getThrowable();
  }

  private static final class ThrowingSubscriber implements CoreSubscriber<Integer> {
    @Override
    public void onSubscribe(Subscription subscription) {
      subscription.request(1);
    }

    @Override
    public void onNext(Integer value) {
      throw new IllegalStateException("a careless subscriber");
    }

    @Override
    public void onError(Throwable error) {}

    @Override
    public void onComplete() {}
  }
}
