package io.ringcall.internal.buffer;

import static io.ringcall.contract.Ends.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.internal.buffer.StagingPool.Staging;
import io.ringcall.internal.loop.ManualLoop;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a blank loan shows of memory that the buffer's first slice has used. */
class StagingPoolTest {
  private static final int SLICE = 4096;
  private static final byte OF_FIRST_SLICE = 42;

  private final ManualLoop manual = new ManualLoop();
  private final StagingPool pool = new StagingPool(manual.loop, null, new BufferBudget(1 << 20));

  @BeforeEach
  void lendFirstSlice() {
    Staging first = take(0, false);
    first.bytes().put(0, OF_FIRST_SLICE);
    first.standFor(0, SLICE);
    pool.keep(first);
  }

  @Test
  void theSameSliceIsNotCleared() {
    assertThat(take(0, true).bytes().get(0)).isEqualTo(OF_FIRST_SLICE);
  }

  @Test
  void anotherSliceIsClearedEvenAfterALoanOfItEndedBeforeItsBytesCame() {
    pool.keep(take(SLICE, false));

    assertThat(take(SLICE, true).bytes().get(0)).isZero();
  }

  private Staging take(int offset, boolean blank) {
    CompletableFuture<Staging> taken = new CompletableFuture<>();
    pool.take(1, offset, SLICE, blank, taken::complete, taken::completeExceptionally);
    until(
        () -> {
          manual.loop.runUntilIdle();
          return taken.isDone();
        });
    return taken.join();
  }
}
