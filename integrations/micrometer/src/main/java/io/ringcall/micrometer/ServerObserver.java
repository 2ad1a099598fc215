package io.ringcall.micrometer;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationConvention;
import io.micrometer.observation.ObservationRegistry;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.internal.CallFailures;
import io.ringcall.internal.HandlerScope;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.server.IncomingCall;
import io.ringcall.server.ServerInterceptor;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Observes a server's calls, and lets a tracer read their metadata. */
record ServerObserver(
    ObservationRegistry registry, @Nullable ObservationConvention<ServerCallContext> convention)
    implements ServerInterceptor {
  private static final ServerCallConvention USUAL = new ServerCallConvention();

  @Override
  public <R> Flux<R> intercept(IncomingCall call, Flux<R> next) {
    return Flux.defer(
        () -> {
          ServerCallContext observed = new ServerCallContext(call);
          Observation observation =
              Observation.createNotStarted(convention, USUAL, () -> observed, registry);
          HandlerScope traced = () -> observation.openScope()::close;
          return ObservedCall.start(observation, observed::end)
              .watch(
                  next.contextWrite(context -> context.put(HandlerScope.FOR_LOGGING, traced)),
                  error -> ObservedCall.outcomeOf(reasonOf(error, call)),
                  () ->
                      isLate(call)
                          ? ObservedCall.outcomeOf(Reason.TIMEOUT)
                          : ObservedCall.CANCELLED);
        });
  }

  /** The reason that the caller will see. */
  private static Reason reasonOf(Throwable error, IncomingCall call) {
    Refusal refusal = CallFailures.refusalIn(error);
    if (refusal != null) {
      return CallFailures.reasonOf(refusal.status);
    }
    if (error instanceof DeviceCallException failure
        && failure.reason() == Reason.TIMEOUT
        && isLate(call)) {
      return failure.reason();
    }
    return Reason.HANDLER_FAILED;
  }

  private static boolean isLate(IncomingCall call) {
    return call.timeLeft().filter(Duration::isZero).isPresent();
  }
}
