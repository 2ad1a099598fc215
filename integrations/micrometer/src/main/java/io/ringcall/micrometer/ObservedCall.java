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

  final Observation observation;

  private final Consumer<String> onOutcome;
  private final Function<Throwable, String> outcomeOfError;
  private final Supplier<String> outcomeOfCancel;

  // A cancellation may race with the result, on another thread.
  private final AtomicBoolean running = new AtomicBoolean();

  ObservedCall(
      Observation observation,
      Consumer<String> onOutcome,
      Function<Throwable, String> outcomeOfError,
      Supplier<String> outcomeOfCancel) {
    this.observation = observation;
    this.onOutcome = onOutcome;
    this.outcomeOfError = outcomeOfError;
    this.outcomeOfCancel = outcomeOfCancel;
  }

  static String outcomeOf(Reason reason) {
    return reason.name().toLowerCase(Locale.ROOT);
  }

  void start() {
    observation.start();
    running.set(true);
  }

  /** Starts the observation, and stops it when {@code call} ends. */
  <R> Flux<R> around(Flux<R> call) {
    start();
    return call.doOnComplete(this::onComplete)
        .doOnError(this::onError)
        .doOnCancel(this::onCancel)
        .contextWrite(context -> context.put(ObservationThreadLocalAccessor.KEY, observation));
  }

  void onComplete() {
    stop(SUCCESS, null);
  }

  void onError(Throwable error) {
    stop(outcomeOfError.apply(error), error);
  }

  void onCancel() {
    stop(outcomeOfCancel.get(), null);
  }

  private void stop(String outcome, @Nullable Throwable error) {
    if (running.compareAndSet(true, false)) {
      onOutcome.accept(outcome);
      if (error != null) {
        observation.error(error);
      }
      observation.stop();
    }
  }
}
