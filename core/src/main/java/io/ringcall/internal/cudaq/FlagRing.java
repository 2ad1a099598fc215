package io.ringcall.internal.cudaq;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Set;

/**
 * The caller's side of a {@code SlotRing}. It outlives each link, because the dispatcher keeps its
 * place when a connection is reset. Owned by the loop, once the session has started.
 */
public final class FlagRing {
  /** What has become of the oldest request. */
  enum RequestState {
    PENDING,
    ANSWERED,
    FAILED,
    DROPPED
  }

  final FlagLayout layout;
  final ByteBuffer memory;

  private final int[] functionIds;
  private long baseAddress;
  private int next;
  private int oldest;
  private int inFlight;

  public FlagRing(FlagLayout layout, ByteBuffer memory, Set<String> functions) {
    if (functions.isEmpty()) {
      throw new IllegalArgumentException("its function table is empty, and needs at least one");
    }
    this.layout = layout;
    this.memory = memory;
    this.functionIds =
        functions.stream()
            .mapToInt(name -> DeviceFunction.of(name, Codec.none(), Codec.none()).id())
            .sorted()
            .toArray();
  }

  public void setBaseAddress(long address) {
    baseAddress = address;
  }

  boolean serves(int functionId) {
    return Arrays.binarySearch(functionIds, functionId) >= 0;
  }

  int inFlight() {
    return inFlight;
  }

  boolean isFull() {
    return inFlight == layout.slots();
  }

  int nextRequest() {
    return layout.requestOffset(next);
  }

  void publish() {
    SlotFlag.set(memory, layout.requestFlagOffset(next), baseAddress + nextRequest());
    next = after(next);
    inFlight++;
  }

  RequestState oldestOutcome() {
    if (!isTaken(oldest)) {
      return RequestState.PENDING;
    }
    // A dispatcher may clear the request's flag before it sets the response's. So only its having
    // moved on, seen before the response's flag is read, shows that no response will come.
    boolean movedOn = inFlight > 1 && isTaken(after(oldest));
    long flag = oldestFlag();
    if (flag == SlotFlag.FREE) {
      return movedOn ? RequestState.DROPPED : RequestState.PENDING;
    }
    if (flag == SlotFlag.IN_PROGRESS) {
      return RequestState.PENDING;
    }
    return SlotFlag.isError(flag) ? RequestState.FAILED : RequestState.ANSWERED;
  }

  long oldestFlag() {
    return SlotFlag.get(memory, layout.responseFlagOffset(oldest));
  }

  int oldestResponse() {
    return layout.responseOffset(oldest);
  }

  void releaseOldest() {
    SlotFlag.set(memory, layout.responseFlagOffset(oldest), SlotFlag.FREE);
    oldest = after(oldest);
    inFlight--;
  }

  private boolean isTaken(int slot) {
    return SlotFlag.get(memory, layout.requestFlagOffset(slot)) == SlotFlag.FREE;
  }

  private int after(int slot) {
    return slot + 1 == layout.slots() ? 0 : slot + 1;
  }
}
