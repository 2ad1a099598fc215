package io.ringcall.spring;

import static io.ringcall.spring.Contexts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.contract.Gate;
import io.ringcall.contract.Logged;
import io.ringcall.spring.WebApplication.Routes;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import reactor.core.publisher.Hooks;
import reactor.test.StepVerifier;

/** One real application, with Actuator and Brave, which the last test shuts down. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class WebTest {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private static ConfigurableApplicationContext context;
  private static String base;

  @BeforeAll
  static void start() {
    context =
        new SpringApplicationBuilder(WebApplication.class)
            .properties(Contexts.selfCalling())
            .properties(
                "server.address=127.0.0.1",
                "server.port=0",
                "spring.reactor.context-propagation=auto",
                "management.endpoint.health.show-details=always",
                "ringcall.devices.dead.address=local://nobody",
                "ringcall.devices.dead.timeout=50ms")
            .run();
    base = "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port");
    context.getBean(Routes.class).device().ready().block();
  }

  @AfterAll
  static void stop() {
    context.close();
    Hooks.disableAutomaticContextPropagation();
  }

  @ParameterizedTest
  @CsvSource({
    "/fail/OVERLOADED/false, 503",
    "/fail/UNAVAILABLE/true, 503",
    "/fail/TIMEOUT/false, 503",
    "/fail/TIMEOUT/true, 504",
    "/fail/HANDLER_FAILED/true, 502",
    "/fail/UNAUTHENTICATED/false, 502",
    "/fail/CLOSED/false, 502",
    "/fail/DENIED/false, 403",
    "/retried, 503",
    "/events, 503",
    "/dead, 503"
  })
  void answersFailuresWithProblemDetailsThatGiveNothingAway(String path, int status) {
    HttpResponse<String> response = get(path).join();

    assertThat(response.statusCode()).isEqualTo(status);
    assertThat(response.headers().firstValue("Content-Type")).hasValue("application/problem+json");
    assertThat(response.body())
        .contains("\"status\":" + status, "\"reason\":", "\"mayHaveRun\":", path)
        .doesNotContain("inner.test", "hush", "local://", "\"properties\"");
  }

  @Test
  void warnsOnceOfEachReason() {
    try (Logged log = new Logged()) {
      get("/fail/UNKNOWN_FUNCTION/false").join();
      get("/fail/UNKNOWN_FUNCTION/false").join();

      assertThat(log.containing(WebApplication.SECRET))
          .singleElement()
          .asString()
          .contains("502", "further UNKNOWN_FUNCTION failures");
    }
  }

  @Test
  void leavesAStatusThatTheApplicationChose() {
    assertThat(get("/mapped").join().statusCode()).isEqualTo(409);
  }

  @Test
  void aDeadDeviceShowsInHealthAndFailsNeitherProbe() {
    assertThat(get("/actuator/health/liveness").join().statusCode()).isEqualTo(200);
    assertThat(get("/actuator/health/readiness").join().statusCode()).isEqualTo(200);
    assertThat(get("/actuator/health/ringcall").join().body())
        .contains("DOWN", "dead", "\"connected\":false", "\"connectionError\":");
  }

  @Test
  void publishesMeters() {
    get("/trace/onLoop").join();

    MeterRegistry meters = context.getBean(MeterRegistry.class);
    assertThat(meters.get("ringcall.client.connected").tag("device", "self").gauge().value())
        .isOne();
    assertThat(meters.get("ringcall.server.connections").gauge().value()).isOne();
    for (String timer : List.of("ringcall.client.calls", "ringcall.server.calls")) {
      assertThat(meters.get(timer).tags("function", "onLoop", "outcome", "success").timer().count())
          .isPositive();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"onLoop", "onPool", "refuse", "stall"})
  void eachOfAHundredRequestsKeepsItsOwnTrace(String how) {
    var responses =
        IntStream.rangeClosed(1, 100)
            .mapToObj(
                n -> get("/trace/" + how, "traceparent", "00-%s-%016x-01".formatted(trace(n), n)))
            .toList();

    for (int n = 1; n <= responses.size(); n++) {
      String[] afterAndInside = responses.get(n - 1).join().body().split(" ", 2);
      assertThat(afterAndInside[0]).isEqualTo(trace(n));
      assertThat(afterAndInside[1])
          .containsPattern(how.equals("stall") ? "timeout|deadline" : trace(n));
    }
    assertThat(leftOnTheLoop()).isEqualTo("none null");
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void httpDrainsFirstThenTheServerThenTheDevices() {
    Routes routes = context.getBean(Routes.class);
    Gate gate = context.getBean(Gate.class);
    ApplicationAvailability availability = context.getBean(ApplicationAvailability.class);
    var request = get("/twice");
    CompletableFuture<Integer> call = routes.traces().hold(3).toFuture();
    gate.awaitArrivals(2);

    // Not on the common pool, whose only thread HttpClient may need.
    CompletableFuture<Void> closing =
        CompletableFuture.runAsync(context::close, task -> new Thread(task).start());
    await()
        .until(() -> get("/actuator/health/liveness").handle((ok, error) -> error != null).join());
    assertThat(availability.getReadinessState()).isEqualTo(ReadinessState.REFUSING_TRAFFIC);

    gate.release(1);
    gate.release(2);
    assertThat(request.join().body()).as("a call made while HTTP drains").isEqualTo("2");

    await().until(() -> !routes.device().stats().connected());
    gate.release(3);
    assertThat(call.join()).as("a call that outlasts HTTP").isEqualTo(3);

    closing.join();
    StepVerifier.create(routes.traces().onLoop())
        .verifyErrorMatches(Contexts.failure(Reason.CLOSED));
  }

  /** Both ends share this loop. Posting to it bare keeps Reactor from resetting thread-locals. */
  private static String leftOnTheLoop() {
    Routes routes = context.getBean(Routes.class);
    ObservationRegistry observations = context.getBean(ObservationRegistry.class);
    CompletableFuture<String> left = new CompletableFuture<>();
    Hooks.disableAutomaticContextPropagation();
    routes
        .device()
        .scheduler()
        .schedule(
            () ->
                left.complete(
                    WebApplication.traceOf(routes.tracer())
                        + " "
                        + observations.getCurrentObservation()));
    Hooks.enableAutomaticContextPropagation();
    return left.join();
  }

  private static String trace(int n) {
    return "a%031x".formatted(n);
  }

  private static CompletableFuture<HttpResponse<String>> get(String path, String... header) {
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base + path));
    if (header.length > 0) {
      request.headers(header);
    }
    return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
  }
}
