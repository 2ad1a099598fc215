package io.ringcall.cudaq;

import static io.ringcall.internal.wire.PlainFrame.HEADER_LENGTH;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.internal.Log;
import io.ringcall.internal.cudaq.SlotFlag;
import io.ringcall.internal.wire.PlainFrame;
import io.ringcall.internal.wire.Status;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A worker, its slot, and the call that it has been launched on. Owned by the pool's loop between
 * {@link #start} and {@link #stop}.
 */
final class WorkerRunner {
  final Worker worker;
  final String function;
  final WorkerSlot slot;

  /** The queues from which this worker may take calls. */
  final List<WorkerQueue> queues = new ArrayList<>();

  private final int index;
  private final ByteBuffer memory;
  private final NativeHold hold = new NativeHold();

  private int functionId;
  private int requestId;
  private int requestEnd;
  private boolean busy;
  private boolean queryFailureLogged;

  /** Null once it has been answered, which may be before the worker ends. */
  private @Nullable WorkerCall call;

  WorkerRunner(Worker worker, int index, int slotSize) {
    this.worker = worker;
    this.function = worker.function();
    this.index = index;
    this.slot = new WorkerSlot(slotSize);
    this.memory = slot.memory();
  }

  void start() {
    functionId = DeviceFunction.of(function, Codec.none(), Codec.none()).id();
    hold.begin(slot);
    long base = worker.start(slot);
    memory
        .putLong(WorkerSlot.MAILBOX, base + WorkerSlot.CONTEXT)
        .position(WorkerSlot.CONTEXT)
        .putLong(base + WorkerSlot.REQUEST)
        .putLong(base + slot.responseOffset)
        .putLong(base + WorkerSlot.FLAG)
        .putLong(base + slot.responseOffset)
        .putLong(slot.slotSize());
  }

  /** May block, so never on the loop. */
  void stop() {
    try {
      worker.stop();
      hold.end();
    } catch (Throwable e) {
      Log.error(this + " failed to stop, so its slot is kept", e);
    }
  }

  boolean isBusy() {
    return busy;
  }

  /** Even a launch that fails leaves it busy, until {@link #poll} finds that nothing runs. */
  void launch(WorkerCall next) {
    busy = true;
    writeRequest(next.arguments);
    SlotFlag.set(memory, WorkerSlot.FLAG, SlotFlag.IN_PROGRESS);
    try {
      int code = worker.launch();
      if (code == 0) {
        call = next;
      } else {
        failWithCode(next, "could not be launched: code", code);
      }
    } catch (Throwable e) {
      next.fail(e);
    }
  }

  /** Of a busy one. Returns whether it has answered or ended since the last poll. */
  boolean poll() {
    // Asked before the flag is read, or a worker that answers and ends in between would seem mute.
    busy = isRunning();
    WorkerCall launched = call;
    long flag = SlotFlag.get(memory, WorkerSlot.FLAG);
    if (launched == null || (busy && flag == SlotFlag.IN_PROGRESS)) {
      return !busy;
    }
    call = null;
    if (flag == SlotFlag.IN_PROGRESS) {
      launched.fail(Status.HANDLER_FAILED, this + " ended without setting its flag");
    } else if (SlotFlag.isError(flag)) {
      failWithCode(launched, "set the error flag: code", SlotFlag.errorCode(flag));
    } else {
      answer(launched);
    }
    return true;
  }

  /** Takes the call that has waited longest for it, if any. */
  @Nullable WorkerCall takeOldest() {
    WorkerQueue first = null;
    long oldest = Long.MAX_VALUE;
    for (int i = 0; i < queues.size(); i++) {
      WorkerCall head = queues.get(i).waiting.peek();
      if (head != null && head.sequence < oldest) {
        oldest = head.sequence;
        first = queues.get(i);
      }
    }
    return first == null ? null : first.waiting.remove();
  }

  /** Fails its call, if that is still unanswered. The worker goes on. */
  void abandon(String why) {
    if (call != null) {
      call.fail(Status.ABORTED, why);
      call = null;
    }
  }

  private void writeRequest(byte[] arguments) {
    int payload = WorkerSlot.REQUEST + HEADER_LENGTH;
    PlainFrame.putHeader(
        memory,
        WorkerSlot.REQUEST,
        PlainFrame.REQUEST_MAGIC,
        functionId,
        arguments.length,
        ++requestId,
        0);
    memory.put(payload, arguments);
    // A worker that reads past its arguments must not find another caller's.
    for (int at = payload + arguments.length; at < requestEnd; at++) {
      memory.put(at, (byte) 0);
    }
    requestEnd = payload + arguments.length;
  }

  private boolean isRunning() {
    try {
      return worker.isRunning();
    } catch (Throwable e) {
      if (!queryFailureLogged) {
        queryFailureLogged = true;
        Log.error(this + " cannot say whether it runs, so it counts as running (logged once)", e);
      }
      return true;
    }
  }

  private void answer(WorkerCall launched) {
    int at = slot.responseOffset;
    int status = PlainFrame.code(memory, at);
    long length = PlainFrame.payloadLength(memory, at);
    int capacity = slot.slotSize() - HEADER_LENGTH;
    if (PlainFrame.magic(memory, at) != PlainFrame.RESPONSE_MAGIC
        || PlainFrame.id(memory, at) != requestId) {
      launched.fail(
          Status.HANDLER_FAILED, this + " wrote a response without its magic or its request's id");
    } else if (status != Status.OK) {
      failWithCode(launched, "answered with status", status);
    } else if (length > capacity) {
      launched.fail(
          Status.RESULT_TOO_LARGE,
          "the result of %s takes %d bytes, and its slot holds %d (its pool's slot-size, less %d)"
              .formatted(this, length, capacity, HEADER_LENGTH));
    } else {
      byte[] result = new byte[(int) length];
      memory.get(at + HEADER_LENGTH, result);
      launched.succeed(result);
    }
  }

  // Negative statuses are Ringcall's own, and some would tell the caller that a retry is safe.
  private void failWithCode(WorkerCall failed, String what, long code) {
    int status = code > 0 && code <= Integer.MAX_VALUE ? (int) code : Status.HANDLER_FAILED;
    failed.fail(status, this + " " + what + " " + code);
  }

  @Override
  public String toString() {
    return "worker " + index + " (" + function + ")";
  }
}
