package io.ringcall.stress.replicas;

import static io.ringcall.contract.Ends.failure;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Idempotent;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class RetriesTest extends Fleet {
  interface Worker {
    @Idempotent
    Mono<Integer> work(int n);
  }

  @Test
  void byDefaultARefusedCallMovesToAnotherReplica() {
    start(3, "");
    member(0).answer = Fleet::refusal;

    assertThat(offer(2000, device.call(WORK, 0))).isZero();
    assertThat(device.stats().retries()).isPositive().isEqualTo(member(0).requests);
  }

  @Test
  void byDefaultNoReplicaIsAskedTwice() {
    start(2, "");
    members.forEach(member -> member.answer = Fleet::refusal);

    assertThat(errorOf(make(device.call(WORK, 0))))
        .satisfies(failure(Reason.OVERLOADED, false, "attempt 2", "r0", "r1"));
    assertThat(members).allMatch(member -> member.requests == 1);
  }

  @Test
  void backsOffOnTheSameReplicaWhenAskedTo() {
    start(1, "retries=3");
    member(0).answer = Fleet::refusal;

    CompletableFuture<Integer> outcome = make(device.call(WORK, 0));
    pass(12);
    assertThat(requests()).isOne();
    assertThat(device.stats().waiting()).isOne();
    assertThat(device.stats().freeSlots()).isEqualTo(device.stats().slots());
    pass(74);
    assertThat(outcome).isNotDone();
    pass(180);
    assertThat(errorOf(outcome)).satisfies(failure(Reason.OVERLOADED, false, "attempt 4"));
    assertThat(requests()).isEqualTo(4);
  }

  @Test
  void doesNotBackOffPastTheDeadline() {
    start(1, "retries=3&timeout=10ms");
    member(0).answer = Fleet::refusal;

    assertThat(errorOf(make(device.call(WORK, 0)))).satisfies(failure(Reason.OVERLOADED, false));
  }

  @Test
  void aCallThatBacksOffCanBeCancelledAndIsFailedByClosing() {
    start(1, "retries=3");
    member(0).answer = Fleet::refusal;
    make(device.call(WORK, 0)).cancel(true);
    pass(1000);
    assertThat(requests()).isOne();

    CompletableFuture<Integer> outcome = make(device.call(WORK, 0));
    world.close(device);
    world.settle();
    assertThat(errorOf(outcome)).satisfies(failure(Reason.CLOSED, false));
  }

  @Test
  void theBudgetBoundsTheExtraLoad() {
    start(1, "retries=5");
    member(0).answer = Fleet::refusal;

    offer(5000, device.call(WORK, 0));
    assertThat(requests() - 5000).as("256, a fifth, and 10 a second").isBetween(1200, 1320);
  }

  @Test
  void aCallThatMayHaveRunIsNeverSentAgain() {
    start(3, "retries=5&hedge-after=1ms");
    CompletableFuture<Integer> lost = make(device.call(WORK, 0));
    pass(10);
    cutAll();
    pass(100);
    members.forEach(member -> member.answer = Fleet::bug);
    CompletableFuture<Integer> failed = make(device.call(WORK, 0));

    assertThat(errorOf(lost)).satisfies(failure(Reason.UNAVAILABLE, true));
    assertThat(errorOf(failed)).satisfies(failure(Reason.HANDLER_FAILED, true));
    assertThat(requests()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"native", "plain"})
  void idempotentCallsSurviveALostConnection(String dialect) {
    start(1, "dialect=" + dialect);
    CompletableFuture<List<Integer>> outcome =
        make(Flux.range(0, 60).flatMap(device.proxy(Worker.class)::work).collectList());
    cutAll();
    pass(100);

    assertThat(outcome.getNow(null)).hasSize(60);
    assertThat(requests()).isEqualTo(120);
  }

  @Test
  void anIdempotentCallLeavesAReplicaThatThrowsButAcceptsAnAnswer() {
    start(2, "");
    member(0).answer = Fleet::bug;
    assertThat(offer(10, device.call(WORK_AGAIN, 0))).isZero();

    members.forEach(m -> m.answer = () -> Mono.error(DeviceCallException.withStatus(404, "no")));
    assertThat(offer(10, device.call(WORK_AGAIN, 0))).isEqualTo(10);
    assertThat(requests()).isEqualTo(10);
  }

  @Test
  void theLastFailureRemembersThatAnEarlierAttemptMayHaveRun() {
    start(1, "");
    CompletableFuture<Integer> outcome = make(device.call(WORK_AGAIN, 0));
    member(0).answer = Fleet::refusal;
    cutAll();
    pass(200);

    assertThat(errorOf(outcome)).satisfies(failure(Reason.OVERLOADED, true, "connection was lost"));
  }

  @Test
  void aStreamIsRetriedOnlyUntilItsFirstItem() {
    start(2, "");
    member(0).answer = Fleet::refusal;
    assertThat(offer(10, device.stream(WATCH, 0).single())).isZero();
    assertThat(member(0).requests).isPositive();

    members.forEach(member -> member.items = () -> Flux.just(1).concatWith(bug()));
    assertThat(offer(1, device.stream(WATCH.asIdempotent(), 0).last())).isOne();
    assertThat(requests()).isOne();
  }
}
