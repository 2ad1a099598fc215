package io.ringcall.benchmarks.jmh;

import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;

/** What a caller pays for a {@code Mono} and an exact deadline, with no Ringcall in it. */
public class Floor extends Timed implements Consumer<Boolean> {
  private @Nullable CoreSubscriber<? super Boolean> waiting;
  private long results;

  @Benchmark
  public long clock() {
    return System.nanoTime();
  }

  @Benchmark
  public long mono() {
    new Later().subscribe(this, Throwable::printStackTrace);
    CoreSubscriber<? super Boolean> subscriber = Objects.requireNonNull(waiting);
    subscriber.onNext(true);
    subscriber.onComplete();
    return results;
  }

  @Override
  public void accept(Boolean result) {
    results++;
  }

  /** Does nothing but keep its subscriber, and is not even safe to cancel. */
  private final class Later extends Mono<Boolean> implements Subscription {
    @Override
    public void subscribe(CoreSubscriber<? super Boolean> actual) {
      waiting = actual;
      actual.onSubscribe(this);
    }

    @Override
    public void request(long n) {}

    @Override
    public void cancel() {}
  }
}
