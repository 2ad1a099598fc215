package io.ringcall.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.server.PoolShares.Share;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PoolSharesTest {
  private final List<String> started = new ArrayList<>();
  private final List<String> refused = new ArrayList<>();

  @Test
  void aCallerThatComesLaterFindsAThread() {
    PoolShares pool = new PoolShares(64, 1024);
    submit(pool.open(() -> 0), "greedy", 1100);
    assertThat(started).hasSize(60);
    assertThat(refused).hasSize(1100 - 64 - 1024);

    submit(pool.open(() -> 0), "polite", 1);

    assertThat(started).hasSize(61).endsWith("polite0");
  }

  @Test
  void severalConnectionsTogetherLeaveTheLastThreadsToOthers() {
    PoolShares pool = new PoolShares(64, 1024);
    List<Share> connections = Stream.generate(() -> pool.open(() -> 0)).limit(4).toList();
    for (int round = 0; round < 100; round++) {
      connections.forEach(connection -> submit(connection, "greedy", 1));
    }
    assertThat(started).hasSize(60);

    submit(pool.open(() -> 0), "polite", 5);

    assertThat(started).hasSize(64).endsWith("polite3");
  }

  @Test
  void aFreeThreadGoesToWhoeverHasFewestAndEachCallerKeepsItsOrder() {
    PoolShares pool = new PoolShares(4, 100);
    Share greedy = pool.open(() -> 0);
    submit(greedy, "greedy", 10);
    submit(pool.open(() -> 0), "polite", 2);
    started.clear();

    for (int i = 0; i < 3; i++) {
      greedy.onDone();
    }

    assertThat(started).containsExactly("polite0", "polite1", "greedy4");
  }

  @Test
  void aFullQueueRefusesTheCallerWithMostInIt() {
    PoolShares pool = new PoolShares(1, 3);
    submit(pool.open(() -> 0), "greedy", 4);

    submit(pool.open(() -> 0), "polite", 1);

    assertThat(refused).containsExactly("greedy3");
  }

  @Test
  void aSmallPoolKeepsAThreadOnlyWhileThereIsAnotherCaller() {
    PoolShares pool = new PoolShares(2, 10);
    Share idle = pool.open(() -> 0);
    submit(pool.open(() -> 0), "greedy", 2);
    assertThat(started).hasSize(1);

    idle.close();

    assertThat(started).hasSize(2);
  }

  @Test
  void aWithdrawnJobNeverStarts() {
    Share share = new PoolShares(1, 1).open(() -> 0);
    submit(share, "first", 1);
    Named second = new Named("second");
    share.submit(second);

    assertThat(share.withdraw(second)).isTrue();
    share.onDone();

    assertThat(started).containsExactly("first0");
  }

  private void submit(Share share, String name, int count) {
    for (int i = 0; i < count; i++) {
      share.submit(new Named(name + i));
    }
  }

  private final class Named implements PoolShares.Job {
    private final String name;

    Named(String name) {
      this.name = name;
    }

    @Override
    public long nanosLeft() {
      return Long.MAX_VALUE;
    }

    @Override
    public void start() {
      started.add(name);
    }

    @Override
    public void refuse(String why) {
      refused.add(name);
    }
  }
}
