package io.ringcall.internal.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.Options;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.contract.Gate;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Mono;

/** A thread that blocks for a call turns the loop itself, and only for that call. */
class BlockedCallerTest extends Ends {
  private static final AtomicInteger NAMES = new AtomicInteger();
  private static final DeviceFunction<Integer, Integer> FAILS = intFunction("fails");

  @TempDir(factory = ShortTempDir.class)
  static Path dir;

  private final Gate gate = new Gate();
  private final AtomicReference<Thread> lastReader = new AtomicReference<>();
  private final DeviceFunction<Integer, Integer> watched =
      DeviceFunction.of("same", Codec.of(Integer.class), new WatchedInt());

  private volatile Runnable whileReading = () -> {};
  private Server server;
  private Device device;

  @Override
  protected String listenAddress() {
    return "shm://blocked-" + NAMES.incrementAndGet();
  }

  @Override
  protected void configureServer(Options.Builder options) {
    options.dir(dir);
  }

  @Override
  protected void configureCaller(Options.Builder options) {
    options.dir(dir);
  }

  @BeforeEach
  void start() {
    assumeTrue(Runtime.getRuntime().availableProcessors() > 1, "one core lends no loop");
    Service service =
        basics()
            .handle(HELD, gate::handle)
            .handle(FAILS, n -> Mono.error(new IllegalStateException("on purpose")))
            .build();
    server = serve(service, "loop=blocked-service");
    device = connect(server, "loop=blocked-caller");
  }

  @Test
  void aThreadThatBlocksAloneComesToReadItsOwnReplies() {
    callUntilTheLoopIsLent();

    assertThat(device.call(ECHO, bytes(100)).blockOptional()).contains(bytes(100));
    assertThat(device.call(ECHO, bytes(300_000)).block(PATIENCE)).isEqualTo(bytes(300_000));
  }

  @Test
  void failuresAndTimeOutsAreThoseOfAnyOtherCall() {
    callUntilTheLoopIsLent();
    assertThatThrownBy(() -> device.call(FAILS, 1).block())
        .satisfies(failure(Reason.HANDLER_FAILED, true));

    callUntilTheLoopIsLent();
    assertThatThrownBy(() -> device.withTimeout(Duration.ofMillis(5)).call(HELD, 1).block())
        .isInstanceOfSatisfying(
            DeviceCallException.class, e -> assertThat(e.reason()).isEqualTo(Reason.TIMEOUT));
  }

  @Test
  void anInterruptCancelsTheCall() throws InterruptedException {
    callUntilTheLoopIsLent();
    CompletableFuture<Integer> outcome = new CompletableFuture<>();
    Thread waiter =
        new Thread(() -> outcome.completeAsync(() -> device.call(HELD, 1).block(), Runnable::run));
    waiter.start();
    gate.awaitArrivals(1);

    waiter.interrupt();
    waiter.join();

    assertThatThrownBy(outcome::join).hasRootCauseInstanceOf(InterruptedException.class);
    until(() -> gate.cancels() == 1);
  }

  @Test
  void aGoodbyeIsHeardAfterTheLastBorrowerHasLeft() {
    callUntilTheLoopIsLent();

    // Sooner than the next heartbeat, which would wake the loop anyway.
    server.closeGracefully().block(PATIENCE.dividedBy(10));

    until(() -> !device.stats().connected());
  }

  @Test
  void aCodecThatBlocksOnItsOwnLoopFailsAndDoesNotHang() {
    Thread self = Thread.currentThread();
    whileReading = () -> device.call(SAME, 2).block();

    until(
        () -> {
          assertThatThrownBy(() -> device.call(watched, 1).block())
              .hasCauseInstanceOf(IllegalStateException.class);
          return lastReader.get() == self;
        });
  }

  @Test
  void threadsThatBlockNeverRunAnotherCallsSubscriber() throws Exception {
    Set<String> subscribersThreads = ConcurrentHashMap.newKeySet();
    Callable<Void> caller =
        () -> {
          for (int n = 0; n < 3_000; n++) {
            if (n % 50 == 0) {
              device
                  .call(SAME, n)
                  .subscribe(any -> subscribersThreads.add(Thread.currentThread().getName()));
            }
            assertThat(device.call(SAME, n).block()).isEqualTo(n);
          }
          return null;
        };
    ExecutorService pool = Executors.newFixedThreadPool(3);
    try {
      for (int threads = 1; threads <= 3; threads++) {
        for (Future<Void> calls : pool.invokeAll(Collections.nCopies(threads, caller))) {
          calls.get();
        }
      }
    } finally {
      pool.shutdown();
    }

    assertThat(subscribersThreads).containsExactly("ringcall-shm-blocked-caller");
  }

  private void callUntilTheLoopIsLent() {
    Thread self = Thread.currentThread();
    until(
        () -> {
          for (int n = 0; n < 100 && lastReader.getAndSet(null) != self; n++) {
            assertThat(device.call(watched, n).block()).isEqualTo(n);
          }
          device.call(watched, 0).block();
          return lastReader.get() == self;
        });
  }

  private final class WatchedInt implements Codec<Integer> {
    @Override
    public void encode(Integer value, PayloadWriter out) {
      out.writeInt(value);
    }

    @Override
    public Integer decode(PayloadReader in) {
      lastReader.set(Thread.currentThread());
      whileReading.run();
      return in.readInt();
    }
  }
}
