package io.ringcall.stress.replicas;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException;
import java.lang.reflect.Member;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** Of every fifty calls, three hang, two succeed and the rest fail in time. */
class OwnErrorsTest extends Fleet {
  private static final int CALLS = 4000;

  private int started;

  @Test
  void aHandlersOwnErrorsAreAnswersSoNothingIsShed() {
    offerWith(DeviceCallException.withStatus(404, "not found"));

    assertThat(requests()).isEqualTo(CALLS);
  }

  @Test
  void aHandlerThatShedsForItselfAndAnswersQuicklyIsLeftAlone() {
    offerWith(DeviceCallException.overloaded("the pool is full"));

    assertThat(requests()).isEqualTo(CALLS);
  }

  private void offerWith(Throwable error) {
    start(1, "timeout=1s");
    Member only = member(0);
    only.answer =
        () -> {
          int place = started++ % 50;
          Mono<Integer> answer = only.after(20).get();
          return place < 2 ? answer : place < 5 ? Mono.never() : answer.then(Mono.error(error));
        };
    offer(CALLS, device.call(WORK, 0));
  }
}
