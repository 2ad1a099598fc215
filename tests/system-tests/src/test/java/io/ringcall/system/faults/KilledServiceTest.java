package io.ringcall.system.faults;

import static io.ringcall.system.faults.Exercises.DELAY;
import static io.ringcall.system.faults.Exercises.HELD_SO_FAR;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.client.Device;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A service's process dies, with no chance to say so. */
class KilledServiceTest extends FaultCase {
  private static final int SLOTS = 8;

  // Each takes a new JVM, which the guest starts slowly.
  private static final int KILLS = Carrier.IN_GUEST ? 1 : 20;
  private static final int ANSWERS_PER_PHASE = Carrier.IN_GUEST ? 3 * SLOTS : 200;

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  @Tag(Carrier.RDMA_IF_NAMED)
  void oneDeviceOutlivesTwentyKillsAndLeaksNothing() {
    List<Carrier> carriers =
        Carrier.rdmaOr(Carrier.TCP, Carrier.PLAIN_TCP, Carrier.SHM, Carrier.UDP);
    Map<Carrier, String> addresses = new EnumMap<>(Carrier.class);
    Child caller = site.puppet();
    Child service = startService(carriers, addresses);
    addresses.forEach((carrier, address) -> caller.dial(site.forCaller(carrier, address, PATIENT)));
    caller.callEveryDevice();
    Usage first = caller.usage();
    List<String> files = shmFiles();

    for (int kills = 0; kills < KILLS; kills++) {
      Child doomed = service;
      caller.holdCalls();
      // Four calls on each carrier, and a stream on each native one.
      long held = 4L * carriers.size() + carriers.stream().filter(Carrier::isNative).count();
      until(() -> doomed.runningCalls() == held);
      doomed.kill();
      service = startService(carriers, addresses);
      caller.callEveryDevice();
      await().untilAsserted(() -> assertThat(shmFiles()).isEqualTo(files));
    }

    await()
        .pollInterval(Duration.ofMillis(200))
        .untilAsserted(
            () -> {
              Usage last = caller.usage();
              assertThat(last.threads()).as("threads").isLessThanOrEqualTo(first.threads());
              assertThat(last.descriptors()).as("files").isLessThanOrEqualTo(first.descriptors());
              assertThat(last.mappings()).as("mappings").isEqualTo(first.mappings()).isPositive();
            });
    service.ask("close");
    assertThat(shmFiles()).isEmpty();
  }

  @Test
  @Tag(Carrier.RDMA_TOO)
  void failsCallsInFlightAndSendsOnlyThoseThatWaited() {
    Map<Carrier, String> addresses = new EnumMap<>(Carrier.class);
    Child service = startService(Carrier.betweenProcesses(), addresses);
    List<Device> devices = new ArrayList<>();
    addresses.forEach((carrier, address) -> devices.add(dial(carrier, address, "slots=" + SLOTS)));
    List<CompletableFuture<Integer>> inFlight = new ArrayList<>();
    List<CompletableFuture<Integer>> waiting = new ArrayList<>();
    for (Device device : devices) {
      // A datagram's sender learns of the death only from the answer to another, so leave room.
      int count = device.stats().transport().equals("udp") ? SLOTS - 1 : SLOTS;
      IntStream.range(0, count).forEach(n -> inFlight.add(device.call(HELD, n).toFuture()));
      if (count == SLOTS) {
        IntStream.range(0, SLOTS).forEach(n -> waiting.add(device.call(SAME, 7).toFuture()));
        until(() -> device.stats().waiting() == SLOTS);
      }
    }
    until(() -> service.runningCalls() == inFlight.size());

    service.kill();
    addresses.forEach((carrier, address) -> serveHere(carrier, address, Exercises.service(), ""));

    waiting.forEach(call -> expect(Mono.fromFuture(call), 7));
    devices.forEach(device -> expect(device.call(HELD_SO_FAR, 0), 0));
    inFlight.forEach(call -> expectFailure(Mono.fromFuture(call), Reason.UNAVAILABLE, true));
  }

  @Test
  @Tag(Carrier.RDMA_TOO)
  void killingOneOfThreeReplicasFailsOnlyItsCallsInFlight() {
    Child doomed = site.puppet();
    List<Load> loads = new ArrayList<>();
    for (Carrier carrier : Carrier.rdmaOr(Carrier.TCP, Carrier.SHM)) {
      List<String> addresses =
          List.of(
              serveIn(doomed, carrier, ""),
              serveHere(carrier, Exercises.service(), "").address(),
              serveHere(carrier, Exercises.service(), "").address());
      Device device = dial(carrier, String.join(",", addresses), "slots=" + SLOTS);
      until(() -> device.stats().slots() == 3 * SLOTS);
      loads.add(new Load(device, addresses.get(0)));
    }
    loads.forEach(Load::awaitMoreAnswers);

    // Frozen first, so that what it has in flight is known: a call in every slot.
    doomed.freeze();
    loads.forEach(Load::awaitMoreAnswers);
    doomed.kill();

    for (Load load : loads) {
      until(() -> load.failures.size() >= SLOTS);
      load.awaitMoreAnswers();
      load.stop();
      assertThat(load.failures)
          .hasSize(SLOTS)
          .allSatisfy(failure(Reason.UNAVAILABLE, true, load.doomedAddress));
    }
  }

  /** Listens at the old addresses, where there are any. */
  private Child startService(List<Carrier> carriers, Map<Carrier, String> addresses) {
    Child service = site.puppet();
    for (Carrier carrier : carriers) {
      String address = addresses.computeIfAbsent(carrier, Site::freeAddress);
      addresses.put(carrier, service.serve(site.forServer(carrier, address, PATIENT)));
    }
    return service;
  }

  private List<String> shmFiles() {
    return Stream.of(site.shmFolder().toFile().list()).sorted().toList();
  }

  /** Keeps more calls going than there are slots. */
  private static final class Load {
    final String doomedAddress;
    final List<Throwable> failures = new CopyOnWriteArrayList<>();
    private final AtomicInteger answers = new AtomicInteger();
    private final CompletableFuture<Void> ended;
    private volatile boolean stopped;

    Load(Device device, String doomedAddress) {
      this.doomedAddress = doomedAddress;
      this.ended =
          Flux.range(0, Integer.MAX_VALUE)
              .takeWhile(n -> !stopped)
              .flatMap(
                  n ->
                      device
                          .call(DELAY, n)
                          .doOnNext(got -> assertThat(got).isEqualTo(n))
                          .doOnError(failures::add)
                          .onErrorComplete(),
                  8 * SLOTS)
              .doOnNext(answer -> answers.incrementAndGet())
              .then()
              .toFuture();
    }

    void awaitMoreAnswers() {
      int wanted = answers.get() + ANSWERS_PER_PHASE;
      until(() -> answers.get() >= wanted);
    }

    void stop() {
      stopped = true;
      expect(Mono.fromFuture(ended));
    }
  }
}
