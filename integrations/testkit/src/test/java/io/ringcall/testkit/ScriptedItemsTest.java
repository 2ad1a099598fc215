package io.ringcall.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.client.DeviceInterceptor;
import io.ringcall.client.OutgoingCall;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;
import reactor.test.publisher.TestPublisher;

/** Scripts streamed arguments, two-way streams and the metadata of replies. */
class ScriptedItemsTest {
  private static final DeviceFunction<Integer, Integer> NUMBER =
      DeviceFunction.of("number", Codec.of(Integer.class), Codec.of(Integer.class));
  private static final DeviceFunction.WithItems<Integer, String, Integer> LENGTHS =
      NUMBER.withItems(Codec.of(String.class));

  interface Store {
    Mono<Integer> upload(String name, Flux<String> lines);

    Flux<Integer> lengths(Flux<String> lines);
  }

  @RegisterExtension final RingcallExtension ringcall = new RingcallExtension();

  private final ScriptedDevice scripted = ringcall.watch(ScriptedDevice.of(Store.class));
  private final Store store = scripted.proxy(Store.class);
  private final TestPublisher<String> source = TestPublisher.create();

  @Test
  void itemsComeOnlyAsTheTestAsks() {
    CompletableFuture<Integer> stored = store.upload("notes", Flux.just("a", "b", "c")).toFuture();
    ScriptedCall call = scripted.nextCall();

    assertThat(call.arguments()).containsExactly("notes");
    assertThat(call.items().received()).isEmpty();
    assertThat(call.items().request(2).received()).containsExactly("a", "b");
    assertThat(call.items().isComplete()).isFalse();
    assertThat(call.items().request(1).isComplete()).isTrue();
    call.answer(3);
    assertThat(stored).isCompletedWithValue(3);
    assertThat(call.items().failure()).isEmpty();
  }

  @Test
  void aTwoWayStreamGoesOnAfterItsItemsAreCancelled() {
    CompletableFuture<List<Integer>> lengths =
        store.lengths(source.flux()).collectList().toFuture();
    ScriptedCall call = scripted.nextCall().emit(0);

    call.items().request(1);
    source.next("one");
    call.items().cancel();
    source.assertCancelled();
    call.answer(3);
    assertThat(call.items().received()).containsExactly("one");
    assertThat(lengths).isCompletedWithValue(List.of(0, 3));
  }

  @Test
  void aSourceThatFailsEndsTheCall() {
    CompletableFuture<Integer> stored = store.upload("notes", source.flux()).toFuture();
    ScriptedCall call = scripted.nextCall();

    source.error(new IOException("the disk is gone"));
    assertThat(stored).isCompletedExceptionally();
    assertThat(call.items().failure().orElseThrow()).hasMessageContaining("source of items failed");
    assertThat(call.items().isComplete()).isFalse();
    assertThat(call.isCancelled()).isTrue();
    assertThat(scripted.device().stats().streams()).isZero();
  }

  @Test
  void aCancelledCallBreaksItsItemsOff() {
    Disposable lengths = store.lengths(source.flux()).subscribe();
    ScriptedCall call = scripted.nextCall();

    lengths.dispose();
    assertThat(call.isCancelled()).isTrue();
    assertThat(call.items().failure().orElseThrow()).hasMessageContaining("cancelled");
  }

  @Test
  void aStreamsDeadlinePassesInVirtualTime() {
    Duration hour = Duration.ofHours(1);
    Store bounded = scripted.device().withStreamTimeout(hour).proxy(Store.class);

    StepVerifier.withVirtualTime(() -> bounded.lengths(source.flux()))
        .expectSubscription()
        .expectNoEvent(hour)
        .verifyErrorMatches(e -> ((DeviceCallException) e).reason() == Reason.TIMEOUT);
    source.assertCancelled();
  }

  @Test
  void sendsReplyMetadataOfAFunction() {
    List<Object> seen = new ArrayList<>();
    DeviceInterceptor watching =
        new DeviceInterceptor() {
          @Override
          public <R> Flux<R> intercept(OutgoingCall call, Flux<R> next) {
            call.onReplyHeaders(seen::add);
            return next.doOnTerminate(() -> seen.add(call.replyTrailers()));
          }
        };
    ScriptedDevice twoWay =
        ringcall.watch(ScriptedDevice.builder().addStream(LENGTHS).interceptor(watching).build());
    twoWay.device().stream(LENGTHS, 0, Flux.just("a")).subscribe(seen::add);

    ScriptedCall call = twoWay.nextCall().putReplyHeader("shard", "7").sendReplyHeaders();
    assertThat(seen).containsExactly(Map.of("shard", "7"));
    call.putReplyTrailer("cost", "2").answer(1);
    assertThat(seen).containsExactly(Map.of("shard", "7"), 1, Map.of("cost", "2"));
  }

  @Test
  void refusesWhatCannotBe() {
    ScriptedDevice unary = ringcall.watch(ScriptedDevice.of(NUMBER));
    unary.device().call(NUMBER, 1).subscribe();
    ScriptedCall noItems = unary.nextCall();
    assertThatIllegalStateException().isThrownBy(noItems::items).withMessageContaining("number");
    noItems.complete();

    ScriptedDevice upload = ringcall.watch(ScriptedDevice.of(LENGTHS));
    upload.device().call(LENGTHS, 1, source).subscribe();
    ScriptedCall call = upload.nextCall();
    assertThatIllegalArgumentException().isThrownBy(() -> call.items().request(0));
    assertThatIllegalStateException().isThrownBy(() -> call.emit(1));
    call.complete();
    source.assertCancelled();
  }
}
