package io.ringcall.testkit;

import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;

/**
 * The streamed argument of a {@link ScriptedCall}. The caller's source is asked for no item until
 * the test asks. Thread-safe.
 */
public final class ScriptedItems {
  private final Queue<Object> received = new ConcurrentLinkedQueue<>();
  private final ItemSubscriber receiver;
  private volatile boolean complete;
  private volatile @Nullable Throwable failure;

  ScriptedItems(Flux<Object> items, Consumer<Throwable> onFailure) {
    receiver = items.subscribeWith(new ItemSubscriber(onFailure));
  }

  /**
   * Asks the caller's source for this many more items, or with {@link Long#MAX_VALUE} for all.
   *
   * @throws IllegalArgumentException unless {@code count} is positive
   */
  public ScriptedItems request(long count) {
    if (count <= 0) {
      throw new IllegalArgumentException("a request is for 1 item or more: count=" + count);
    }
    receiver.request(count);
    return this;
  }

  /** Cancels the caller's source, and leaves the call open. */
  public void cancel() {
    receiver.cancel();
  }

  /** The items that have arrived so far, in order. */
  public List<Object> received() {
    return List.copyOf(received);
  }

  /** Whether the caller's source has completed, and all of its items have arrived. */
  public boolean isComplete() {
    return complete;
  }

  /** The error that a handler would get, if the source failed or the call ended before it did. */
  public Optional<Throwable> failure() {
    return Optional.ofNullable(failure);
  }

  @Override
  public String toString() {
    return received + (complete ? ", complete" : failure == null ? "" : ", then " + failure);
  }

  private final class ItemSubscriber extends BaseSubscriber<Object> {
    private final Consumer<Throwable> onFailure;

    ItemSubscriber(Consumer<Throwable> onFailure) {
      this.onFailure = onFailure;
    }

    // The inherited method would ask for everything.
    @Override
    protected void hookOnSubscribe(Subscription subscription) {}

    @Override
    protected void hookOnNext(Object item) {
      received.add(item);
    }

    @Override
    protected void hookOnComplete() {
      complete = true;
    }

    @Override
    protected void hookOnError(Throwable error) {
      failure = error;
      onFailure.accept(error);
    }
  }
}
