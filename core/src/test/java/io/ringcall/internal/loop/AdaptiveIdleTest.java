package io.ringcall.internal.loop;

import static io.ringcall.internal.loop.AdaptiveIdle.LULLS_PER_TRIAL;
import static io.ringcall.internal.loop.AdaptiveIdle.MAX_AWAKE_NANOS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class AdaptiveIdleTest {
  private static final long TURN = 1_000;
  private static final long BRIEF = 10 * TURN;
  private static final long SHORT = MAX_AWAKE_NANOS / 2;
  private static final long LONG = MAX_AWAKE_NANOS * 2;

  private long now;
  private final AdaptiveIdle idle = new AdaptiveIdle(now);

  @Test
  void staysAwakeThroughShortLullsAndAfterOneLongOne() {
    assertThat(awakeIn(BRIEF, SHORT, SHORT)).containsExactly(BRIEF, SHORT, SHORT);
    assertThat(awakeIn(LONG)[0]).isLessThan(LONG);
    assertThat(awakeIn(SHORT)).containsExactly(SHORT);
  }

  @Test
  void sleepsAtOnceUnderSparseCallsAndWakesUpToDenseOnes() {
    awakeIn(LONG, BRIEF, LONG);
    assertThat(awakeIn(BRIEF, LONG, SHORT, LONG)).containsOnly(0);

    awakeIn(SHORT, SHORT, SHORT);
    assertThat(awakeIn(SHORT, BRIEF)).containsExactly(SHORT, BRIEF);
  }

  @Test
  void onACrowdedCoreSpinsOnlyWhileThatFindsWork() {
    idle.onYielded(now, 20 * LONG);
    assertThat(awakeIn(BRIEF, BRIEF)).containsOnly(BRIEF);

    awakeIn(SHORT, SHORT);
    assertThat(LongStream.of(awakeIn(many(SHORT))).filter(nanos -> nanos > 0)).hasSize(1);

    awakeIn(many(BRIEF));
    assertThat(awakeIn(BRIEF, BRIEF)).containsOnly(BRIEF);
  }

  private static long[] many(long lull) {
    return LongStream.generate(() -> lull).limit(LULLS_PER_TRIAL).toArray();
  }

  /** For how long the loop stays awake in each of these lulls. */
  private long[] awakeIn(long... lulls) {
    return LongStream.of(lulls).map(this::pass).toArray();
  }

  private long pass(long lull) {
    long awake = 0;
    for (; awake < lull; awake += TURN) {
      if (idle.isSpinning()) {
        idle.onSpun(1);
      } else if (!idle.yields(now + awake)) {
        break;
      }
    }
    now += lull;
    if (idle.isPastSpinning()) {
      idle.onLateWork(now);
    } else {
      idle.onWork();
    }
    return awake;
  }
}
