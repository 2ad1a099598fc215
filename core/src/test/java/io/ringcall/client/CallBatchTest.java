package io.ringcall.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceFunction;
import io.ringcall.contract.Ends;
import io.ringcall.contract.Gate;
import io.ringcall.server.Service;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Calls that the loop makes in one go share a reading of the clock, and lose nothing by it. */
class CallBatchTest extends Ends {
  private final Gate gate = new Gate();

  @Test
  void callsAndStreamsArriveInTheOrderThatTheyWereMade() {
    DeviceFunction<Integer, Integer> stream = intFunction("stream");
    Service service =
        basics()
            .handle(HELD, gate::handle)
            .handleStream(stream, n -> gate.handle(n).flux())
            .build();
    Device device = pair(service, "");
    gate.open();

    Flux<Integer> calls =
        Flux.range(0, 100)
            .flatMap(n -> n % 7 == 3 ? device.stream(stream, n) : device.call(HELD, n))
            .subscribeOn(device.scheduler());

    expect(calls.count(), 100L);
    assertThat(gate.arrivals()).isSorted();
  }

  @Test
  void timeThatTheLoopSpentBeforeACallIsNotTakenFromIt() {
    Duration timeout = Duration.ofMillis(40);
    Device device = pair(basics().handle(HELD, gate::handle).build(), "");
    Mono<Long> waited =
        Mono.defer(
            () -> {
              device.call(SAME, 1).subscribe();
              long heldUntil = System.nanoTime() + timeout.toNanos() / 2;
              while (System.nanoTime() - heldUntil < 0) {
                Thread.onSpinWait();
              }
              long made = System.nanoTime();
              return device
                  .withTimeout(timeout)
                  .call(HELD, 1)
                  .then(Mono.<Long>empty())
                  .onErrorResume(
                      DeviceCallException.class, e -> Mono.just(System.nanoTime() - made));
            });

    assertThat(waited.subscribeOn(device.scheduler()).block(PATIENCE))
        .isGreaterThanOrEqualTo(timeout.toNanos());
  }

  @Test
  void everyRequestThatWasMadeBeforeACloseLeaves() {
    DeviceFunction<Integer, Void> note =
        DeviceFunction.of("note", Codec.of(Integer.class), Codec.none()).asFireAndForget();
    Device device = pair(basics().handle(note, n -> gate.handle(n).then()).build(), "");
    gate.open();
    Queue<Throwable> failures = new ConcurrentLinkedQueue<>();

    onLoopOf(
        device,
        () -> {
          for (int n = 0; n < 3; n++) {
            device.call(note, n).subscribe(null, failures::add);
          }
          device.close();
        });

    until(() -> gate.arrivals().size() + failures.size() == 3);
    assertThat(failures).isEmpty();
  }

  @Test
  void aCallThatIsCancelledBeforeItStartsDoesNotWait() {
    Device device = pair(basics().handle(HELD, gate::handle).build(), "slots=1");

    onLoopOf(
        device,
        () -> {
          device.call(HELD, 1).subscribe();
          device.call(HELD, 2).subscribe();
          device.call(HELD, 3).subscribe().dispose();
        });
    gate.awaitArrivals(1);

    Mono<Integer> waiting = Mono.fromSupplier(() -> device.stats().waiting());
    Integer waitingCalls = waiting.subscribeOn(device.scheduler()).block(PATIENCE);
    gate.open();
    assertThat(waitingCalls).isOne();
  }

  private static void onLoopOf(Device device, Runnable task) {
    Mono.fromRunnable(task).subscribeOn(device.scheduler()).block(PATIENCE);
  }
}
