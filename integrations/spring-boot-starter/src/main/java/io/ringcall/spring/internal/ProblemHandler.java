package io.ringcall.spring.internal;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.internal.Log;
import io.ringcall.spring.ProblemCustomizer;
import java.net.URI;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.http.codec.HttpMessageWriter;
import org.springframework.web.ErrorResponse;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.reactive.result.view.ViewResolver;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import reactor.core.publisher.Mono;

/** Answers a failed call with problem details, if no {@code @ExceptionHandler} has taken it. */
final class ProblemHandler implements WebExceptionHandler, Ordered, ServerResponse.Context {
  private static final int BEFORE_BOOTS_ERROR_PAGE = -2;
  private static final int MAX_CAUSES = 16;

  private final List<HttpMessageWriter<?>> writers;
  private final List<ProblemCustomizer> customizers;
  private final Set<Reason> warnedOf = ConcurrentHashMap.newKeySet();

  ProblemHandler(List<HttpMessageWriter<?>> writers, List<ProblemCustomizer> customizers) {
    this.writers = writers;
    this.customizers = customizers;
  }

  @Override
  public Mono<Void> handle(ServerWebExchange exchange, Throwable error) {
    DeviceCallException failure = failureIn(error);
    if (failure == null || exchange.getResponse().isCommitted()) {
      return Mono.error(error);
    }
    ProblemDetail problem = problemOf(failure);
    problem.setInstance(URI.create(exchange.getRequest().getPath().value()));
    customizers.forEach(customizer -> customizer.customize(failure, problem));
    log(exchange, problem.getStatus(), failure);
    // An event stream that fails before its first event has already chosen its own type.
    exchange.getResponse().getHeaders().clearContentHeaders();
    return ServerResponse.status(problem.getStatus())
        .contentType(MediaType.APPLICATION_PROBLEM_JSON)
        .bodyValue(problem)
        .flatMap(response -> response.writeTo(exchange, this));
  }

  @Override
  public int getOrder() {
    return BEFORE_BOOTS_ERROR_PAGE;
  }

  @Override
  public List<HttpMessageWriter<?>> messageWriters() {
    return writers;
  }

  @Override
  public List<ViewResolver> viewResolvers() {
    return List.of();
  }

  /** Under overload, a warning for each request would hold up the event loops. */
  private void log(ServerWebExchange exchange, int status, DeviceCallException failure) {
    String line = exchange.getLogPrefix() + "answered " + status + " for " + failure.getMessage();
    if (status >= HttpStatus.INTERNAL_SERVER_ERROR.value() && warnedOf.add(failure.reason())) {
      Log.warn(line + "; further " + failure.reason() + " failures are logged at debug level");
    } else {
      Log.debug(line);
    }
  }

  /** Looks through wrappers such as exhausted retries, but not a status that the user chose. */
  private static @Nullable DeviceCallException failureIn(Throwable error) {
    return Stream.iterate(error, Objects::nonNull, Throwable::getCause)
        .limit(MAX_CAUSES)
        .takeWhile(cause -> !(cause instanceof ErrorResponse))
        .filter(DeviceCallException.class::isInstance)
        .map(DeviceCallException.class::cast)
        .findFirst()
        .orElse(null);
  }

  /** The failure's own message stays out: it has addresses and the service's text. */
  private static ProblemDetail problemOf(DeviceCallException failure) {
    HttpStatus status =
        switch (failure.reason()) {
          case OVERLOADED, UNAVAILABLE -> HttpStatus.SERVICE_UNAVAILABLE;
          case TIMEOUT ->
              failure.mayHaveRun() ? HttpStatus.GATEWAY_TIMEOUT : HttpStatus.SERVICE_UNAVAILABLE;
          default -> HttpStatus.BAD_GATEWAY;
        };
    String detail = failure.mayHaveRun() ? "may have run." : "did not run.";
    ProblemDetail problem =
        ProblemDetail.forStatusAndDetail(status, "A call to another service failed, and " + detail);
    problem.setProperty("reason", failure.reason().name());
    problem.setProperty("mayHaveRun", failure.mayHaveRun());
    return problem;
  }
}
