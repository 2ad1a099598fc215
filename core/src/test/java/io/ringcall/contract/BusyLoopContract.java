package io.ringcall.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.server.Server;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

/**
 * Slow code on a loop lets other calls through. In each test the code is slow only until the other
 * call has been answered, so a loop that is fair finishes at once.
 */
abstract class BusyLoopContract extends StreamedArgumentsContract {
  private static final DeviceFunction<Integer, Integer> SLOW = intFunction("slow");
  private static final DeviceFunction<Integer, Integer> COUNT =
      DeviceFunction.of("count", Codec.of(Integer.class), Codec.of(Integer.class));
  private static final int MANY = 200;

  private final CountDownLatch begun = new CountDownLatch(1);
  private final AtomicInteger slowRuns = new AtomicInteger();
  private volatile boolean quickAnswered;

  @Test
  void aBurstOfSlowHandlersRunsInOrderAndLetsAnotherCallerThrough() {
    List<Integer> order = new CopyOnWriteArrayList<>();
    Server server =
        serve(
            basics().handleNow(SLOW, value -> slowly(order.add(value) ? value : -1)).build(),
            "loop=busy");
    Device flood = connect(server, "");
    Device other = connect(server, "");

    assertQuickCallPasses(other, burst(flood, SLOW));
    assertThat(order).isEqualTo(numbers());
  }

  @Test
  void slowSubscribersLetAnotherDeviceOnTheirLoopThrough() {
    Server server = serve(basics().build(), "loop=busy");
    Device flood = connect(server, "");
    Device other = connect(server, "");

    assertQuickCallPasses(other, burst(flood, SAME).map(this::slowly));
  }

  @Test
  void aSlowSubscriberOfAStreamLetsACallOnItsConnectionThrough() {
    Device device =
        connect(
            serve(basics().handleStream(COUNT, n -> Flux.range(0, n)).build(), "loop=busy"), "");

    assertQuickCallPasses(device, device.stream(COUNT, MANY).map(this::slowly));
  }

  @Test
  void aSlowSourceOfAStreamLetsACallOnItsConnectionThrough() {
    Server server =
        serve(
            basics().handleStream(COUNT, n -> Flux.range(0, n).map(this::slowly)).build(),
            "loop=busy");
    Device device = connect(server, "");

    assertQuickCallPasses(device, device.stream(COUNT, MANY));
  }

  private void assertQuickCallPasses(Device device, Flux<Integer> load) {
    CompletableFuture<List<Integer>> results = load.collectList().toFuture();
    hold(begun);

    expect(device.call(SAME, 1).doOnNext(one -> quickAnswered = true), 1);

    assertThat(results).succeedsWithin(PATIENCE).isEqualTo(numbers());
    assertThat(slowRuns).hasValueLessThan(MANY / 4);
  }

  private static Flux<Integer> burst(Device device, DeviceFunction<Integer, Integer> function) {
    return Flux.range(0, MANY)
        .flatMapSequential(i -> device.call(function, i), MANY)
        .subscribeOn(device.scheduler());
  }

  private int slowly(int value) {
    if (!quickAnswered) {
      begun.countDown();
      slowRuns.incrementAndGet();
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(40));
    }
    return value;
  }

  private static List<Integer> numbers() {
    return IntStream.range(0, MANY).boxed().toList();
  }
}
