package io.ringcall.internal.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.internal.flow.MemoryAccount;
import io.ringcall.internal.flow.MemoryBudget;
import io.ringcall.internal.loop.ManualLoop;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A frame here is one number. The next of its key must follow a negative one at once. */
class HeldFramesTest {
  private final ManualLoop manual = new ManualLoop();
  private final List<Object> delivered = new ArrayList<>();
  private final MemoryBudget budget = new MemoryBudget(16 << 20);
  private final HeldFrames held =
      new HeldFrames(
          manual.loop,
          new MemoryAccount(budget),
          (buffer, offset, length) -> {
            delivered.add((int) buffer.get(offset));
            return buffer.get(offset) < 0;
          });

  @Test
  void keysTakeTurnsAndTheEndComesLast() {
    add(1, 10, -11, 12, 13);
    add(2, 20, 21);
    held.afterLast(() -> delivered.add("end"));

    manual.turnAfter(0);

    assertThat(delivered).containsExactly(10, 20, -11, 12, 21, 13, "end");
  }

  @Test
  void nothingIsDeliveredWhilePaused() {
    add(1, 10);
    held.setPaused(true);
    manual.turnAfter(0);
    assertThat(delivered).isEmpty();

    held.setPaused(false);
    manual.turnAfter(0);
    assertThat(delivered).containsExactly(10);
  }

  @Test
  void theEndStillComesAfterTheFramesWereDropped() {
    add(1, 10);
    held.afterLast(() -> delivered.add("end"));
    held.clear();

    manual.turnAfter(0);

    assertThat(delivered).containsExactly("end");
  }

  @Test
  void holdsNoMoreThanItsLimit() {
    for (int i = 0; i < 10; i++) {
      held.add(1, ByteBuffer.allocate(1 << 20), 0, 1 << 20);
    }

    assertThat(delivered).hasSize(7);
  }

  @Test
  void countsInTheLedgerAndHoldsNothingWhileOthersFillHalfOfThat() {
    add(1, 10);
    assertThat(budget.heldBytes()).isPositive();

    new MemoryAccount(budget).addHeld(9 << 20);
    add(1, 11);

    assertThat(delivered).containsExactly(10, 11);
    assertThat(budget.heldBytes()).isEqualTo(9 << 20);
  }

  private void add(int key, int... frames) {
    for (int frame : frames) {
      held.add(key, ByteBuffer.wrap(new byte[] {(byte) frame}), 0, 1);
    }
  }
}
