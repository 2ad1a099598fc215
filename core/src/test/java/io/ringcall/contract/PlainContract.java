package io.ringcall.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.server.Server;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** What holds on every transport that carries the plain dialect. */
public abstract class PlainContract extends TransportContract {
  @Test
  void answersInRequestOrderWhenHandlersFinishOutOfIt() {
    Device device = pair(gated(), "slots=8");
    List<Integer> answers = new CopyOnWriteArrayList<>();
    upTo(8).forEach(n -> device.call(HELD, n).subscribe(answers::add));
    gate.awaitArrivals(8);

    List.of(5, 7, 1, 3, 6, 2, 4, 0).forEach(gate::release);
    until(() -> answers.size() == 8);
    assertThat(answers).isEqualTo(upTo(8));
  }

  @Test
  void fillsASlotAndRefusesOneByteMore() {
    DeviceFunction<Integer, byte[]> make =
        DeviceFunction.of("make", Codec.of(Integer.class), Codec.bytes());
    Device device = pair(basics().handleNow(make, Ends::bytes).build(), "slot-size=256");

    assertThat(device.call(ECHO, bytes(0)).block(PATIENCE)).isEmpty();
    assertThat(device.call(ECHO, bytes(232)).block(PATIENCE)).isEqualTo(bytes(232));
    expectFailure(
        device.call(ECHO, bytes(233)), Reason.TOO_LARGE, false, "233", "232", "slot-size");
    try (Logged log = new Logged()) {
      expectFailure(device.call(make, 233), Reason.TOO_LARGE, true, "slot-size");
      assertThat(log.await("233")).contains("232");
    }
    expect(device.call(SAME, 1), 1);
  }

  @Test
  void holdsTheSlotOfACallThatTimedOutUntilItIsAnswered() {
    Device device = pair(gated(), "slots=1");
    timeOutAfterSending(device);

    CompletableFuture<Integer> next = device.call(SAME, 2).toFuture();
    assertThat(device.stats().waiting()).isEqualTo(1);
    gate.open();
    assertThat(next.join()).isEqualTo(2);
    assertThat(device.stats().staleReplies()).isEqualTo(1);
  }

  @Test
  void hintsAtTheUsualCausesWhenNothingWasEverAnswered() {
    assertThat(timeOutAfterSending(pair(gated(), "")))
        .contains("slots=64, slot-size=384", "unknown function");
    gate.open();
  }

  @Test
  @Tag("faults")
  void endsAHandlerAtTheServersTimeout() {
    Server server = serve(gated(), "slots=4&timeout=20ms");
    Device device = connect(server, "slots=4");

    start(device, 40).forEach(call -> expectFailure(Mono.fromFuture(call), Reason.TIMEOUT, true));
    assertThat(gate.cancels()).isEqualTo(40);
    expect(device.call(SAME, 1), 1);
  }

  @Test
  void resetsTheConnectionWhenASlotStaysUnanswered() {
    Device device = connect(serve(gated(), "slots=1"), "slots=1&liveness=50ms");
    timeOutAfterSending(device);

    expect(device.call(SAME, 2), 2);
    assertThat(device.stats().reconnections()).isEqualTo(1);
  }

  @Test
  void hasNoStreamsAndNoFunctionTable() {
    Device device = pair(gated(), "");

    expectFailure(device.stream(SAME, 1), Reason.PROTOCOL, false, "plain");
    expectFailure(device.functions(), Reason.PROTOCOL, false, "plain");
  }

  /** Returns the message. A crowded machine may time a call out unsent, so it tries again. */
  private static String timeOutAfterSending(Device device) {
    Mono<Integer> call = device.withTimeout(Duration.ofMillis(30)).call(HELD, 1);
    var failure = await().until(() -> failureOf(call), timeout -> timeout.mayHaveRun());
    assertThat(failure.reason()).isEqualTo(Reason.TIMEOUT);
    return failure.getMessage();
  }
}
