package io.ringcall.internal.cudaq;

import java.util.Objects;

/** The offsets in a slot-flag ring, of which {@code SlotRing} has a diagram. */
public final class FlagLayout {
  private final int slots;
  private final int slotSize;
  private final int flagBytes;

  public FlagLayout(int slots, int slotSize) {
    this.slots = slots;
    this.slotSize = slotSize;
    this.flagBytes = Pages.roundUp(slots * Long.BYTES);
  }

  public int slots() {
    return slots;
  }

  public int slotSize() {
    return slotSize;
  }

  public int totalLength() {
    return 2 * (flagBytes + slots * slotSize);
  }

  public int requestFlagOffset(int slot) {
    return Objects.checkIndex(slot, slots) * Long.BYTES;
  }

  public int responseFlagOffset(int slot) {
    return flagBytes + requestFlagOffset(slot);
  }

  public int requestOffset(int slot) {
    return 2 * flagBytes + Objects.checkIndex(slot, slots) * slotSize;
  }

  public int responseOffset(int slot) {
    return requestOffset(slot) + slots * slotSize;
  }
}
