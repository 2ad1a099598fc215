package io.ringcall.micrometer;

import io.micrometer.common.KeyValues;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationConvention;
import io.micrometer.observation.ObservationRegistry;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.internal.CallFailures;
import io.ringcall.internal.CallWatcher;
import io.ringcall.internal.HandlerScope;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.micrometer.CallTimers.FunctionMeters;
import io.ringcall.server.IncomingCall;
import io.ringcall.server.ServerInterceptor;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.util.context.Context;

/** Observes a server's calls, and lets a tracer read their metadata. */
final class ServerObserver extends CallWatcher<IncomingCall> implements ServerInterceptor {
  private static final ServerCallConvention USUAL = new ServerCallConvention();

  private final ObservationRegistry registry;
  private final @Nullable ObservationConvention<ServerCallContext> convention;
  private final CallTimers timers;

  ServerObserver(
      ObservationRegistry registry, @Nullable ObservationConvention<ServerCallContext> convention) {
    this.registry = registry;
    this.convention = convention;
    this.timers = new CallTimers(registry, USUAL.getName(), KeyValues.empty());
  }

  @Override
  public <R> Flux<R> intercept(IncomingCall call, Flux<R> next) {
    return Flux.defer(
        () -> {
          ObservedCall observed = observe(call);
          return observed.around(
              next.contextWrite(context -> loggedIn(() -> observed.observation, context)));
        });
  }

  @Override
  protected <R> @Nullable CoreSubscriber<R> watch(
      IncomingCall call, CoreSubscriber<? super R> subscriber) {
    FunctionMeters meters = convention == null ? timers.find(call.function(), call.kind()) : null;
    if (meters == null) {
      return null;
    }
    return new TimedCall<R>(meters, subscriber) {
      @Override
      ObservedCall observe() {
        return ServerObserver.this.observe(call);
      }

      @Override
      Context outerContext() {
        return loggedIn(this::observation, actual.currentContext());
      }
    };
  }

  private ObservedCall observe(IncomingCall call) {
    ServerCallContext observed = new ServerCallContext(call);
    return new ObservedCall(
        Observation.createNotStarted(convention, USUAL, () -> observed, registry),
        observed::end,
        error -> ObservedCall.outcomeOf(reasonOf(error, call)),
        () -> isLate(call) ? ObservedCall.outcomeOf(Reason.TIMEOUT) : ObservedCall.CANCELLED);
  }

  private static Context loggedIn(Supplier<Observation> observation, Context context) {
    HandlerScope traced = () -> observation.get().openScope()::close;
    return context.put(HandlerScope.FOR_LOGGING, traced);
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
