package io.ringcall.internal.payload;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.contract.Logged;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.NullUnmarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@NullUnmarked
@SuppressWarnings("serial")
class DeclaredErrorsTest {
  abstract static sealed class Rejected extends RuntimeException {
    long order = 7;
  }

  static final class Late extends Rejected {}

  interface Own {
    final class TimeoutException extends Exception {}
  }

  static final class Stuck extends Exception {
    Thread thread;
  }

  interface V1 {
    final class Gone extends Exception {
      String id = "a";
    }

    void f() throws V1.Gone;
  }

  interface V2 {
    final class Gone extends Exception {
      List<String> instead;
      String id;
    }

    void f() throws V2.Gone;
  }

  interface Api {
    void f() throws Rejected, SQLException, TimeoutException, Own.TimeoutException;
  }

  interface Unfit {
    void f() throws Stuck;
  }

  static Stream<Throwable> errors() {
    return Stream.of(
        new Late(),
        new SQLException("no table"),
        new TimeoutException(),
        new Own.TimeoutException());
  }

  @ParameterizedTest
  @MethodSource("errors")
  void arrivesAsItselfOutOfAnyWrapper(Throwable error) {
    Throwable received = carry(Trip.of(Api.class, "f"), new CompletionException(error));
    assertThat(received).isExactlyInstanceOf(error.getClass()).hasMessage(error.getMessage());
    assertThat(received.getStackTrace()).isEmpty();
  }

  @Test
  void evolvesAsARecordDoes() {
    V2.Gone received = (V2.Gone) carry(Trip.between(V2.class, V1.class, "f"), new V1.Gone());
    assertThat(received.id).isEqualTo("a");
    assertThat(received.instead).isEmpty();
  }

  @Test
  void oneThatCannotTravelIsNamedAndCountsAsUndeclared() {
    try (Logged logged = new Logged()) {
      assertThat(Payloads.errorsOf(Wire.function(Unfit.class, "f")).find(new Stuck())).isNull();
      assertThat(logged.containing("component Stuck.thread: java.lang.Thread cannot travel"))
          .hasSize(1);
    }
  }

  private static Throwable carry(Trip trip, Throwable error) {
    DeclaredErrors served = Payloads.errorsOf(trip.service());
    return Payloads.errorsOf(trip.caller())
        .read(Trip.carry(writer -> served.write(served.find(error), writer)))
        .exception();
  }
}
