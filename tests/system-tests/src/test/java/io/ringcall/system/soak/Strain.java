package io.ringcall.system.soak;

import static io.ringcall.contract.Ends.PATIENCE;
import static io.ringcall.contract.Ends.assertAllHome;
import static io.ringcall.contract.Ends.await;
import static io.ringcall.system.soak.StrainedService.FILL_HEAP;
import static io.ringcall.system.soak.StrainedService.RELAY;
import static io.ringcall.system.soak.StrainedService.SET_SICK;
import static io.ringcall.system.soak.StrainedService.WORK;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.client.Device;
import io.ringcall.system.faults.Carrier;
import io.ringcall.system.faults.Child;
import io.ringcall.system.faults.Site;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Three replicas, which are overloaded, fall sick and fill their heaps, one trouble at a time. */
final class Strain {
  private static final List<Carrier> CARRIERS = List.of(Carrier.TCP, Carrier.SHM);
  private static final int REPLICAS = 3;
  private static final int CAPACITY_PER_SECOND =
      (int) (REPLICAS * StrainedService.THREADS * 1000 / StrainedService.WORK_TIME.toMillis());
  private static final int SECONDS = 4;
  private static final int FULL_HEAP_MILLIS = 2000;

  /** The calls of one kind of trouble so far. */
  static final class TroubleCounts {
    final String name;
    int rounds;
    long calls;
    long answers;

    TroubleCounts(String name) {
      this.name = name;
    }
  }

  private final TroubleCounts overloads = new TroubleCounts("overload");
  private final TroubleCounts sicknesses = new TroubleCounts("sick replica");
  private final TroubleCounts heapSpikes = new TroubleCounts("heap spike");
  final List<TroubleCounts> troubles = List.of(overloads, sicknesses, heapSpikes);

  private final Consumer<String> problems;

  /** One for each carrier, on all replicas. */
  private final List<Device> balanced = new ArrayList<>();

  /** For each replica, a device on it alone for each carrier. */
  private final List<List<Device>> direct = new ArrayList<>();

  private int round;

  Strain(Site site, Consumer<String> problems) {
    this.problems = problems;
    List<Child> children =
        Stream.generate(
                () -> site.start(StrainedService.class, "-Xmx32m", "-XX:-ExitOnOutOfMemoryError"))
            .limit(REPLICAS)
            .toList();
    children.forEach(child -> direct.add(new ArrayList<>()));
    String threads = "blocking-threads=" + StrainedService.THREADS;
    for (Carrier carrier : CARRIERS) {
      List<String> addresses = new ArrayList<>();
      for (int i = 0; i < REPLICAS; i++) {
        String address =
            children.get(i).serve(site.forServer(carrier, Site.freeAddress(carrier), threads));
        addresses.add(address);
        direct.get(i).add(Device.at(site.forCaller(carrier, address)));
      }
      balanced.add(Device.at(site.forCaller(carrier, String.join(",", addresses), "timeout=1s")));
    }
  }

  /** A JVM that is still loading its classes does not have the capacity that troubles assume. */
  void warmUp() {
    for (Device device : balanced) {
      offer(new TroubleCounts("warm-up"), device, CAPACITY_PER_SECOND, 0);
    }
  }

  /** Brings the next trouble, and returns when all is well again. */
  void applyNext() {
    Device device = balanced.get(round % CARRIERS.size());
    List<Device> troubled = direct.get(round / troubles.size() % REPLICAS);
    TroubleCounts trouble = troubles.get(round++ % troubles.size());
    if (trouble == overloads) {
      // The share of capacity is that of a crowded machine. Without shedding it falls further.
      offer(trouble, device, 3 * CAPACITY_PER_SECOND, 0.6 / 3);
    } else if (trouble == sicknesses) {
      troubled.get(0).call(SET_SICK, 1).block(PATIENCE);
      offer(trouble, device, CAPACITY_PER_SECOND / 2, 0.95);
      troubled.get(0).call(SET_SICK, 0).block(PATIENCE);
    } else {
      troubled.get(0).call(FILL_HEAP, FULL_HEAP_MILLIS).block(PATIENCE);
      offer(trouble, device, CAPACITY_PER_SECOND / 2, 0.6);
    }
    for (Device one : troubled) {
      await()
          .alias(one + " serves and calls after a " + trouble.name)
          .until(() -> one.call(RELAY, 1).onErrorComplete().hasElement().block(PATIENCE));
    }
    await()
        .alias(device + ": every slot is free")
        .untilAsserted(() -> assertAllHome(device.stats()));
  }

  private void offer(
      TroubleCounts trouble, Device device, int perSecond, double leastShareAnswered) {
    int calls = perSecond * SECONDS;
    AtomicInteger answers = new AtomicInteger();
    AtomicInteger ended = new AtomicInteger();
    Map<Reason, Integer> failures = new ConcurrentSkipListMap<>();
    long startNanos = System.nanoTime();
    for (int i = 0; i < calls; i++) {
      int sent = i;
      LockSupport.parkNanos(startNanos + i * 1_000_000_000L / perSecond - System.nanoTime());
      device
          .call(WORK, sent)
          .doOnError(DeviceCallException.class, e -> failures.merge(e.reason(), 1, Integer::sum))
          .onErrorComplete()
          .doFinally(end -> ended.incrementAndGet())
          .subscribe(
              answer -> {
                answers.incrementAndGet();
                if (answer != sent) {
                  problems.accept(device + " answered " + sent + " with " + answer);
                }
              });
    }
    await().alias(device + ": every call ends").until(() -> ended.get() == calls);
    trouble.rounds++;
    trouble.calls += calls;
    trouble.answers += answers.get();
    if (answers.get() < calls * leastShareAnswered) {
      problems.accept(
          "%s: only %s of %d calls were answered during a %s; the rest: %s"
              .formatted(device, answers, calls, trouble.name, failures));
    }
  }
}
