package io.ringcall.micrometer;

import io.micrometer.observation.Observation;
import io.micrometer.observation.contextpropagation.ObservationThreadLocalAccessor;
import io.ringcall.DeviceCallException.Reason;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * The observation of one call, at either end. It travels in the Reactor context and opens no scope,
 * so that it cannot stay behind on a loop.
 */
final class ObservedCall {
  static final String SUCCESS = "success";
  static final String CANCELLED = "cancelled";

  private final Observation observation;
  private final Consumer<String> onOutcome;

  // A cancellation may race with the result, on another thread.
  private final AtomicBoolean stopped = new AtomicBoolean();

  private ObservedCall(Observation observation, Consumer<String> onOutcome) {
    this.observation = observation;
    this.onOutcome = onOutcome;
  }

  static ObservedCall start(Observation observation, Consumer<String> onOutcome) {
    return new ObservedCall(observation.start(), onOutcome);
  }

  static String outcomeOf(Reason reason) {
    return reason.name().toLowerCase(Locale.ROOT);
  }

  <R> Flux<R> watch(
      Flux<R> call, Function<Throwable, String> outcomeOfError, Supplier<String> outcomeOfCancel) {
    return call.doOnComplete(() -> stop(SUCCESS, null))
        .doOnError(error -> stop(outcomeOfError.apply(error), error))
        .doOnCancel(() -> stop(outcomeOfCancel.get(), null))
        .contextWrite(context -> context.put(ObservationThreadLocalAccessor.KEY, observation));
  }

  private void stop(String outcome, @Nullable Throwable error) {
    if (stopped.compareAndSet(false, true)) {
      onOutcome.accept(outcome);
      if (error != null) {
        observation.error(error);
      }
      observation.stop();
    }
  }
}
