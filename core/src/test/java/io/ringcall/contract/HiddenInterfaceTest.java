package io.ringcall.contract;

import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** An interface that Ringcall's own packages cannot see. */
class HiddenInterfaceTest extends Ends {
  private interface Hidden {
    Mono<Integer> same(int value);

    default Mono<Integer> answer() {
      return count(new int[42]);
    }

    default Mono<Integer> count(int... values) {
      return same(values.length);
    }
  }

  @Test
  void aProxyRunsItsDefaultMethods() {
    expect(pair(basics().build(), "").proxy(Hidden.class).answer(), 42);
  }
}
