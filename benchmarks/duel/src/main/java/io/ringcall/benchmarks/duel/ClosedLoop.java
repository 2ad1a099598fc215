package io.ringcall.benchmarks.duel;

import io.ringcall.client.Device;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;

/** One turn's calls, each made from the reply before it. The device's loop owns the counts. */
final class ClosedLoop<T> implements Consumer<T> {
  private static final Consumer<Throwable> ON_ERROR = Duel::fail;

  private final Supplier<Mono<T>> call;
  private final Predicate<T> isRight;
  private final long calls;
  private final CountDownLatch done = new CountDownLatch(1);
  private long sent;
  private long answered;
  private long right;

  private ClosedLoop(Supplier<Mono<T>> call, Predicate<T> isRight, long calls) {
    this.call = call;
    this.isRight = isRight;
    this.calls = calls;
  }

  static <T> Workload on(
      Device device, int inFlight, Supplier<Mono<T>> call, Predicate<T> isRight) {
    return calls -> {
      ClosedLoop<T> loop = new ClosedLoop<>(call, isRight, calls);
      device.scheduler().schedule(() -> loop.start(inFlight));
      loop.done.await();
      return loop.right;
    };
  }

  @Override
  public void accept(T reply) {
    if (isRight.test(reply)) {
      right++;
    }
    if (++answered == calls) {
      done.countDown();
    } else {
      send();
    }
  }

  private void start(int inFlight) {
    for (int i = 0; i < inFlight; i++) {
      send();
    }
  }

  private void send() {
    if (sent < calls) {
      sent++;
      call.get().subscribe(this, ON_ERROR);
    }
  }
}
