package io.ringcall.internal.cudaq;

import java.util.Objects;

/** The offsets in a slot-flag ring, of which {@code SlotRing} has a diagram. */
public final class FlagLayout {
  public static final int PAGE = 4096;

  private final int slots;
  private final int slotSize;
  private final int flagBytes;

  public FlagLayout(int slots, int slotSize) {
    this.slots = slots;
    this.slotSize = slotSize;
    this.flagBytes = wholePages(slots * Long.BYTES);
  }

  public int slots() {
    return slots;
  }

  public int slotSize() {
    return slotSize;
  }

  public int totalLength() {
    return wholePages(2 * (flagBytes + slots * slotSize));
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

  private static int wholePages(int bytes) {
    return (bytes + PAGE - 1) & -PAGE;
  }
}
