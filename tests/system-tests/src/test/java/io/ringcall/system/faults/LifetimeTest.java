package io.ringcall.system.faults;

import static io.ringcall.system.faults.Exercises.BLOCKING;
import static io.ringcall.system.faults.Exercises.CHUNKS;
import static io.ringcall.system.faults.Exercises.DELAY;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.client.Device;
import io.ringcall.contract.Gate;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.logging.Logger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Starting, closing and tidying up. Each scenario has a JVM to itself, which it might crash. */
class LifetimeTest extends FaultCase {
  @Test
  void closingAtAnyMomentNeverCrashes() {
    site.start(CarelessClosing.class).awaitCleanExit();
  }

  @Test
  @Tag(Carrier.RDMA_IF_NAMED)
  void aGracefulCloseFinishesItsCallsRefusesNewOnesAndEndsEveryThread() {
    site.start(GracefulClosing.class).awaitCleanExit();
  }

  @Test
  void unhappyPathsLeakNoBuffer() {
    Child child =
        site.start(
            UnhappyPaths.class,
            "-Dio.netty.leakDetection.level=paranoid",
            "-Dio.netty.leakDetection.targetRecords=1");
    child.awaitCleanExit();
    assertThat(child.log().lines().filter(line -> line.contains("LEAK:")))
        .as("reports besides the one of the buffer that was leaked on purpose: %s", child.log())
        .hasSize(1);
  }

  @Test
  void afterReadyTheFirstCallOfAJvmMeetsTheDefaultDeadline() {
    Child caller = site.puppet();
    for (Carrier carrier : Carrier.betweenProcesses()) {
      Server server = serveHere(carrier, basics().build(), "");
      caller.dial(site.forCaller(carrier, server.address(), "handshake-timeout=90s"));
      assertThat(caller.ask("first")).as("on %s", carrier).isEqualTo("1");
    }
  }

  /** A server and a connected device, on loops of their own. */
  private record Pair(Server server, Device device) implements AutoCloseable {
    static Pair on(Site site, Carrier carrier, Service service) {
      String free = Site.freeAddress(carrier);
      String address = site.forServer(carrier, free, PATIENT, "grace=90s&loop=service");
      Server server = Server.bind(address, service).block(PATIENCE);
      Device device = Device.at(site.forCaller(carrier, server.address(), PATIENT, "loop=caller"));
      expect(device.call(SAME, 1), 1);
      return new Pair(server, device);
    }

    @Override
    public void close() {
      device.close();
      server.close();
    }
  }

  private static void onEveryCarrier(BiConsumer<Site, Carrier> scenario) {
    try (Site site = new Site()) {
      Carrier.available().forEach(carrier -> scenario.accept(site, carrier));
    }
  }

  /** Reads and writes an int, and does something else first. */
  private static Codec<Integer> intCodecThatRuns(Runnable onEncode, Runnable onDecode) {
    return new Codec<>() {
      @Override
      public void encode(Integer value, PayloadWriter out) {
        onEncode.run();
        out.writeInt(value);
      }

      @Override
      public Integer decode(PayloadReader in) {
        onDecode.run();
        return in.readInt();
      }
    };
  }

  static final class CarelessClosing {
    /** A call uses a codec four times, each time with a slot in its hands. */
    private static final int CODEC_USES = 4;

    public static void main(String[] args) {
      onEveryCarrier(
          (site, carrier) -> {
            for (int use = 1; use <= CODEC_USES; use++) {
              closeDuringCodec(site, carrier, use, Pair::close);
              closeDuringCodec(site, carrier, use, CarelessClosing::closeFromOtherThreads);
            }
            closeUnderLoad(site, carrier);
          });
    }

    private static void closeDuringCodec(Site site, Carrier carrier, int use, Consumer<Pair> how) {
      AtomicReference<Pair> pair = new AtomicReference<>();
      AtomicInteger uses = new AtomicInteger();
      Runnable close =
          () -> {
            if (uses.incrementAndGet() == use) {
              how.accept(pair.get());
            }
          };
      Codec<Integer> codec = intCodecThatRuns(close, close);
      DeviceFunction<Integer, Integer> function = DeviceFunction.of("closing", codec, codec);
      pair.set(Pair.on(site, carrier, basics().handleNow(function, n -> n).build()));

      Mono<Integer> call = pair.get().device.call(function, 42);
      expect(call.onErrorReturn(CarelessClosing::isDueToClosing, 42), 42);
      checkClosed(pair.get());
    }

    /** Returns once both closes have been asked for, and wait for the loop or have finished. */
    private static void closeFromOtherThreads(Pair pair) {
      for (Background.Work close :
          List.<Background.Work>of(pair.device::close, pair.server::close)) {
        Thread closer = Background.run("closer", close);
        until(() -> !closer.isAlive() || closer.getState() == Thread.State.TIMED_WAITING);
      }
    }

    private static void closeUnderLoad(Site site, Carrier carrier) {
      Pair pair = Pair.on(site, carrier, basics().build());
      byte[] message = bytes(carrier.isNative() ? 10_000 : 100);
      CompletableFuture<Long> load =
          Flux.range(0, 16)
              .flatMap(i -> pair.device.call(ECHO, message).repeat())
              .doOnNext(got -> assertThat(Arrays.equals(got, message)).isTrue())
              .count()
              .toFuture();
      until(() -> pair.server.stats().requests() > 100);

      closeFromOtherThreads(pair);
      assertThat(errorOf(load)).matches(CarelessClosing::isDueToClosing);
      checkClosed(pair);
    }

    private static boolean isDueToClosing(Throwable error) {
      return error instanceof DeviceCallException e
          && (e.reason() == Reason.CLOSED || e.reason() == Reason.UNAVAILABLE);
    }

    private static void checkClosed(Pair pair) {
      pair.close();
      pair.server.onClose().block(PATIENCE);
      assertAllHome(pair.device.stats());
      assertThat(pair.server.stats().connections()).isZero();
      expectFailure(pair.device.call(SAME, 1), Reason.CLOSED, false);
    }
  }

  static final class GracefulClosing {
    public static void main(String[] args) {
      onEveryCarrier(GracefulClosing::run);
      await()
          .untilAsserted(
              () ->
                  assertThat(Thread.getAllStackTraces().keySet())
                      .noneMatch(thread -> thread.getName().startsWith("ringcall-")));
    }

    private static void run(Site site, Carrier carrier) {
      Gate gate = new Gate();
      AtomicInteger runs = new AtomicInteger();
      Service service =
          basics()
              .handle(HELD, gate::handle)
              .handleBlocking(BLOCKING, n -> runs.incrementAndGet())
              .build();
      try (Pair pair = Pair.on(site, carrier, service)) {
        expect(pair.device.call(BLOCKING, 0), 1);
        CompletableFuture<Integer> running = pair.device.call(HELD, 1).toFuture();
        gate.awaitArrivals(1);

        CompletableFuture<Void> closed = pair.server.closeGracefully().toFuture();
        if (carrier.isNative()) {
          until(() -> !pair.device.stats().connected());
          Device hasty = pair.device.withTimeout(Duration.ofMillis(20));
          expectFailure(hasty.call(BLOCKING, 0), Reason.TIMEOUT, false, "never sent");
        }
        gate.open();
        expect(Mono.fromFuture(running), 1);
        expect(Mono.fromFuture(closed));
        assertThat(runs).hasValue(1);
      }
      assertThat(site.shmFolder()).isEmptyDirectory();
    }
  }

  static final class UnhappyPaths {
    public static void main(String[] args) {
      try (Site site = new Site()) {
        List.of(Carrier.TCP, Carrier.PLAIN_TCP, Carrier.TLS).forEach(each -> run(site, each));
      }
      // Netty reports what was collected unreleased when it next allocates. This one proves it.
      await()
          .until(
              () -> Thread.getAllStackTraces().keySet().stream().noneMatch(UnhappyPaths::isLoop));
      Logger detector = Logger.getLogger(ResourceLeakDetector.class.getName());
      AtomicBoolean reported = new AtomicBoolean();
      detector.setFilter(
          line -> {
            reported.compareAndSet(false, line.getMessage().contains("LEAK:"));
            return true;
          });
      ByteBufAllocator.DEFAULT.directBuffer(1).writeByte(0);
      // Another thread queues what was collected, so the report may take any number of rounds.
      await().until(() -> collectAndAllocate() && reported.get());
      for (int i = 0; i < 20; i++) {
        collectAndAllocate();
      }
      detector.setFilter(null);
    }

    private static boolean collectAndAllocate() {
      System.gc();
      return ByteBufAllocator.DEFAULT.directBuffer(1).release();
    }

    private static boolean isLoop(Thread thread) {
      return thread.getName().startsWith("ringcall-");
    }

    private static void run(Site site, Carrier carrier) {
      Runnable fail =
          () -> {
            throw new IllegalStateException("on purpose");
          };
      Codec<Integer> sound = Codec.of(Integer.class);
      Codec<Integer> unreadable = intCodecThatRuns(() -> {}, fail);
      Service service =
          basics()
              .handle(HELD, n -> Mono.never())
              .handle(DELAY, n -> Mono.empty())
              .handleNow(DeviceFunction.of("unreadable", unreadable, sound), n -> n)
              .handleStream(CHUNKS, n -> Mono.just(new byte[n]).repeat())
              .build();
      try (Pair pair = Pair.on(site, carrier, service)) {
        Device device = pair.device;
        byte[] message = bytes(carrier.isNative() ? 200_000 : 300);
        Flux.<Publisher<?>>just(
                device.call(DELAY, 1),
                device.call(intFunction("unreadable"), 1),
                device.call(DeviceFunction.of("same", sound, unreadable), 1),
                device.call(DeviceFunction.of("same", intCodecThatRuns(fail, fail), sound), 1),
                device.call(ECHO, message).then(),
                device.call(ECHO, message).take(Duration.ofNanos(100_000)),
                device.stream(CHUNKS, 100_000).take(3))
            .concatMap(call -> Flux.from(call).onErrorComplete(DeviceCallException.class))
            .blockLast(PATIENCE);
        await().untilAsserted(() -> assertAllHome(device.stats()));

        // These are cut off by the close.
        device.call(HELD, 1).onErrorComplete().subscribe();
        device.call(ECHO, message).onErrorComplete().subscribe();
      }
    }
  }
}
