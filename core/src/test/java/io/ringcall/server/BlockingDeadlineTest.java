package io.ringcall.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

class BlockingDeadlineTest extends Ends {
  private static final DeviceFunction<Integer, Integer> MINUTES_LEFT = intFunction("minutesLeft");

  private Device back;
  private Mono<Integer> nested;

  @BeforeEach
  void startTheNestedService() {
    Mono<Integer> minutesLeft =
        Mono.deferContextual(
            context ->
                Mono.just((int) IncomingCall.from(context).timeLeft().orElseThrow().toMinutes()));
    back = pair(Service.builder().handle(MINUTES_LEFT, n -> minutesLeft).build(), "timeout=600m");
    nested = back.call(MINUTES_LEFT, 0);
  }

  @Test
  void reachesEveryCallOfAChainOnWhicheverThreadItIsMade() {
    Map<String, Supplier<Integer>> chains =
        Map.of(
            "flatMap", () -> nested.flatMap(first -> back.call(MINUTES_LEFT, first)).block(),
            "repeat", () -> nested.repeat(2).blockLast(),
            "callEach", () -> back.callEach(MINUTES_LEFT, Flux.range(0, 300)).blockLast(),
            "delay", () -> Mono.delay(Duration.ofMillis(1)).then(nested).block(),
            "subscribeOn", () -> nested.subscribeOn(Schedulers.boundedElastic()).block(),
            "toFuture", () -> nested.then(nested).toFuture().join(),
            "thenCompose", () -> nested.toFuture().thenCompose(first -> nested.toFuture()).join(),
            "toStream", () -> nested.repeat(1).toStream().toList().get(1));

    chains.forEach((name, chain) -> assertThat(inHandler(chain)).as(name).isBetween(5, 10));
  }

  @Test
  void doesNotBindWhatTheHandlerLeavesRunning() {
    Sinks.Empty<Void> later = Sinks.empty();
    CompletableFuture<Integer> background = new CompletableFuture<>();
    CompletableFuture<Thread> handlerThread = new CompletableFuture<>();
    inHandler(
        () -> {
          later.asMono().then(nested).subscribe(background::complete);
          handlerThread.complete(Thread.currentThread());
          return 0;
        });
    until(() -> handlerThread.join().getState() != Thread.State.RUNNABLE);

    later.tryEmitEmpty();
    assertThat(background.join()).isGreaterThan(500);
  }

  private int inHandler(Supplier<Integer> body) {
    Service front = Service.builder().handleBlocking(SAME, n -> body.get()).build();
    return pair(front, "timeout=10m").call(SAME, 0).block(PATIENCE);
  }
}
