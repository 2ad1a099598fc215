package io.ringcall.spring;

import io.ringcall.DeviceCallException;
import org.springframework.http.ProblemDetail;

/** A bean that changes what a WebFlux client is told when a call fails. Several run in order. */
@FunctionalInterface
public interface ProblemCustomizer {
  /**
   * Runs on an event loop, and must not block.
   *
   * @param failure its message names internal addresses, and may hold the service's own text
   * @param problem the answer so far; its status becomes the response's
   */
  void customize(DeviceCallException failure, ProblemDetail problem);
}
