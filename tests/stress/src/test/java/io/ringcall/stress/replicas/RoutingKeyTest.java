package io.ringcall.stress.replicas;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.ringcall.RoutingKey;
import io.ringcall.client.Device;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class RoutingKeyTest extends Fleet {
  private static final int KEYS = 1200;

  interface Worker {
    Mono<Integer> work(@RoutingKey int n);
  }

  interface Unstable {
    Mono<Integer> work(@RoutingKey int[] n);
  }

  @Test
  void keysSpreadEvenlyAndEveryCallerAgrees() {
    start(4, "");
    List<Integer> owners = owners(byKey(device));
    Device reversed = world.device("r3,r2,r1,r0").build();
    world.settle();

    assertThat(members).allMatch(m -> Math.abs(Collections.frequency(owners, m.number) - 300) < 50);
    assertThat(owners(byKey(reversed))).isEqualTo(owners);
    assertThat(owners(device.proxy(Worker.class)::work)).isEqualTo(owners);
    world.close(reversed);
  }

  @Test
  void onlyTheKeysOfAMissingReplicaMoveAndTheyComeBack() {
    start(4, "");
    List<Integer> before = owners(byKey(device));
    member(1).stop();
    List<Integer> without = owners(byKey(device));
    member(1).start("");
    pass(2000);

    for (int key = 0; key < KEYS; key++) {
      assertThat(without.get(key).equals(before.get(key))).isEqualTo(before.get(key) != 1);
    }
    assertThat(owners(byKey(device))).isEqualTo(before);
  }

  @Test
  void aCallWaitsForItsOwnReplicaAndHoldsUpNoOther() {
    start(2, "slots=2");
    Mono<Integer> hot = device.withKey("hot").call(WORK, 0);
    CompletableFuture<List<Integer>> all = make(Flux.range(0, 10).flatMap(n -> hot).collectList());
    Member owner = called();
    assertThat(device.stats().waiting()).isEqualTo(8);

    CompletableFuture<Integer> unkeyed = make(device.call(WORK, 0));
    pass(20);
    assertThat(unkeyed).isCompletedWithValue(1 - owner.number);
    pass(80);
    assertThat(all.getNow(null)).hasSize(10).containsOnly(owner.number);
  }

  @Test
  void waitingCallsMoveOnWhenTheirReplicaGoes() {
    start(2, "slots=1");
    begin(device.withKey("hot").call(WORK, 0));
    CompletableFuture<Integer> waiting = make(device.withKey("hot").call(WORK, 0));
    Member owner = called();
    owner.stop();
    pass(20);

    assertThat(waiting).isCompletedWithValue(1 - owner.number);
  }

  @Test
  void aRefusedCallStaysWithItsReplicaUntilThatIsEjected() {
    start(3, "");
    Mono<Integer> hot = device.withKey("hot").call(WORK, 0);
    offer(1, hot);
    called().answer = Fleet::refusal;

    assertThat(offer(500, hot)).isBetween(1L, 25L);
    assertThat(device.stats().retries()).isZero();
  }

  @Test
  void refusesAKeyWhoseTextDiffersFromOneJvmToTheNext() {
    start(1, "");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> device.proxy(Unstable.class))
        .withMessageContainingAll("Unstable.work", "@RoutingKey", "withKey");
  }

  private static Function<Integer, Mono<Integer>> byKey(Device device) {
    return key -> device.withKey(key.toString()).call(WORK, key);
  }

  private List<Integer> owners(Function<Integer, Mono<Integer>> call) {
    CompletableFuture<List<Integer>> owners =
        make(Flux.range(0, KEYS).flatMapSequential(call, KEYS).collectList());
    pass(200);
    return owners.getNow(null);
  }
}
