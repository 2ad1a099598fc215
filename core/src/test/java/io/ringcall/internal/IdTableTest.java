package io.ringcall.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class IdTableTest {
  /** Placed by their low bits, these would take over 10^11 steps, and outlast the test's limit. */
  @Test
  void findsTheMostIdsThatAWelcomeHoldsThoughTheirLowBitsCollide() {
    Map<Integer, Integer> entries = new HashMap<>();
    for (int i = 0; i < 1 << 19; i++) {
      entries.put(i << 21 | i >>> 11, i);
    }

    IdTable<Integer> table = new IdTable<>(entries);

    assertThat(entries.keySet()).allMatch(id -> entries.get(id).equals(table.get(id)));
    assertThat(table.get(1 << 20)).isNull();
  }
}
