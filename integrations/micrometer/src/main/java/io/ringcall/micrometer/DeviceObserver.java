package io.ringcall.micrometer;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationConvention;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.contextpropagation.ObservationThreadLocalAccessor;
import io.ringcall.DeviceCallException;
import io.ringcall.client.DeviceInterceptor;
import io.ringcall.client.OutgoingCall;
import io.ringcall.internal.HandlerContext;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.util.context.ContextView;

/** Observes the calls to one device, and lets a tracer write into their metadata. */
record DeviceObserver(
    ObservationRegistry registry,
    String device,
    @Nullable ObservationConvention<DeviceCallContext> convention)
    implements DeviceInterceptor {
  private static final DeviceCallConvention USUAL = new DeviceCallConvention();

  @Override
  public <R> Flux<R> intercept(OutgoingCall call, Flux<R> next) {
    return Flux.deferContextual(
        context -> {
          DeviceCallContext observed = new DeviceCallContext(call, device);
          Observation observation =
              Observation.createNotStarted(convention, USUAL, () -> observed, registry);
          Observation parent = parentIn(context);
          if (parent != null) {
            observation.parentObservation(parent);
          }
          return ObservedCall.start(observation, observed::end)
              .watch(next, DeviceObserver::outcomeOf, () -> ObservedCall.CANCELLED);
        });
  }

  // A blocking handler's block() starts from an empty context, unless propagation is automatic.
  private @Nullable Observation parentIn(ContextView context) {
    boolean known =
        context.hasKey(ObservationThreadLocalAccessor.KEY)
            || registry.getCurrentObservation() != null;
    return (known ? context : HandlerContext.ofThread())
        .getOrDefault(ObservationThreadLocalAccessor.KEY, null);
  }

  private static String outcomeOf(Throwable error) {
    return error instanceof DeviceCallException failure
        ? ObservedCall.outcomeOf(failure.reason())
        : "error";
  }
}
