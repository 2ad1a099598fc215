package io.ringcall.examples.decoder;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnionFindDecoderTest {
  @ParameterizedTest
  @ValueSource(ints = {3, 5, 7})
  void checksHaveFourQubitsOrTwoAlongTheTopAndBottom(int distance) {
    SurfaceCode code = new SurfaceCode(distance);
    int[] weights = new int[code.checks()];
    IntStream.range(0, 2 * code.qubits())
        .map(i -> code.checkBeside(i / 2, i % 2))
        .filter(check -> check != SurfaceCode.NO_CHECK)
        .forEach(check -> weights[check]++);
    assertThat(weights).containsOnly(2, 4);
    assertThat(Arrays.stream(weights).filter(weight -> weight == 2)).hasSize(distance - 1);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 5})
  void everyErrorBelowHalfTheDistanceIsCorrected(int distance) {
    Bench bench = new Bench(distance);
    List<String> missed = new ArrayList<>();
    for (int first = 0; first < bench.places; first++) {
      // A pair of one place is a single fault, and distance 3 promises no more.
      for (int second = distance == 3 ? first : 0; second <= first; second++) {
        if (!bench.corrects(first, second)) {
          missed.add(first + "+" + second);
        }
      }
    }
    assertThat(missed).isEmpty();
  }

  @Test
  void threeNearbyFaultsAreCorrectedAtDistanceSeven() {
    Bench bench = new Bench(7);
    Random random = new Random(1);
    for (int i = 0; i < 3000; i++) {
      int from = random.nextInt(bench.places - 80);
      int[] faults = random.ints(3, from, from + 80).toArray();
      assertThat(bench.corrects(faults)).as(Arrays.toString(faults)).isTrue();
    }
  }

  @Test
  void aChainPastHalfWayIsTakenForTheShorterOne() {
    assertThat(new Bench(5).corrects(0, 1, 2)).isFalse();
  }

  private static final class Bench {
    final SurfaceCode code;
    final Decoder decoder;
    final int places;

    Bench(int distance) {
      code = new SurfaceCode(distance);
      decoder = new UnionFindDecoder(code);
      places = code.rounds() * code.qubits() + distance * code.checks();
    }

    boolean corrects(int... faultyPlaces) {
      boolean[] faulty = new boolean[places];
      Arrays.stream(faultyPlaces).forEach(place -> faulty[place] = true);
      int[] asked = {0};
      Shot shot = new Shot(code, () -> faulty[asked[0]++]);
      boolean[] measurements = new boolean[decoder.measurements()];
      for (int round = 0; round < code.rounds(); round++) {
        System.arraycopy(shot.nextRound(), 0, measurements, round * code.checks(), code.checks());
      }
      assertThat(asked[0]).isEqualTo(places);
      return decoder.decode(measurements)[0] == shot.observableFlipped();
    }
  }
}
