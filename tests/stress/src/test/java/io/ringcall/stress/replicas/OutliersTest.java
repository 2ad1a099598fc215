package io.ringcall.stress.replicas;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Retries are off, so that they hide nothing. */
class OutliersTest extends Fleet {
  private static final String OPTIONS = "retries=0&timeout=1s";

  private final Random random = new Random(1);

  @ParameterizedTest
  @ValueSource(strings = {"refuses", "throws", "hangs", "is slow", "fails a third"})
  void oneSickReplicaOfThreeFailsFewCalls(String sickness) {
    start(3, OPTIONS);
    Member sick = member(2);
    sick.answer =
        switch (sickness) {
          case "refuses" -> Fleet::refusal;
          case "throws" -> Fleet::bug;
          case "hangs" -> Mono::never;
          case "is slow" -> sick.after(2000);
          default -> sometimes(0.33, Fleet::bug, sick);
        };

    assertThat(offer(4000, device.call(WORK, 0))).isBetween(1L, 80L);
  }

  @Test
  void faultsThatAllHadEarlierDoNotHideAReplicaThatNowFailsEveryCall() {
    start(3, OPTIONS);
    members.forEach(member -> member.answer = sometimes(0.6, Fleet::refusal, member));
    offer(3000, device.call(WORK, 0));
    members.forEach(member -> member.answer = member.after(20));
    offer(60, device.call(WORK, 0));
    assertThat(device.stats().ejectedReplicas()).isZero();

    member(2).answer = Fleet::bug;

    assertThat(offer(400, device.call(WORK, 0))).isBetween(1L, 20L);
  }

  @Test
  void aReplicaThatStartsToFailDrawsNoExtraCallsWhileItCannotBeEjected() {
    start(3, OPTIONS);
    member(0).answer = Fleet::refusal;
    offer(200, device.call(WORK, 0));
    assertThat(device.stats().ejectedReplicas()).isOne();
    member(0).answer = member(0).after(500);
    member(1).answer = member(1).after(500);

    member(2).answer = Fleet::bug;

    assertThat(offer(30, device.call(WORK, 0))).isBetween(1L, 18L);
  }

  @Test
  void probesLessAndLessOftenAndTakesAHealedReplicaBack() {
    start(3, OPTIONS);
    member(0).answer = Fleet::refusal;
    offer(200, device.call(WORK, 0));
    assertThat(device.stats().ejectedReplicas()).isOne();

    assertThat(offer(7500, device.call(WORK, 0))).as("probes after 1, 3 and 7 s").isEqualTo(3);
    member(0).answer = member(0).after(20);
    pass(8000);
    assertThat(offer(900, device.call(WORK, 0))).isZero();
    assertThat(member(0).requests).isBetween(280, 320);
    assertThat(device.stats().ejectedReplicas()).isZero();
  }

  @Test
  void anApplicationsErrorsEjectNobodyAndDrawNoExtraCalls() {
    start(3, OPTIONS);
    member(1).answer = () -> Mono.error(DeviceCallException.withStatus(404, "not found"));

    offer(3000, device.call(WORK, 0));
    assertThat(device.stats().ejectedReplicas()).isZero();
    assertThat(member(1).requests).isBetween(990, 1050);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.02, 0.2, 0.5, 1})
  void faultsThatAllShareEjectNobodyForLong(double share) {
    start(3, OPTIONS);
    members.forEach(member -> member.answer = sometimes(share, Fleet::bug, member));
    offer(1500, device.call(WORK, 0));

    offer(3000, device.call(WORK, 0));
    assertThat(members).allMatch(member -> member.requests > 850);
  }

  @Test
  void aBurstDoesNotDrainThroughTheSickReplica() {
    start(3, OPTIONS);
    member(0).answer = Fleet::refusal;
    Mono<Long> failures =
        Flux.range(0, 4000)
            .flatMap(n -> device.call(WORK, n).onErrorReturn(-1), 300)
            .filter(result -> result < 0)
            .count();

    var outcome = make(failures);
    pass(2000);
    assertThat(outcome.getNow(null)).isLessThan(200);
  }

  @Test
  void ejectsAtMostHalfAndNeverTheLastThatIsConnected() {
    start(4, OPTIONS);
    for (int sick = 0; sick < 3; sick++) {
      member(sick).answer = Fleet::refusal;
      offer(300, device.call(WORK, 0));
    }
    assertThat(device.stats().ejectedReplicas()).isEqualTo(2);

    for (int gone = 3; gone > 0; gone--) {
      member(gone).stop();
    }
    member(0).answer = member(0).after(20);
    assertThat(device.stats().ejectedReplicas()).isZero();
    assertThat(offer(10, device.call(WORK, 0))).isZero();
  }

  @Test
  void probesAtOnceWhenTheRestFailToo() {
    start(2, OPTIONS);
    member(0).answer = Fleet::refusal;
    offer(100, device.call(WORK, 0));
    assertThat(device.stats().ejectedReplicas()).isOne();

    member(0).answer = member(0).after(20);
    member(1).answer = Fleet::refusal;
    offer(200, device.call(WORK, 0));
    assertThat(member(0).requests).isGreaterThan(100);
  }

  private Supplier<Mono<Integer>> sometimes(
      double share, Supplier<Mono<Integer>> failure, Member member) {
    return () -> (random.nextDouble() < share ? failure : member.after(20)).get();
  }
}
