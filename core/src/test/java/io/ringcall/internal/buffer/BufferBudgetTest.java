package io.ringcall.internal.buffer;

import static io.ringcall.internal.buffer.BufferBudget.MIN_CHARGE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BufferBudgetTest {
  @ParameterizedTest
  @CsvSource({"59, false", "61, true"})
  void idleMemoryIsKeptAgainAMinuteAfterAShortage(long seconds, boolean kept) {
    AtomicLong clock = new AtomicLong();
    BufferBudget budget = new BufferBudget(100L * MIN_CHARGE, clock::get);
    BufferBudget.Charge idle = budget.charge(MIN_CHARGE);
    budget.onDirectMemoryRanOut();
    idle.rest(() -> {});

    clock.set(TimeUnit.SECONDS.toNanos(seconds));
    budget.charge(MIN_CHARGE);

    assertThat(idle.resume()).isEqualTo(kept);
  }
}
