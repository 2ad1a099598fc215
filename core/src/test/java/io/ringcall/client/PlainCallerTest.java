package io.ringcall.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.contract.Ends;
import io.ringcall.internal.caller.PlainIds;
import io.ringcall.internal.link.LinkProbe;
import io.ringcall.internal.link.LinkRig;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.PlainFrame;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** A plain caller against a service whose every reply the test writes. */
class PlainCallerTest extends Ends {
  private final LinkRig rig = new LinkRig();
  private LinkRig.Served served;
  private Device device;
  private LinkProbe service;

  @BeforeEach
  void connect() throws Exception {
    served = rig.listen("udp://127.0.0.1:0");
    device = ready(deviceAt(served.address().toString(), "slots=4"));
  }

  @AfterEach
  void close() throws Exception {
    rig.close();
  }

  @Test
  void aLostReplyFailsOneCallAndNoOther() throws Exception {
    List<CompletableFuture<Integer>> calls = call(3);
    assertThat(ids(3)).containsExactly(1, 2, 3);

    reply(1, 0, 4, 10);
    reply(PlainFrame.FILLER_ID, -17, 0, 0);
    reply(3, 0, 4, 30);
    assertThat(calls.get(0).join()).isEqualTo(10);
    expectFailure(Mono.fromFuture(calls.get(1)), Reason.UNAVAILABLE, true, "lost");
    assertThat(calls.get(2).join()).isEqualTo(30);
    assertThat(device.stats().staleReplies()).isZero();
  }

  @Test
  void oneSlotThatStaysUnansweredIsWrittenOffAndASecondResetsTheConnection() throws Exception {
    device = ready(deviceAt(served.address().toString(), "slots=1&liveness=10ms"));
    CompletableFuture<Integer> first = call(1).get(0);
    reply(ids(1).get(0), 0, 4, 1);
    assertThat(first.join()).isEqualTo(1);
    Mono<Integer> lost = device.withTimeout(Duration.ofMillis(20)).call(SAME, 0);

    for (int reconnections = 0; reconnections < 2; reconnections++) {
      until(
          () ->
              lost.hasElement()
                  .onErrorResume(DeviceCallException.class, e -> Mono.just(e.mayHaveRun()))
                  .block());
      until(() -> device.stats().freeSlots() == 1);
      device.ready().block(PATIENCE);
      assertThat(device.stats().reconnections()).isEqualTo(reconnections);
    }
  }

  @Test
  void aReplayedReplyIsCountedAndNeverDelivered() throws Exception {
    for (int id = 1; id <= 5; id++) {
      CompletableFuture<Integer> call = call(1).get(0);
      assertThat(ids(1)).containsExactly(id);
      if (id == 5) {
        reply(1, 0, 4, 1);
      }
      reply(id, 0, 4, id);
      assertThat(call.join()).isEqualTo(id);
    }
    assertThat(device.stats().staleReplies()).isEqualTo(1);
  }

  @Test
  void aFalseLengthFailsItsOwnCall() throws Exception {
    List<CompletableFuture<Integer>> calls = call(3);
    ids(3);

    reply(1, 0, -1, 0);
    reply(2, 0, 8, 0);
    reply(3, 0, 4, 3);
    expectFailure(Mono.fromFuture(calls.get(0)), Reason.TOO_LARGE, true, "4294967295", "360");
    expectFailure(Mono.fromFuture(calls.get(1)), Reason.PROTOCOL, true, "8 bytes and has 4");
    assertThat(calls.get(2).join()).isEqualTo(3);
  }

  @Test
  void idsGoOnAfterAReconnection() throws Exception {
    CompletableFuture<Integer> lost = call(1).get(0);
    assertThat(ids(1)).containsExactly(1);
    device
        .dispatcher()
        .replicas()
        .awaitConnection()
        .subscribe(open -> open.close(new IOException("cut")));
    expectFailure(Mono.fromFuture(lost), Reason.UNAVAILABLE, true, "cut");

    CompletableFuture<Integer> next = call(1).get(0);
    service = null;
    assertThat(ids(1)).containsExactly(2);
    reply(1, 0, 4, 10);
    reply(2, 0, 4, 20);
    assertThat(next.join()).isEqualTo(20);
  }

  @Test
  void idsWrapAndSkipTheFillers() throws Exception {
    for (int last : new int[] {Integer.MAX_VALUE - 1, -2}) {
      device
          .dispatcher()
          .replicas()
          .awaitConnection()
          .doOnNext(connection -> PlainIds.continueAfter(connection, last))
          .block(PATIENCE);
      List<CompletableFuture<Integer>> calls = call(3);
      List<Integer> ids = ids(3);

      assertThat(ids).startsWith(last + 1).doesNotContain(0).doesNotHaveDuplicates();
      ids.forEach(id -> reply(id, 0, 4, id));
      assertThat(calls.stream().map(CompletableFuture::join)).isEqualTo(ids);
    }
  }

  private List<CompletableFuture<Integer>> call(int count) {
    List<CompletableFuture<Integer>> calls = new ArrayList<>();
    while (calls.size() < count) {
      calls.add(device.call(SAME, 0).toFuture());
    }
    return calls;
  }

  private List<Integer> ids(int count) throws InterruptedException {
    service = service == null ? served.nextLink() : service;
    List<Integer> ids = new ArrayList<>();
    while (ids.size() < count) {
      byte[] frame = service.take();
      ids.add(PlainFrame.id(Body.copy(ByteBuffer.wrap(frame), 0, frame.length), 0));
    }
    return ids;
  }

  private void reply(int id, int status, int announcedLength, int value) {
    ByteBuffer frame = Body.allocate(PlainFrame.HEADER_LENGTH + 4);
    PlainFrame.putHeader(frame, 0, PlainFrame.RESPONSE_MAGIC, status, announcedLength, id, 0);
    byte[] bytes = new byte[frame.capacity()];
    frame.putInt(PlainFrame.HEADER_LENGTH, value).get(0, bytes);
    service.send(bytes);
  }
}
