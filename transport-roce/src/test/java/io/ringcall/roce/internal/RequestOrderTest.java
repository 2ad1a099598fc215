package io.ringcall.roce.internal;

import static io.ringcall.roce.internal.RequestOrder.OLD;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestOrderTest {
  @Test
  void aLatecomerIsNotRunOnceItHasBeenReportedLost() {
    RequestOrder order = new RequestOrder(2);
    assertThat(order.admit(0, 1)).isZero();
    assertThat(order.admit(0, 3)).isEqualTo(1);
    assertThat(order.admit(1, 2)).as("even in the slot that is due").isEqualTo(OLD);
    assertThat(order.admit(1, 4)).isZero();
  }

  @Test
  void threadsMaySendIdsOutOfOrder() {
    RequestOrder order = new RequestOrder(2);
    int[] ids = {2, 1, 6, 7, 5, 3, 9000, 8999};
    for (int k = 0; k < ids.length; k++) {
      assertThat(order.admit(k % 2, ids[k])).as("id %d", ids[k]).isZero();
    }
  }

  @Test
  void aCallerThatNeverChangesItsIdIsFollowedByPosition() {
    RequestOrder order = new RequestOrder(4);
    for (int k = 0; k < 10; k++) {
      assertThat(order.admit(k % 4, 0)).isZero();
      assertThat(order.admit(k % 4, 0)).isEqualTo(OLD);
    }
    assertThat(order.admit(3, 0)).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({"1,1", "2,0", "8,2147483000", "64,-5000"})
  void underLossAndReplayEachArrivalRunsOnceAndPositionsAgree(int slots, int firstId) {
    RequestOrder order = new RequestOrder(slots);
    Random random = new Random(slots);
    List<Integer> delivered = new ArrayList<>();
    int position = 0;
    for (int k = 0; k < 30_000; k++) {
      if (random.nextInt(10) == 0) {
        continue;
      }
      int lost = order.admit(k % slots, firstId + k);
      assertThat(lost).isNotEqualTo(OLD);
      assertThat((position + lost) % slots).isEqualTo(k % slots);
      position += lost + 1;
      delivered.add(k);
      int old = random.nextBoolean() ? k : delivered.get(random.nextInt(delivered.size()));
      assertThat(order.admit(old % slots, firstId + old)).isEqualTo(OLD);
    }
  }
}
