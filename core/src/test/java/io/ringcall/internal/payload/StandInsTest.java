package io.ringcall.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** Values that stand in for something absent: an empty number, or a constant that an end lacks. */
class StandInsTest {
  record Limits(OptionalInt count, OptionalLong bytes, OptionalDouble share) {}

  record BoxedLimits(Optional<Integer> count) {}

  enum Colour {
    RED,
    GREEN,
    BLUE
  }

  enum OldColour {
    RED,
    UNKNOWN
  }

  interface Newer {
    Mono<Void> limit(Limits limits);

    Mono<Void> paint(Map<Colour, Integer> amounts);
  }

  interface Older {
    Mono<Void> limit(BoxedLimits limits);

    Mono<Void> paint(Map<OldColour, Integer> amounts);
  }

  @Test
  void optionalNumbersTravel() {
    Limits limits =
        new Limits(OptionalInt.of(-1), OptionalLong.of(1L << 40), OptionalDouble.of(0.5));
    assertThat(Trip.of(Newer.class, "limit").sendOne(limits)).isEqualTo(limits);
  }

  @Test
  void optionalNumbersMatchTheirBoxesAndCanBeEmpty() {
    assertThat(
            Trip.between(Older.class, Newer.class, "limit")
                .sendOne(new BoxedLimits(Optional.of(7))))
        .isEqualTo(new Limits(OptionalInt.of(7), OptionalLong.empty(), OptionalDouble.empty()));
  }

  @Test
  void unknownKeysOfAMapBecomeOne() {
    Map<Colour, Integer> amounts =
        new EnumMap<>(Map.of(Colour.RED, 1, Colour.GREEN, 2, Colour.BLUE, 3));
    assertThat(Trip.between(Newer.class, Older.class, "paint").sendOne(amounts))
        .isEqualTo(Map.of(OldColour.RED, 1, OldColour.UNKNOWN, 3));
  }
}
