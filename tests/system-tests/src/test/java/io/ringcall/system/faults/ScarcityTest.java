package io.ringcall.system.faults;

import static io.ringcall.contract.Ends.ECHO;
import static io.ringcall.contract.Ends.PATIENCE;
import static io.ringcall.contract.Ends.SAME;
import static io.ringcall.contract.Ends.assertAllHome;
import static io.ringcall.contract.Ends.await;
import static io.ringcall.contract.Ends.basics;
import static io.ringcall.contract.Ends.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.client.Device;
import io.ringcall.server.Server;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;

/** A heap that other code fills for a while, and a link that is slow but alive. */
class ScarcityTest extends FaultCase {
  @Test
  void everyCarrierWorksAgainAfterTheHeapWasFull() {
    site.start(HeapSpike.class, "-Xmx48m", "-XX:-ExitOnOutOfMemoryError").awaitCleanExit();
  }

  @Test
  void aSlowLinkCostsNoConnection() throws IOException {
    Server server = serveHere(Carrier.TCP, basics().build(), "liveness=1s");
    try (Relay relay = new Relay(server.address());
        Device device = Device.at(relay.address() + "?liveness=1s&timeout=90s")) {
      device.ready().block(PATIENCE);
      relay.limitTo(1 << 20);
      byte[] large = new byte[3 << 20];
      Device impatient = device.withTimeout(Duration.ofMillis(10));
      Disposable beside =
          Flux.interval(Duration.ofMillis(100))
              .flatMap(tick -> impatient.call(SAME, 1).onErrorComplete())
              .subscribe();

      assertThat(device.call(ECHO, large).doFinally(end -> beside.dispose()).block(PATIENCE))
          .isEqualTo(large);
      assertThat(device.stats().reconnections()).isZero();
    }
  }

  static final class HeapSpike {
    private static final int CHAINS_PER_DEVICE = 8;
    private static Object[] hog;

    public static void main(String[] args) {
      try (Site site = new Site()) {
        List<Device> devices = new ArrayList<>();
        List<CompletableFuture<Void>> closings = new ArrayList<>();
        for (Carrier carrier : List.of(Carrier.TCP, Carrier.PLAIN_TCP, Carrier.SHM, Carrier.UDP)) {
          String free = site.forServer(carrier, Site.freeAddress(carrier), "loop=service");
          Server server = Server.bind(free, basics().build()).block(PATIENCE);
          closings.add(server.onClose().toFuture());
          devices.add(Device.at(site.forCaller(carrier, server.address(), "timeout=1s")));
        }
        AtomicBoolean calling = new AtomicBoolean(true);
        for (Device device : devices) {
          AtomicInteger answers = new AtomicInteger();
          for (int i = 0; i < CHAINS_PER_DEVICE; i++) {
            device
                .call(ECHO, new byte[100])
                .onErrorComplete()
                .repeat(calling::get)
                .subscribe(result -> answers.incrementAndGet());
          }
          until(() -> answers.get() > 100);
        }

        fillHeapFor(TimeUnit.SECONDS.toNanos(1));
        calling.set(false);

        for (Device device : devices) {
          assertThat(device.call(SAME, 1).retry(20).block(PATIENCE)).isEqualTo(1);
          await().untilAsserted(() -> assertAllHome(device.stats()));
        }
        assertThat(closings).noneMatch(CompletableFuture::isDone);
      }
    }

    private static void fillHeapFor(long nanos) {
      // The class of what is caught must be loaded while there is memory.
      assertThat(OutOfMemoryError.class.getName()).isNotEmpty();
      long end = System.nanoTime() + PATIENCE.toNanos();
      for (int size = 4096; System.nanoTime() - end < 0; ) {
        try {
          hog = new Object[] {hog, new byte[size]};
        } catch (OutOfMemoryError full) {
          end = size > 16 ? System.nanoTime() + nanos : end;
          size = 16;
        }
      }
      hog = null;
    }
  }
}
