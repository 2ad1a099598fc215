package io.ringcall.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.Options;
import io.ringcall.contract.Ends;
import io.ringcall.server.Server;
import io.ringcall.server.ServerInterceptor;
import io.ringcall.server.Service;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

/** What interceptors may do with {@code next}, at either end. */
class InterceptorsTest extends Ends {
  private static final DeviceFunction<Integer, Integer> BLOCKING = intFunction("blocking");
  private static final DeviceFunction<Integer, Integer> LINGERS = intFunction("lingers");
  private static final DeviceFunction<Integer, Integer> LATER = intFunction("later");
  private static final List<DeviceFunction<Integer, Integer>> SINGLE_CALLS =
      List.of(SAME, BLOCKING, LINGERS, LATER);

  private final Sinks.Many<Integer> topic = Sinks.many().replay().all();
  private final Service service =
      basics()
          .handleBlocking(BLOCKING, n -> n)
          .handle(LINGERS, n -> Mono.fromDirect(Flux.<Integer>never().startWith(n)))
          .handle(LATER, n -> Mono.just(n).publishOn(Schedulers.parallel()))
          .handleStream(HELD, n -> topic.asFlux())
          .build();

  @Test
  void aSingleResultDoesNotWaitForACompletionThatIsHeldBack() {
    List<UnaryOperator<Flux<Object>>> shapes =
        List.of(
            next -> next.concatWith(Flux.never()),
            next -> next.publishOn(Schedulers.parallel()).concatWith(Flux.never()),
            next -> Flux.<Object>just(1).concatWith(Flux.never()));
    for (UnaryOperator<Flux<Object>> shape : shapes) {
      Device device = connect(serving((call, next) -> shape.apply(next)), "");
      SINGLE_CALLS.forEach(function -> expect(device.call(function, 1), 1));
    }
  }

  @Test
  void whatFollowsAnEarlyResultIsNotCancelled() {
    Sinks.Empty<Object> audit = Sinks.empty();
    Device device = connect(serving((call, next) -> next.concatWith(audit.asMono())), "");

    expect(device.call(SAME, 1), 1);
    assertThat(audit.currentSubscriberCount()).isOne();
  }

  @Test
  void aTrailerPutAsTheCompletionPassesGoesWithASingleResult() {
    List<UnaryOperator<Flux<Object>>> shapes =
        List.of(
            next -> next,
            next -> Mono.just("checked").thenMany(next),
            next -> Mono.delay(Duration.ofNanos(1)).flatMapMany(tick -> next),
            next -> next.concatMap(Mono::just));
    List<Map<String, String>> trailers = new CopyOnWriteArrayList<>();
    for (UnaryOperator<Flux<Object>> shape : shapes) {
      Server server =
          serving(
              (call, next) ->
                  shape.apply(next).doOnTerminate(() -> call.putReplyTrailer("a", "b")));
      Device device =
          calling(
              server, "", (call, next) -> next.doOnNext(n -> trailers.add(call.replyTrailers())));
      SINGLE_CALLS.forEach(function -> expect(device.call(function, 1), 1));
    }

    assertThat(trailers)
        .hasSize(shapes.size() * SINGLE_CALLS.size())
        .containsOnly(Map.of("a", "b"));
  }

  @Test
  void aServersInterceptorMayRunTheHandlerAfterTheAnswer() {
    AtomicReference<Flux<Object>> first = new AtomicReference<>();
    Server server =
        serving(
            (call, next) -> {
              first.compareAndSet(null, next);
              return next;
            });
    Device device = connect(server, "slots=1");
    expect(device.callEach(SAME, Flux.range(7, 100)).count(), 100L);

    expect(first.get(), (Object) 7);
  }

  @Test
  void theTimeoutCoversAnInterceptorThatComputes() {
    AtomicLong clock = new AtomicLong();
    Device device =
        ready(
            Device.builder(serve(service, "liveness=1d").address() + "?timeout=1m&liveness=1d")
                .options(Options.builder().clock(clock::get).build())
                .interceptor(
                    (call, next) -> {
                      clock.addAndGet(Duration.ofMinutes(2).toNanos());
                      return next;
                    }));

    expectFailure(device.call(SAME, 1), Reason.TIMEOUT, false);
  }

  @Test
  void aStreamThatIsHeldGivesTheInterceptorsItemsAndThenTimesOut() {
    AtomicBoolean cancelled = new AtomicBoolean();
    Device device =
        calling(
            serve(service, ""),
            "timeout=20ms",
            (call, next) -> Flux.never().startWith(5).doOnCancel(() -> cancelled.set(true)));

    StepVerifier.create(device.stream(HELD, 1))
        .expectNext(5)
        .expectErrorSatisfies(failure(Reason.TIMEOUT, false, "an interceptor held it"))
        .verify(PATIENCE);
    assertThat(cancelled).isTrue();
  }

  @Test
  void aStreamThatAnInterceptorOpensAtOnceOutlivesTheTimeout() {
    AtomicLong clock = new AtomicLong();
    Server server = serve(service, "liveness=1d");
    Device device =
        ready(
            Device.builder(server.address() + "?timeout=1m&liveness=1d")
                .options(Options.builder().clock(clock::get).build())
                .interceptor((call, next) -> next.replay().autoConnect(0)));
    CompletableFuture<Integer> last = device.stream(HELD, 1).last().toFuture();
    until(() -> topic.currentSubscriberCount() == 1);

    clock.addAndGet(Duration.ofMinutes(2).toNanos());
    expect(device.call(SAME, 1), 1);
    topic.tryEmitNext(3).orThrow();
    topic.tryEmitComplete().orThrow();
    assertThat(last.join()).isEqualTo(3);
  }

  @Test
  void aFaultyInterceptorFailsOnlyItsCall() {
    Server server = serve(service, "");
    Map<String, DeviceInterceptor.Lambda> faults =
        Map.of(
            "returned null",
            (call, next) -> null,
            "two results",
            (call, next) -> next.repeat(1),
            "on purpose",
            (call, next) -> {
              throw new IllegalStateException("on purpose");
            });

    faults.forEach(
        (text, fault) ->
            StepVerifier.create(calling(server, "", fault).call(SAME, 1))
                .expectErrorSatisfies(error -> assertThat(error).hasMessageContaining(text))
                .verify(PATIENCE));
    expectFailure(
        connect(serving((call, next) -> null), "").call(SAME, 1), Reason.HANDLER_FAILED, true);
  }

  private Server serving(ServerInterceptor.Lambda interceptor) {
    return track(
        serverAt(listenAddress(), "").interceptor(interceptor).bind(service).block(PATIENCE));
  }

  private Device calling(Server server, String query, DeviceInterceptor.Lambda interceptor) {
    return ready(deviceAt(server.address(), query).interceptor(interceptor));
  }
}
