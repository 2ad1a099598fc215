package io.ringcall.roce.internal;

import static io.ringcall.roce.internal.FakeRdma.CALLER;
import static io.ringcall.roce.internal.FakeRdma.SERVICE;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.contract.Gate;
import io.ringcall.jni.internal.ShimLayout;
import io.ringcall.roce.internal.FakePair.Message;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Faults of the card and of the network, and what a call costs, as a device's user sees them. */
@Tag("faults")
class FaultTest extends Ends {
  private static final int QP_FATAL = 1;
  private static final int DEVICE_FATAL = 8;
  private static final int PORT_ERR = 10;

  @RegisterExtension final FakeRdma rdma = new FakeRdma();

  private final Gate gate = new Gate();
  private String scheme = "cpu-roce";

  @Override
  protected String listenAddress() {
    return scheme + "://127.0.0.1:0";
  }

  @Override
  protected void configureServer(Options.Builder options) {
    options.ibDevice(SERVICE);
  }

  @Override
  protected void configureCaller(Options.Builder options) {
    options.ibDevice(CALLER).firstCallDelay(Duration.ZERO).loop("caller");
  }

  @ParameterizedTest
  @CsvSource({
    "cpu-roce,completion,status 4",
    "roce,completion,status 4",
    "cpu-roce,pair,a fatal error",
    "roce,device,has failed",
    "roce,port,port 1 is down",
    "roce,post,posting work"
  })
  void aFailureEndsEveryCallWithItsFirstCauseAndThePairIsRebuilt(
      String scheme, String fault, String cause) {
    this.scheme = scheme;
    Device device = pair(gated(), "");
    List<CompletableFuture<Integer>> calls =
        IntStream.range(0, 8).mapToObj(i -> device.call(HELD, i).toFuture()).toList();
    gate.awaitArrivals(8);
    FakePair broken = rdma.pair(CALLER);

    switch (fault) {
      case "completion" -> broken.breakWith(FakePair.PROTECTION_ERROR);
      case "pair" -> {
        synchronized (rdma.shim) {
          broken.breakWith(FakePair.FLUSHED);
          rdma.shim.raise(CALLER, QP_FATAL, broken.number);
        }
      }
      case "device" -> rdma.shim.raise(CALLER, DEVICE_FATAL, 0);
      case "port" -> rdma.shim.raise(CALLER, PORT_ERR, 1);
      default -> {
        rdma.shim.fail("post", FakeDevices.EINVAL);
        expectFailure(device.call(SAME, 1), Reason.UNAVAILABLE, true, cause);
        rdma.shim.mend();
      }
    }
    calls.forEach(call -> expectFailure(Mono.fromFuture(call), Reason.UNAVAILABLE, true, cause));
    gate.open();
    expect(device.call(SAME, 9), 9);
    assertThat(rdma.pair(CALLER)).isNotSameAs(broken);
  }

  @Test
  void callersThatVanishedGiveUpTheirLockedMemory() {
    rdma.shim.maxServiceRegions = 6;
    Server server = serve(basics().build(), "");
    Device lively = connect(server, "");
    for (int i = 0; i < 8; i++) {
      try (Device passing = connect(server, "")) {
        expect(passing.call(SAME, i), i);
      }
      expect(lively.call(SAME, i), i);
    }
    assertThat(rdma.shim.all(FakePair.class))
        .filteredOn(pair -> pair.device().equals(SERVICE))
        .hasSize(3);
    assertThat(lively.stats().reconnections()).isZero();
  }

  @Test
  void aLostRequestAndALostReplyEachFailOneCall() {
    gate.open();
    Device device = pair(gated(), "slots=4");
    rdma.shim.network =
        message -> {
          boolean isRequest = message.opcode() != ShimLayout.SEND;
          if (message.bytes().length == 0
              || Frames.plainId(message.bytes()) != (isRequest ? 4 : 10)) {
            message.deliver();
          }
        };
    List<Integer> answers =
        Flux.range(1, 20)
            .flatMapSequential(i -> device.call(HELD, i).onErrorReturn(-i))
            .collectList()
            .block(PATIENCE);

    assertThat(answers)
        .isEqualTo(IntStream.rangeClosed(1, 20).mapToObj(i -> i == 4 || i == 10 ? -i : i).toList());
    assertThat(gate.arrivals()).hasSize(19).doesNotHaveDuplicates().doesNotContain(4);
    assertThat(device.stats().reconnections()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 8})
  void replayedRequestsNeverRunAgain(int slots) {
    gate.open();
    Device device = pair(gated(), "loop=both&slots=" + slots);
    List<Message> requests = new CopyOnWriteArrayList<>();
    rdma.shim.network =
        message -> {
          if (message.opcode() == ShimLayout.WRITE_WITH_IMMEDIATE) {
            requests.add(message);
          }
          message.deliver();
        };
    Random random = new Random(slots);
    for (int i = 0; i < 60; i++) {
      expect(device.call(HELD, i), i);
      requests.get(i).deliver();
      requests.get(random.nextInt(i + 1)).deliver();
      // Both ends share a loop, so the next request cannot overwrite a replay that is being read.
      until(rdma.pair(SERVICE)::hasNothingToPoll);
    }
    assertThat(gate.arrivals()).isEqualTo(IntStream.range(0, 60).boxed().toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu-roce", "roce"})
  void aCallTakesTwoCrossingsAndSixtyFourInFlightFarFewer(String scheme) {
    this.scheme = scheme;
    // On one loop that never sleeps the turns alternate, so the counts do not depend on timing.
    Device device = pair(basics().build(), "slots=64&loop=both&idle=spin");
    expect(device.call(SAME, 0), 0);
    int calls = 6400;

    rdma.shim.crossings.clear();
    Flux.range(0, calls)
        .concatMap(i -> device.call(SAME, i))
        .subscribeOn(device.scheduler())
        .blockLast(PATIENCE);
    assertThat(rdma.shim.crossings.values())
        .hasSize(2)
        .allSatisfy(count -> assertThat(count).hasValueBetween(calls, 2 * calls));

    rdma.shim.crossings.clear();
    device.callEach(SAME, Flux.range(0, calls)).subscribeOn(device.scheduler()).blockLast(PATIENCE);
    assertThat(rdma.shim.crossings.values())
        .hasSize(2)
        .allSatisfy(count -> assertThat(count).hasValueLessThan(calls / 2));
  }

  private Service gated() {
    return basics().handle(HELD, gate::handle).build();
  }
}
