package io.ringcall.roce.internal;

/**
 * Tells a caller's new requests from old ones. An unreliable queue pair passes on duplicates and
 * latecomers, and the immediate gives only the slot, in which a step back looks like a leap ahead.
 * So the request ids decide, as in a replay window: they must rise, though a caller with several
 * threads may send them a little out of order. A caller that gives every request the same id is
 * followed by position alone.
 */
final class RequestOrder {
  /** The request has been delivered, or reported lost, before. */
  static final int OLD = -1;

  private static final int WINDOW = 8192;

  private final int slotMask;
  private final long[] seen = new long[WINDOW / Long.SIZE];

  private boolean started;
  private boolean idsRepeat;
  private int nextSlot;
  private int newestId;
  private int newestIdSlot;

  RequestOrder(int slots) {
    slotMask = slots - 1;
  }

  /** Returns how many requests were lost just before this one, or {@link #OLD}. */
  int admit(int slot, int id) {
    int lost = (slot - nextSlot) & slotMask;
    int ahead = started ? id - newestId : WINDOW;
    if (ahead > 0) {
      // Requests reported as lost, and so as not run, must not run when they turn up late.
      for (int back = Math.min(ahead, WINDOW) - 1; back >= 0; back--) {
        mark(id - back, back == 0 || lost > 0);
      }
      started = true;
      idsRepeat = false;
      newestId = id;
      newestIdSlot = slot;
    } else if (ahead == 0) {
      // A duplicate would have come to the same slot.
      idsRepeat |= lost == 0 && slot != newestIdSlot;
      if (!idsRepeat || (lost > 0 && lost == slotMask)) {
        return OLD;
      }
    } else if (lost == 0 && ahead > -WINDOW && !isMarked(id)) {
      mark(id, true);
    } else {
      return OLD;
    }
    nextSlot = (slot + 1) & slotMask;
    return lost;
  }

  /** For a frame too short to run, which is answered only if it is the next in the ring. */
  int admitWithoutId(int slot) {
    if (slot != nextSlot) {
      return OLD;
    }
    nextSlot = (slot + 1) & slotMask;
    return 0;
  }

  private boolean isMarked(int id) {
    return (seen[word(id)] & 1L << id) != 0;
  }

  private void mark(int id, boolean used) {
    int word = word(id);
    seen[word] = used ? seen[word] | 1L << id : seen[word] & ~(1L << id);
  }

  private static int word(int id) {
    return (id & (WINDOW - 1)) / Long.SIZE;
  }
}
