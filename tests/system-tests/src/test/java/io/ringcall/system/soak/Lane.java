package io.ringcall.system.soak;

import static io.ringcall.contract.Ends.ECHO;
import static io.ringcall.contract.Ends.SAME;
import static io.ringcall.contract.Ends.assertAllHome;
import static io.ringcall.contract.Ends.await;
import static io.ringcall.contract.Ends.expect;
import static io.ringcall.system.faults.Exercises.BLOCKING;
import static io.ringcall.system.faults.Exercises.CHUNKS;
import static io.ringcall.system.faults.Exercises.CHUNKS_LATER;
import static io.ringcall.system.faults.Exercises.COUNT;
import static io.ringcall.system.faults.Exercises.DELAY;
import static io.ringcall.system.faults.Exercises.REFUSE;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.SharedBuffer;
import io.ringcall.client.Device;
import io.ringcall.system.faults.Carrier;
import io.ringcall.system.faults.Exercises;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One device's share of the load. It checks every answer, and that each call ends once. */
final class Lane {
  private static final Duration HANG = Duration.ofSeconds(60);
  private static final int MAX_UNFINISHED = 96;
  private static final int MAX_MESSAGE = 4 << 20;
  private static final int PLAIN_PAYLOAD = 360;

  final Carrier carrier;
  final AtomicLong answers = new AtomicLong();
  final AtomicLong cancels = new AtomicLong();
  final AtomicLong failures = new AtomicLong();

  private final Device device;
  private final boolean mayLoseCalls;
  private final Consumer<String> problems;
  private final Set<Check<?>> unfinished = ConcurrentHashMap.newKeySet();

  /** Where the service is not {@code harassed}, only a datagram may be lost. */
  Lane(Carrier carrier, Device device, boolean harassed, Consumer<String> problems) {
    this.carrier = carrier;
    this.device = device;
    this.mayLoseCalls = harassed || carrier == Carrier.UDP;
    this.problems = problems;
  }

  /** Starts one call of a random kind, unless many are unfinished. */
  void startOne() {
    if (unfinished.size() >= MAX_UNFINISHED) {
      return;
    }
    ThreadLocalRandom random = ThreadLocalRandom.current();
    int n = random.nextInt(1, 1 << 30);
    switch (random.nextInt(carrier.isNative() ? 17 : 13)) {
      case 0 -> start("delay", device.call(DELAY, n), 1, (i, got) -> got == n);
      case 1 -> start("blocking", device.call(BLOCKING, n), 1, (i, got) -> got == n);
      case 2 -> start("refuse", statusOf(device.call(REFUSE, n)), 1, (i, got) -> got == n);
      case 3 -> start("callEach", device.callEach(SAME, Flux.range(n, 20)), 20, counting(n));
      case 4 -> start("hasty", hasty(n), Check.ANY_NUMBER, (i, got) -> got == n);
      case 5 -> start("cancelled", abandoned(device.call(DELAY, n)), Check.ANY_NUMBER, counting(n));
      case 6, 7 -> echo(random, false);
      case 8 -> echo(random, true);
      case 13 -> start("count", device.stream(COUNT, n).take(100), 100, counting(n));
      case 14 -> start("stream", abandoned(slowCount(n)), Check.ANY_NUMBER, counting(n));
      case 15 -> chunks(random);
      case 16 -> lend(random);
      default -> start("same", device.call(SAME, n), 1, (i, got) -> got == n);
    }
  }

  void reportHangs() {
    unfinished.stream()
        .filter(check -> System.nanoTime() - check.startNanos > HANG.toNanos())
        .forEach(check -> check.report("has not ended after " + HANG.toSeconds() + " s"));
  }

  /** Waits until every call has ended, a fresh one works, and every slot is free. */
  void settle() {
    await().alias(this + ": every call ends").until(unfinished::isEmpty);
    expect(device.call(SAME, 1).retry(mayLoseCalls ? 100 : 0), 1);
    await().alias(this + ": every slot is free").untilAsserted(() -> assertAllHome(device.stats()));
  }

  long reconnections() {
    return device.stats().reconnections();
  }

  @Override
  public String toString() {
    return carrier + " at " + device;
  }

  private void echo(ThreadLocalRandom random, boolean cancel) {
    byte[] sent = Exercises.pattern(randomLength(random));
    for (int i = 0; i < Math.min(sent.length, Long.BYTES); i++) {
      sent[i] = (byte) random.nextInt();
    }
    Mono<byte[]> call = device.call(ECHO, sent);
    start(
        "echo of " + sent.length + " bytes",
        cancel ? abandoned(call) : call,
        cancel ? Check.ANY_NUMBER : 1,
        (i, got) -> Arrays.equals(got, sent));
  }

  private void chunks(ThreadLocalRandom random) {
    int length = Math.min(randomLength(random), 1 << 18);
    byte[] wanted = Exercises.pattern(length);
    Flux<byte[]> items = device.stream(random.nextBoolean() ? CHUNKS : CHUNKS_LATER, length);
    start("chunks of " + length, items.take(3), 3, (i, got) -> Arrays.equals(got, wanted));
  }

  /** The buffer is closed as its call ends, which for half of the calls is while it is on loan. */
  private void lend(ThreadLocalRandom random) {
    byte[] sent = Exercises.pattern(Math.min(randomLength(random), 1 << 18));
    SharedBuffer buffer = device.allocate(sent.length);
    buffer.bytes().put(sent);
    Mono<ByteBuffer> call =
        device
            .proxy(Exercises.Inverter.class)
            .invert(buffer)
            .thenReturn(buffer.bytes())
            .doFinally(signal -> buffer.close());
    boolean cancel = random.nextBoolean();
    start(
        "loan of " + sent.length + " bytes",
        cancel ? abandoned(call) : call,
        cancel ? Check.ANY_NUMBER : 1,
        (i, got) -> IntStream.range(0, sent.length).allMatch(at -> got.get(at) == ~sent[at]));
  }

  private int randomLength(ThreadLocalRandom random) {
    int rarity = carrier.isNative() ? random.nextInt(1000) : Integer.MAX_VALUE;
    int longest =
        rarity < 2 ? MAX_MESSAGE : rarity < 50 ? 200_000 : rarity < 500 ? 8_000 : PLAIN_PAYLOAD;
    return random.nextInt(longest + 1);
  }

  private Flux<Integer> slowCount(int from) {
    return device.stream(COUNT, from).concatMap(Mono::just, 4);
  }

  private Mono<Integer> hasty(int n) {
    return device
        .withTimeout(randomMoment())
        .call(DELAY, n)
        .doOnError(Lane::isTimeout, timeout -> cancels.incrementAndGet())
        .onErrorComplete(Lane::isTimeout);
  }

  private <T> Flux<T> abandoned(Publisher<T> call) {
    return Flux.from(call).doOnCancel(cancels::incrementAndGet).take(randomMoment());
  }

  private static Duration randomMoment() {
    return Duration.ofNanos(ThreadLocalRandom.current().nextLong(10_000, 8_000_000));
  }

  private static Mono<Integer> statusOf(Mono<Integer> call) {
    return call.thenReturn(0)
        .onErrorResume(
            DeviceCallException.class,
            e -> e.reason() == Reason.HANDLER_FAILED ? Mono.just(e.status()) : Mono.error(e));
  }

  private static boolean isTimeout(Throwable error) {
    return error instanceof DeviceCallException e && e.reason() == Reason.TIMEOUT;
  }

  /** A call that would have timed out in the queue of a starved service is refused early. */
  private static boolean isShed(Throwable error) {
    return error instanceof DeviceCallException e
        && e.reason() == Reason.OVERLOADED
        && e.toString().contains("shed without running")
        && !e.mayHaveRun();
  }

  private static Oracle<Integer> counting(int from) {
    return (index, got) -> got == from + index;
  }

  private <T> void start(String what, Publisher<T> call, int results, Oracle<T> oracle) {
    Check<T> check = new Check<>(what, results, oracle);
    unfinished.add(check);
    call.subscribe(check);
  }

  private interface Oracle<T> {
    boolean isRight(int index, T result);
  }

  /** A bare subscriber, since Reactor's own would hide a second end. */
  private final class Check<T> implements CoreSubscriber<T> {
    static final int ANY_NUMBER = -1;

    final long startNanos = System.nanoTime();
    private final String what;
    private final int wanted;
    private final Oracle<T> oracle;
    private int received;

    Check(String what, int wanted, Oracle<T> oracle) {
      this.what = what;
      this.wanted = wanted;
      this.oracle = oracle;
    }

    @Override
    public void onSubscribe(Subscription subscription) {
      subscription.request(Long.MAX_VALUE);
    }

    @Override
    public void onNext(T result) {
      answers.incrementAndGet();
      if (!oracle.isRight(received++, result)) {
        report("got a wrong answer as its result number " + received);
      }
    }

    @Override
    public void onError(Throwable error) {
      failures.incrementAndGet();
      boolean lost =
          isTimeout(error)
              || isShed(error)
              || (error instanceof DeviceCallException e && e.reason() == Reason.UNAVAILABLE);
      if (!lost || !mayLoseCalls) {
        report("failed: " + error);
      }
      end();
    }

    @Override
    public void onComplete() {
      if (wanted != ANY_NUMBER && received != wanted) {
        report("ended after " + received + " results of " + wanted);
      }
      end();
    }

    private void end() {
      if (!unfinished.remove(this)) {
        report("ended twice");
      }
    }

    void report(String problem) {
      problems.accept(Lane.this + ": " + what + " " + problem);
    }
  }
}
