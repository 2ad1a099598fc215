package io.ringcall.cudaq;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.contract.Logged;
import io.ringcall.internal.cudaq.FlagRing;
import io.ringcall.internal.cudaq.GpuTransport;
import io.ringcall.internal.wire.PlainFrame;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** The test's thread plays the dispatcher of a ring of two slots, and moves the clock. */
class SlotFlagTest extends Ends {
  private static final VarHandle FLAGS =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long BASE = 0x7000_0000_0000L;
  private static final long IN_PROGRESS = 0xEEEEEEEEEEEEEEEEL;

  private final SlotRing ring = new SlotRing(2, 256);
  private final ByteBuffer memory = ring.memory();
  private final AtomicLong clock = new AtomicLong();
  private Device device;

  @BeforeEach
  void open() {
    FlagRing flags = new FlagRing(ring.layout, ring.memory(), Set.of(SAME.name()));
    flags.setBaseAddress(BASE);
    Options options = Options.builder().slots(2).loop("flags").clock(clock::get).build();
    device = ready(Device.builder(GpuTransport.offer("flags", flags)).options(options));
  }

  @AfterEach
  void withdraw() {
    GpuTransport.withdraw("flags");
  }

  @Test
  void slotsGoRoundInOrderAndAnUnknownFunctionTakesNone() {
    for (int i = 0; i < 5; i++) {
      expectFailure(device.call(HELD, i), Reason.UNKNOWN_FUNCTION, false);
      Mono<Integer> call = start(i);
      answer(i % 2);
      expect(call, i);
    }
  }

  @Test
  void aSlotInProgressIsWaitedForWhileLaterOnesFinish() {
    Mono<Integer> first = start(1);
    Mono<Integer> second = start(2);
    finish(0, IN_PROGRESS);
    answer(1);
    writeResponse(0);
    FLAGS.setRelease(memory, ring.responseFlagOffset(0), BASE + ring.responseOffset(0));
    expect(first.concatWith(second), 1, 2);
  }

  @Test
  void aDroppedRequestFailsAloneOnceTheDispatcherMovesOn() {
    Mono<Integer> dropped = start(1);
    finish(0, 0);
    Mono<Integer> next = start(2);
    answer(1);
    expectFailure(dropped, Reason.UNKNOWN_FUNCTION, false);
    expect(next, 2);
  }

  @Test
  void anErrorFlagOrAWrongIdFailsOneCall() {
    try (Logged logged = new Logged()) {
      Mono<Integer> failed = start(1);
      finish(0, 0xDEAD_0000_0000_0007L);
      expectFailure(failed, Reason.HANDLER_FAILED, true);
      logged.await("0xdead000000000007");
    }
    Mono<Integer> garbled = start(2);
    PlainFrame.putHeader(memory, ring.responseOffset(1), PlainFrame.RESPONSE_MAGIC, 0, 4, 99, 0);
    finish(1, BASE + ring.responseOffset(1));
    expectFailure(garbled, Reason.HANDLER_FAILED, true);
    Mono<Integer> good = start(3);
    answer(0);
    expect(good, 3);
  }

  @Test
  void aStallTimesCallsOutAndItsLateRepliesReachNobody() {
    Mono<Integer> stalled = start(1);
    Mono<Integer> behind = start(2);
    awaitRequest(1);
    clock.addAndGet(6_000_000_000L);
    expectFailure(stalled, Reason.TIMEOUT, true);
    expectFailure(behind, Reason.TIMEOUT, true);
    until(
        () -> {
          clock.addAndGet(1_000_000_000L);
          return device.stats().reconnections() == 1;
        });

    // The new connection numbers its requests as the old one did.
    Mono<Integer> fresh = start(3);
    answer(0);
    answer(1);
    answer(0);
    expect(fresh, 3);
  }

  private Mono<Integer> start(int value) {
    return Mono.fromFuture(device.call(SAME, value).toFuture(), true);
  }

  private void answer(int slot) {
    awaitRequest(slot);
    writeResponse(slot);
    finish(slot, BASE + ring.responseOffset(slot));
  }

  private void writeResponse(int slot) {
    memory.put(ring.responseOffset(slot), memory, ring.requestOffset(slot), ring.slotSize());
    memory.putInt(ring.responseOffset(slot), PlainFrame.RESPONSE_MAGIC);
    memory.putInt(ring.responseOffset(slot) + Integer.BYTES, 0);
  }

  private void finish(int slot, long responseFlag) {
    awaitRequest(slot);
    assertThat(flag(ring.responseFlagOffset(slot))).isZero();
    FLAGS.setRelease(memory, ring.requestFlagOffset(slot), 0L);
    if (responseFlag != 0) {
      FLAGS.setRelease(memory, ring.responseFlagOffset(slot), responseFlag);
    }
  }

  private void awaitRequest(int slot) {
    until(() -> flag(ring.requestFlagOffset(slot)) == BASE + ring.requestOffset(slot));
  }

  private long flag(int offset) {
    return (long) FLAGS.getAcquire(memory, offset);
  }
}
