package io.ringcall.internal.flow;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Queue;
import org.junit.jupiter.api.Test;

/** A sender that always has items, on a simulated link in virtual time. */
class StreamWindowTest {
  private static final int FIRST_SIZE = 256 << 10;
  private static final int ITEM = 1024;
  private static final long MILLI = 1_000_000;

  private long now;
  private long mostInFlight;

  @Test
  void growsUntilItFillsALongLink() {
    assertThat(bytesInSecondSecond(350_000_000, 40 * MILLI, 64 << 20)).isGreaterThan(340_000_000);
  }

  @Test
  void neverGrowsPastItsLimit() {
    bytesInSecondSecond(350_000_000, 40 * MILLI, 1 << 20);

    assertThat(mostInFlight).isEqualTo(1 << 20);
  }

  @Test
  void staysSmallOnALinkThatIsSlowOrNear() {
    assertThat(bytesInSecondSecond(2_000_000, MILLI, 64 << 20)).isGreaterThan(1_900_000);
    assertThat(mostInFlight).isLessThan(2 * FIRST_SIZE);
  }

  private long bytesInSecondSecond(long bytesPerSecond, long roundTripNanos, long maxSize) {
    StreamWindow window = new StreamWindow(() -> now, FIRST_SIZE, maxSize);
    Queue<Long> creditDue = new ArrayDeque<>();
    long linkFreeAt = 0;
    long uncredited = 0;
    long delivered = 0;
    while (now < 2000 * MILLI) {
      while (window.isOpen()) {
        window.onSent(ITEM);
        linkFreeAt = Math.max(linkFreeAt, now) + ITEM * 1000 * MILLI / bytesPerSecond;
        creditDue.add(linkFreeAt + roundTripNanos);
      }
      mostInFlight = Math.max(mostInFlight, (long) creditDue.size() * ITEM + uncredited);
      now = creditDue.remove();
      delivered += now >= 1000 * MILLI ? ITEM : 0;
      uncredited += ITEM;
      if (uncredited >= FIRST_SIZE / 2) {
        window.onCredit(uncredited);
        uncredited = 0;
      }
    }
    return delivered;
  }
}
