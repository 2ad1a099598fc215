package io.ringcall.stress.replicas;

import static io.ringcall.contract.Ends.failure;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException.Reason;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** Which calls wait, and that the statistics show them. */
class WaitingTest extends Fleet {
  @Test
  void failsAtOnceOnlyWhileNoReplicaCanBeReached() {
    device = replicas(2, "fail-fast=true").build();
    CompletableFuture<Integer> whileConnecting = device.call(WORK, 0).toFuture();
    pass(20);
    assertThat(whileConnecting).isCompleted().isNotCompletedExceptionally();
    member(0).stop();
    assertThat(offer(50, device.call(WORK, 0))).isZero();

    member(1).stop();
    CompletableFuture<Integer> whileReconnecting = make(device.call(WORK, 0));
    CompletableFuture<Integer> patient = make(device.withFailFast(false).call(WORK, 0));
    pass(15);
    assertThat(
            List.of(
                whileReconnecting,
                make(device.call(WORK, 0)),
                make(device.stream(WATCH, 0).next())))
        .extracting(Fleet::errorOf)
        .allSatisfy(failure(Reason.UNAVAILABLE, false, "fail-fast", "nothing listens there"));

    member(1).start("");
    pass(1000);
    assertThat(patient).isCompletedWithValue(1);
  }

  @Test
  void failsAtOnceOnAnEmptyListOfReplicas() {
    start(world.device("orders").replicas(Mono.just(List.of())));

    assertThat(errorOf(make(device.withFailFast(true).call(WORK, 0))))
        .satisfies(failure(Reason.UNAVAILABLE, false, "the list of replicas is empty"));
  }

  @Test
  void showsTheCallsThatWaitForMemoryAtEitherEnd() {
    start(1, "message-budget=4MiB");
    byte[] large = new byte[1 << 20];
    for (int i = 0; i < 40; i++) {
      begin(device.call(STORE, large));
    }

    int running = requests();
    assertThat(running).isBetween(1, 4);
    assertThat(device.stats().waiting()).isEqualTo(40 - running);
  }

  @Test
  void showsTheCallsThatWaitBehindAFullLink() {
    world.linkCapacity = 4;
    start(1, "");
    for (int i = 0; i < 10; i++) {
      device.call(WORK, i).subscribe();
    }
    world.callerLoop.runUntilIdle();

    assertThat(device.stats().waiting()).isEqualTo(6);
    assertThat(device.stats().freeSlots()).isEqualTo(device.stats().slots() - 4);
  }

  @Test
  void showsAStreamThatWaitsForAConnection() {
    start(world.device("nobody"));
    begin(device.stream(WATCH, 0).next());

    assertThat(device.stats().waiting()).isOne();
  }
}
