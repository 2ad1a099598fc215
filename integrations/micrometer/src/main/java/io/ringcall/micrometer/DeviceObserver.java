package io.ringcall.micrometer;

import io.micrometer.common.KeyValues;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationConvention;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.contextpropagation.ObservationThreadLocalAccessor;
import io.ringcall.DeviceCallException;
import io.ringcall.client.DeviceInterceptor;
import io.ringcall.client.OutgoingCall;
import io.ringcall.internal.CallWatcher;
import io.ringcall.internal.HandlerContext;
import io.ringcall.micrometer.CallTimers.FunctionMeters;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.util.context.ContextView;

/** Observes the calls to one device, and lets a tracer write into their metadata. */
final class DeviceObserver extends CallWatcher<OutgoingCall> implements DeviceInterceptor {
  private static final DeviceCallConvention USUAL = new DeviceCallConvention();

  private final ObservationRegistry registry;
  private final String device;
  private final @Nullable ObservationConvention<DeviceCallContext> convention;
  private final CallTimers timers;

  DeviceObserver(
      ObservationRegistry registry,
      String device,
      @Nullable ObservationConvention<DeviceCallContext> convention) {
    this.registry = registry;
    this.device = device;
    this.convention = convention;
    this.timers = new CallTimers(registry, USUAL.getName(), KeyValues.of("device", device));
  }

  @Override
  public <R> Flux<R> intercept(OutgoingCall call, Flux<R> next) {
    return Flux.deferContextual(context -> observe(call, context).around(next));
  }

  @Override
  protected <R> @Nullable CoreSubscriber<R> watch(
      OutgoingCall call, CoreSubscriber<? super R> subscriber) {
    FunctionMeters meters = convention == null ? timers.find(call.function(), call.kind()) : null;
    if (meters == null) {
      return null;
    }
    return new TimedCall<R>(meters, subscriber) {
      @Override
      ObservedCall observe() {
        return DeviceObserver.this.observe(call, actual.currentContext());
      }
    };
  }

  private ObservedCall observe(OutgoingCall call, ContextView context) {
    DeviceCallContext observed = new DeviceCallContext(call, device);
    Observation observation =
        Observation.createNotStarted(convention, USUAL, () -> observed, registry);
    Observation parent = parentIn(context);
    if (parent != null) {
      observation.parentObservation(parent);
    }
    return new ObservedCall(
        observation, observed::end, DeviceObserver::outcomeOf, () -> ObservedCall.CANCELLED);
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
