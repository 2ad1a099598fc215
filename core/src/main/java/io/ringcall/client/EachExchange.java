package io.ringcall.client;

import io.ringcall.internal.caller.Exchange;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;

/** The adapter for one element of a {@code callEach}: a call with no {@code Mono} of its own. */
final class EachExchange<A, R> extends Exchange<A, R> implements Disposable {
  private final EachWindow<A, R> window;
  private final EachOutcome<R> outcome;

  EachExchange(CallEach<A, R> each, A element, EachWindow<A, R> window, EachOutcome<R> outcome) {
    super(each.route, each.function, element);
    this.window = window;
    this.outcome = outcome;
  }

  void start(long inheritedNanos) {
    submit(1, inheritedNanos);
  }

  /** Follows the window's cancellation. Any thread. */
  @Override
  public void dispose() {
    route
        .dispatcher()
        .loop
        .post(
            () -> {
              // A fire-and-forget call has ended as soon as it is sent, and must go on.
              if (!outcome.isDone()) {
                abandon();
              }
            });
  }

  @Override
  protected boolean hasEnded() {
    return outcome.isDone() || window.isCancelled();
  }

  @Override
  protected void onItem(R item) {}

  @Override
  protected void onEnd(@Nullable R result, @Nullable Throwable error) {
    window.onOutcome(outcome, result, error);
  }
}
