package io.ringcall.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Values of the JDK that the obvious way of writing them would change. */
class JdkTypesTest {
  interface Api {
    void locale(Locale locale);

    void queue(Queue<Integer> queue);

    void iterable(Iterable<String> names);
  }

  interface Text {
    void locale(String locale);
  }

  @Test
  void everyLocaleOfTheJdkKeepsItsTag() {
    Trip trip = Trip.of(Api.class, "locale");
    for (Locale locale : Locale.getAvailableLocales()) {
      assertThat(((Locale) trip.sendOne(locale)).toLanguageTag()).isEqualTo(locale.toLanguageTag());
    }
  }

  @Test
  @SuppressWarnings("deprecation") // Java 17 has no other way to make one.
  void anIllFormedLocaleIsRefusedAndNotEmptied() {
    assertThatThrownBy(() -> Trip.of(Api.class, "locale").sendOne(new Locale("en_US")))
        .hasMessageContaining("\"en_us\" has no language tag");
    assertThatThrownBy(() -> Trip.between(Text.class, Api.class, "locale").sendOne("en_US"))
        .isInstanceOf(PayloadException.class);
  }

  @Test
  void aPriorityQueueArrivesInTheOrderThatItWouldBePolled() {
    Queue<Integer> queue = new PriorityQueue<>(Comparator.reverseOrder());
    queue.addAll(List.of(5, 1, 2));
    assertThat(Trip.of(Api.class, "queue").sendOne(queue)).isEqualTo(List.of(5, 2, 1));
  }

  @Test
  void anIterableNeedNotBeACollection() {
    Iterable<String> names = () -> Stream.of("a", "b").iterator();
    assertThat(Trip.of(Api.class, "iterable").sendOne(names)).isEqualTo(List.of("a", "b"));
  }
}
