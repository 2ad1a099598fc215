package io.ringcall.internal.flow;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ItemsAheadTest {
  private static final int ITEM = 1 << 20;
  private static final int LIMIT = 256 * ITEM;

  private final MemoryBudget budget = new MemoryBudget(LIMIT);
  private final MemoryAccount account = new MemoryAccount(budget);
  private final Queue<Asker> woken = new ArrayDeque<>();

  // A source that cannot wait, such as Flux.interval, fails if it finds no demand.
  @Test
  void theFirstStreamsLeaveMemoryForLaterOnes() {
    for (int i = 0; i < 32; i++) {
      assertThat(new Asker().memory.book(32, 0)).as("stream %d", i).isGreaterThanOrEqualTo(2);
    }
  }

  @Test
  void streamsInTheConnectionsLineAndTheBudgetsDoNotKeepChangingPlaces() {
    budget.ahead.add(LIMIT);
    List<Asker> waitingForBudget = twoThatWait();
    account.ahead.add(LIMIT);
    List<Asker> waitingForConnection = twoThatWait();

    account.ahead.add(-LIMIT);
    budget.ahead.add(-LIMIT);
    runWoken();
    assertThat(waitingForBudget).allMatch(asker -> asker.asked == 1);
    assertThat(waitingForConnection).allMatch(asker -> asker.asked == 1);
  }

  private List<Asker> twoThatWait() {
    List<Asker> askers = Stream.generate(Asker::new).limit(2).toList();
    woken.addAll(askers);
    runWoken();
    assertThat(askers).allMatch(asker -> asker.asked == 0);
    return askers;
  }

  private void runWoken() {
    for (int steps = 0; !woken.isEmpty(); steps++) {
      assertThat(steps).as("wake-ups").isLessThan(100);
      Asker asker = woken.remove();
      if (asker.asked == 0) {
        asker.asked = asker.memory.book(1, 0);
      }
    }
  }

  private final class Asker {
    final ItemsAhead memory = new ItemsAhead(account, 1, () -> woken.add(this));
    int asked;

    Asker() {
      memory.observe(ITEM);
    }
  }
}
