package io.ringcall.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.client.DeviceInterceptor;
import io.ringcall.client.OutgoingCall;
import io.ringcall.server.IncomingCall;
import io.ringcall.server.Server;
import io.ringcall.server.ServerInterceptor;
import io.ringcall.server.Service;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.Disposable;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;
import reactor.util.retry.Retry;

/**
 * What holds on every native transport for streamed arguments, two-way streams, their deadlines and
 * the metadata of replies.
 */
public abstract class StreamedArgumentsContract extends NativeCallContract {
  public static final DeviceFunction.WithItems<Integer, Integer, Integer> NUMBERS =
      intFunction("numbers").withItems(Codec.of(Integer.class));
  public static final DeviceFunction.WithItems<Void, byte[], byte[]> BLOBS =
      DeviceFunction.of("blobs", Codec.none(), Codec.bytes()).withItems(Codec.bytes());

  public interface Texts {
    Mono<String> join(String separator, Flux<String> words);

    Flux<String> shout(Publisher<String> words);
  }

  static final class SimpleTexts implements Texts {
    @Override
    public Mono<String> join(String separator, Flux<String> words) {
      return words.collect(Collectors.joining(separator));
    }

    @Override
    public Flux<String> shout(Publisher<String> words) {
      return Flux.from(words).map(word -> word + "!");
    }
  }

  @Test
  void streamsAnArgumentThroughAProxy() {
    Texts texts = pair(Service.of(Texts.class, new SimpleTexts()), "").proxy(Texts.class);

    expect(texts.join("-", Flux.just("one", "two", "three")), "one-two-three");
    expect(texts.join("-", Flux.empty()), "");
    expect(texts.shout(Flux.just("a", "b")), "a!", "b!");
    expect(texts.shout(Flux.empty()));
  }

  @Test
  void streamsItemsOfEverySizeBothWays() {
    Device device = pair(basics().handleStream(BLOBS, (none, items) -> items).build(), "");
    List<byte[]> sent =
        Stream.of(0, 2024, 2025, 1, 65_536, 65_537, 300_000, 2).map(Ends::bytes).toList();

    assertThat(device.stream(BLOBS, null, Flux.fromIterable(sent)).collectList().block(PATIENCE))
        .containsExactlyElementsOf(sent);
  }

  @Test
  void streamsAnArgumentFarBeyondItsWindowFromAnotherThread() {
    int count = manyCalls();
    Service service =
        basics()
            .handleStream(NUMBERS, (n, items) -> items.publishOn(Schedulers.parallel()))
            .build();
    Flux<Integer> source = Flux.range(0, count).subscribeOn(Schedulers.parallel());

    expect(pair(service, "").stream(NUMBERS, 0, source).collectList(), upTo(count));
  }

  @Test
  void aStalledHandlerStopsItsSourceAndNoOtherCall() {
    AtomicLong requested = new AtomicLong();
    BaseSubscriber<Integer> handler =
        new BaseSubscriber<>() {
          @Override
          protected void hookOnSubscribe(Subscription subscription) {
            request(3);
          }

          @Override
          protected void hookOnError(Throwable ended) {}
        };
    Service service =
        basics()
            .handle(
                NUMBERS,
                (n, items) ->
                    n == 0
                        ? Mono.<Integer>never().doOnSubscribe(on -> items.subscribe(handler))
                        : items.reduce(Integer::sum))
            .build();
    Device device = pair(service, "");
    Disposable stalled =
        device.call(NUMBERS, 0, Flux.range(0, 100).doOnRequest(requested::addAndGet)).subscribe();

    until(() -> requested.get() >= 3);
    expect(device.call(NUMBERS, 1, Flux.range(0, 1000)), 499_500);
    assertThat(requested).hasValue(3);
    handler.request(2);
    until(() -> requested.get() >= 5);
    expect(device.call(SAME, 1), 1);
    assertThat(requested).hasValue(5);
    stalled.dispose();
  }

  @Test
  void theServiceMaySpeakFirst() {
    Service service = basics().handleStream(NUMBERS, (n, items) -> items.startWith(n)).build();
    Sinks.Many<Integer> source = Sinks.many().unicast().onBackpressureBuffer();

    StepVerifier.create(pair(service, "").stream(NUMBERS, 7, source.asFlux()))
        .expectNext(7)
        .then(() -> source.tryEmitNext(8).orThrow())
        .expectNext(8)
        .then(() -> source.tryEmitComplete().orThrow())
        .expectComplete()
        .verify(PATIENCE);
  }

  @Test
  void anEarlyAnswerCancelsTheSource() {
    Service service =
        basics()
            .handle(NUMBERS, (n, items) -> n == 0 ? Mono.just(-1) : items.elementAt(n))
            .handleStream(BLOBS, (none, items) -> items.take(1, false))
            .build();
    Device device = pair(service, "");
    AtomicInteger cancels = new AtomicInteger();
    Flux<Integer> endless = Flux.range(0, Integer.MAX_VALUE).doOnCancel(cancels::incrementAndGet);

    expect(device.call(NUMBERS, 0, endless), -1);
    expect(device.call(NUMBERS, 5, endless), 5);
    for (int length : new int[] {40_000, 200_000}) {
      expect(device.stream(BLOBS, null, endless.map(i -> bytes(length))).count(), 1L);
    }
    assertThat(cancels).hasValue(4);
    assertThat(device.stats().reconnections()).isZero();
  }

  @Test
  void aHandlerCancelsItsItemsAndGoesOnWithItsResults() {
    Service service =
        basics()
            .handleStream(NUMBERS, (n, items) -> items.take(1).concatWith(gate.handle(n)))
            .build();
    AtomicInteger cancels = new AtomicInteger();
    Flux<Integer> source = Flux.<Integer>never().startWith(1).doOnCancel(cancels::incrementAndGet);
    CompletableFuture<List<Integer>> results =
        pair(service, "").stream(NUMBERS, 2, source).collectList().toFuture();

    until(() -> cancels.get() == 1);
    gate.open();
    assertThat(results.join()).containsExactly(1, 2);
  }

  @Test
  void aCancelReachesTheHandlerAndTheSource() {
    AtomicInteger cancels = new AtomicInteger();
    Service service =
        basics()
            .handleStream(NUMBERS, (n, items) -> items.doOnCancel(cancels::incrementAndGet))
            .build();
    Flux<Integer> source = Flux.<Integer>never().startWith(1).doOnCancel(cancels::incrementAndGet);

    StepVerifier.create(pair(service, "").stream(NUMBERS, 0, source))
        .expectNext(1)
        .thenCancel()
        .verify(PATIENCE);
    until(() -> cancels.get() == 2);
  }

  @Test
  void aSourceThatFailsReachesTheHandlerAsAnErrorAfterItsItems() {
    List<String> seen = new CopyOnWriteArrayList<>();
    Gate started = new Gate();
    Service service =
        basics()
            .handle(
                NUMBERS,
                (n, items) ->
                    items
                        .doOnSubscribe(subscription -> started.release(n))
                        .publishOn(Schedulers.parallel())
                        .doOnEach(signal -> seen.add(signal.getType().toString()))
                        .reduce(0, Integer::sum))
            .build();
    Device device = pair(service, "");
    IOException broken = new IOException("the disk is gone");

    for (int before : new int[] {0, 2}) {
      seen.clear();
      // A request that still waits to start when its source fails is never run.
      Mono<Integer> failure = started.handle(before).then(Mono.error(broken));
      StepVerifier.create(device.call(NUMBERS, before, Flux.range(0, before).concatWith(failure)))
          .expectErrorMatches(broken::equals)
          .verify(PATIENCE);
      until(() -> device.stats().streams() == 0);
      assertThat(seen).hasSize(before + 1).endsWith("onError").doesNotContain("onComplete");
    }
  }

  @Test
  void aLargeItemDoesNotWaitForTheMemoryOfItsOwnStreamsArgument() {
    DeviceFunction.WithItems<byte[], byte[], byte[]> last =
        DeviceFunction.of("last", Codec.bytes(), Codec.bytes()).withItems(Codec.bytes());
    Service service = basics().handle(last, (first, items) -> items.last()).build();
    Device device = pair(service, "max-message=80000&message-budget=100000");

    assertThat(device.call(last, bytes(70_000), Flux.just(bytes(70_001))).block(PATIENCE))
        .isEqualTo(bytes(70_001));
  }

  @Test
  void anAnswerFromInsideAnItemsSignalEndsTheItemsOnlyAfterIt() {
    List<String> seen = new CopyOnWriteArrayList<>();
    Service service =
        basics()
            .handle(
                NUMBERS,
                (n, items) ->
                    Mono.<Integer>create(
                        answer ->
                            items.subscribe(
                                item -> {
                                  answer.success(item);
                                  seen.add("item");
                                },
                                error -> seen.add("end"))))
            .build();

    expect(pair(service, "").call(NUMBERS, 0, Flux.<Integer>never().startWith(1)), 1);
    until(() -> seen.size() == 2);
    assertThat(seen).containsExactly("item", "end");
  }

  @Test
  void anItemBeyondTheLimitFailsBothEnds() {
    CompletableFuture<Throwable> seen = new CompletableFuture<>();
    Service service =
        basics().handle(BLOBS, (none, items) -> items.doOnError(seen::complete).last()).build();

    expectFailure(
        pair(service, "max-message=100").call(BLOBS, null, Flux.just(bytes(100), bytes(101))),
        Reason.TOO_LARGE,
        true,
        "101",
        "max-message");
    assertThat(seen.join()).hasMessageContaining("source of items failed");
  }

  @Test
  void aBlockingHandlerWaitsForItsItemsAndHearsOfALostCaller() {
    CompletableFuture<Throwable> seen = new CompletableFuture<>();
    AtomicInteger taken = new AtomicInteger();
    Service service =
        basics()
            .handleBlocking(
                NUMBERS,
                (n, items) -> {
                  items.doOnError(seen::complete).toIterable().forEach(taken::addAndGet);
                  return taken.get();
                })
            .build();
    Device device = pair(service, "");

    expect(device.call(NUMBERS, 0, Flux.just(1, 2, 3)), 6);
    CompletableFuture<Integer> cut =
        device.call(NUMBERS, 0, Flux.<Integer>never().startWith(1)).toFuture();
    until(() -> taken.get() == 7);
    device.close();
    expectFailure(Mono.fromFuture(cut), Reason.CLOSED, true);
    assertThat(seen.join()).hasMessageContaining("broke off");
  }

  @Test
  void aStreamsDeadlineReachesItsHandlerAndEndsBothDirections() {
    AtomicInteger cancels = new AtomicInteger();
    Service service =
        basics()
            .handleStream(
                HELD,
                n ->
                    Mono.deferContextual(
                        context ->
                            Mono.just(
                                IncomingCall.from(context)
                                    .timeLeft()
                                    .map(left -> (int) left.toMinutes())
                                    .orElse(-1))))
            .handleStream(NUMBERS, (n, items) -> items.startWith(n))
            .build();
    Device device = pair(service, "");
    Flux<Integer> source = Flux.<Integer>never().doOnCancel(cancels::incrementAndGet);

    expect(device.stream(HELD, 0), -1);
    assertThat(device.withStreamTimeout(Duration.ofHours(2)).stream(HELD, 0).blockLast(PATIENCE))
        .isBetween(118, 120);
    Device hasty = device.withStreamTimeout(Duration.ofMillis(200));
    Mono<Void> expired =
        hasty.stream(NUMBERS, 1, source)
            .retryWhen(Retry.max(100).filter(error -> cancels.get() == 0))
            .then();
    assertThat(failureOf(expired).reason()).isEqualTo(Reason.TIMEOUT);
    assertThat(cancels).hasValue(1);
  }

  @Test
  void metadataComesBackAheadOfTheResultsAndWithTheEnd() {
    String big = "x".repeat(8000);
    Service service =
        basics()
            .handle(HELD, n -> Mono.error(DeviceCallException.withStatus(n, "no")))
            .handleStream(
                NUMBERS,
                (n, items) ->
                    Flux.deferContextual(
                        context -> {
                          IncomingCall.from(context).sendReplyHeaders();
                          return items;
                        }))
            .build();
    ServerInterceptor stamping =
        new ServerInterceptor() {
          @Override
          public <R> Flux<R> intercept(IncomingCall call, Flux<R> next) {
            call.putReplyHeader("big", big);
            return next.doOnTerminate(() -> call.putReplyTrailer("kind", call.kind().name()));
          }
        };
    Server server =
        track(serverAt(listenAddress(), "").interceptor(stamping).bind(service).block(PATIENCE));
    List<Object> seen = new CopyOnWriteArrayList<>();
    DeviceInterceptor watching =
        new DeviceInterceptor() {
          @Override
          public <R> Flux<R> intercept(OutgoingCall call, Flux<R> next) {
            seen.clear();
            call.onReplyHeaders(seen::add);
            return next.doOnNext(seen::add).doOnTerminate(() -> seen.add(call.replyTrailers()));
          }
        };
    Device device = ready(deviceAt(server.address(), "").interceptor(watching));
    Map<String, String> headers = Map.of("big", big);

    expect(device.call(SAME, 1), 1);
    assertThat(seen).containsExactly(headers, 1, Map.of("kind", "UNARY"));
    expectFailure(device.call(HELD, 3), Reason.HANDLER_FAILED, true, "status 3");
    assertThat(seen).containsExactly(headers, Map.of("kind", "UNARY"));
    Sinks.One<Integer> late = Sinks.one();
    CompletableFuture<Integer> last = device.stream(NUMBERS, 0, late.asMono()).last().toFuture();
    until(() -> seen.contains(headers));
    late.tryEmitValue(5).orThrow();
    assertThat(last.join()).isEqualTo(5);
    assertThat(seen).containsExactly(headers, 5, Map.of("kind", "TWO_WAY"));
  }
}
