package io.ringcall.stress.replicas;

import static io.ringcall.contract.Ends.failure;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.client.DeviceInterceptor;
import io.ringcall.client.OutgoingCall;
import io.ringcall.server.IncomingCall;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Each test begins with one call that has been on a slow replica for 49 ms. */
class HedgingTest extends Fleet implements DeviceInterceptor {
  private OutgoingCall seen;
  private CompletableFuture<Integer> outcome;
  private Member slow;
  private Member other;

  @Override
  public <R> Flux<R> intercept(OutgoingCall call, Flux<R> next) {
    seen = call;
    return next;
  }

  @BeforeEach
  void call() {
    start(replicas(2, "hedge-after=50ms&timeout=1s").name("orders").interceptor(this));
    members.forEach(member -> member.answer = () -> signed(member, 200));
    outcome = make(device.call(WORK_AGAIN, 0));
    pass(49);
    slow = called();
    other = member(1 - slow.number);
  }

  @Test
  void theHedgeWinsAndAnInterceptorSeesItsReplica() {
    other.answer = () -> signed(other, 10);
    pass(11);

    assertThat(outcome).isCompletedWithValue(other.number);
    assertThat(slow.cancels).isOne();
    assertThat(device.stats().hedges()).isOne();
    assertThat(seen.device()).isEqualTo("orders");
    assertThat(seen.replica()).contains("memory://r" + other.number);
    assertThat(seen.replyTrailers()).containsEntry("from", "r" + other.number);
  }

  @Test
  void theOriginalWinsAndTheHedgeIsCancelled() {
    pass(151);

    assertThat(outcome).isCompletedWithValue(slow.number);
    assertThat(other.cancels).isOne();
    assertThat(seen.replica()).contains("memory://r" + slow.number);
  }

  @Test
  void aHedgeThatFailsLeavesTheOriginalAlone() {
    other.answer = Fleet::refusal;
    pass(151);

    assertThat(outcome).isCompletedWithValue(slow.number);
    assertThat(requests()).isEqualTo(2);
  }

  @Test
  void anOriginalThatFailsWaitsForItsHedge() {
    pass(10);
    slow.stop();
    pass(191);

    assertThat(outcome).isCompletedWithValue(other.number);
    assertThat(requests()).isEqualTo(2);
  }

  @Test
  void bothFailWithinTheOneDeadline() {
    other.answer = Mono::never;
    pass(10);
    slow.stop();
    pass(941);

    assertThat(errorOf(outcome)).satisfies(failure(Reason.TIMEOUT, true));
  }

  @Test
  void cancellingStopsBoth() {
    pass(10);
    outcome.cancel(true);
    world.settle();

    assertThat(members).allMatch(member -> member.cancels == 1);
  }

  @Test
  void aQuickCallIsNotHedged() {
    outcome.cancel(true);
    members.forEach(member -> member.answer = member.after(49));

    assertThat(offer(100, device.call(WORK_AGAIN, 0))).isZero();
    assertThat(device.stats().hedges()).isZero();
  }

  @Test
  void theBudgetBoundsHedgesToo() {
    members.forEach(member -> member.answer = member.after(60));

    assertThat(offer(5000, device.call(WORK_AGAIN, 0))).isZero();
    assertThat(device.stats().hedges()).isBetween(1200L, 1320L);
  }

  private static Mono<Integer> signed(Member member, long millis) {
    return Mono.deferContextual(
        context -> {
          IncomingCall.from(context).putReplyTrailer("from", "r" + member.number);
          return member.after(millis).get();
        });
  }
}
