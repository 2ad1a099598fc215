package io.ringcall.spring;

import io.micrometer.tracing.Span;
import io.micrometer.tracing.Tracer;
import io.ringcall.Blocking;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.client.Device;
import io.ringcall.contract.Gate;
import java.time.Duration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/** A WebFlux application that calls its own service. */
@EnableAutoConfiguration
@Import({WebApplication.Routes.class, WebApplication.Handlers.class})
class WebApplication {
  static final String SECRET = "tcp://inner.test:7000 said hush";

  /** Each answer is the trace that the handler saw. */
  public interface Traces {
    Mono<String> onLoop();

    @Blocking
    Mono<String> onPool();

    Mono<String> refuse();

    Mono<String> stall();

    Mono<Integer> hold(int value);
  }

  @RingcallService
  record Handlers(Tracer tracer, Gate gate) implements Traces {
    @Override
    public Mono<String> onLoop() {
      return Mono.just(traceOf(tracer));
    }

    @Override
    public Mono<String> onPool() {
      return onLoop();
    }

    @Override
    public Mono<String> refuse() {
      return Mono.error(DeviceCallException.withStatus(1, traceOf(tracer)));
    }

    @Override
    public Mono<String> stall() {
      return Mono.never();
    }

    @Override
    public Mono<Integer> hold(int value) {
      return gate.handle(value);
    }
  }

  @RestController
  record Routes(
      Tracer tracer, @RingcallClient("self") Traces traces, @RingcallClient("self") Device device) {
    @GetMapping("/trace/{how}")
    Mono<String> trace(@PathVariable String how) {
      Mono<String> call =
          switch (how) {
            case "onLoop" -> traces.onLoop();
            case "onPool" -> traces.onPool();
            case "refuse" -> traces.refuse();
            default -> device.withTimeout(Duration.ofMillis(50)).proxy(Traces.class).stall();
          };
      return call.map(theirs -> traceOf(tracer) + " " + theirs)
          .onErrorResume(error -> Mono.just(traceOf(tracer) + " " + error.getMessage()));
    }

    @GetMapping("/fail/{reason}/{mayHaveRun}")
    Mono<String> fail(@PathVariable Reason reason, @PathVariable boolean mayHaveRun) {
      return Mono.error(DeviceCallException.of(reason, mayHaveRun, SECRET));
    }

    @GetMapping("/retried")
    Mono<String> retried() {
      return fail(Reason.OVERLOADED, false).retryWhen(Retry.max(1));
    }

    @GetMapping(path = "/events", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> events() {
      return fail(Reason.OVERLOADED, false).flux();
    }

    @GetMapping("/mapped")
    Mono<String> mapped() {
      return fail(Reason.OVERLOADED, false)
          .onErrorMap(error -> new ResponseStatusException(HttpStatus.CONFLICT, null, error));
    }

    /** Its second call starts only once the first has been let go. */
    @GetMapping("/twice")
    Mono<Integer> twice() {
      return traces.hold(1).then(traces.hold(2));
    }
  }

  @Bean
  Gate gate() {
    return new Gate();
  }

  @Bean
  RouterFunction<ServerResponse> functional(@RingcallClient("dead") Traces dead) {
    return RouterFunctions.route()
        .GET("/dead", request -> dead.onLoop().flatMap(ServerResponse.ok()::bodyValue))
        .build();
  }

  @Bean
  ProblemCustomizer forbidWhenDenied() {
    return (failure, problem) -> {
      if (failure.reason() == Reason.DENIED) {
        problem.setStatus(HttpStatus.FORBIDDEN);
      }
    };
  }

  static String traceOf(Tracer tracer) {
    Span span = tracer.currentSpan();
    return span == null ? "none" : span.context().traceId();
  }
}
