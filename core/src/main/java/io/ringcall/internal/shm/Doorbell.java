package io.ringcall.internal.shm;

import static io.ringcall.internal.shm.RingLayout.WORD;

import io.ringcall.internal.shm.RingLayout.Side;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;

/**
 * Decides when one end must wake the other. Owned by one thread.
 *
 * <p>An end that stops polling writes its nap word, fences, and looks at the rings once more. An
 * end that has published something fences, and reads the other's nap word. So at least one sees the
 * other. Naps are numbered so that the waker need not write to the word: while both ends are busy
 * its line stays in both caches.
 */
public final class Doorbell {
  /** Set in a sleeper's word if a new frame must wake it. */
  public static final int FRAME = 1;

  /** Set in a sleeper's word if room in its outgoing ring must wake it. */
  public static final int ROOM = 2;

  private static final long AWAKE = 0;
  private static final int NAP_NUMBER_SHIFT = 2;

  private final ByteBuffer memory;
  private final int ownNapOffset;
  private final int peerNapOffset;

  private long naps;
  private long lastNapEnded;

  public Doorbell(ByteBuffer memory, RingLayout layout, Side side) {
    this.memory = memory;
    this.ownNapOffset = layout.napOffset(side);
    this.peerNapOffset = layout.napOffset(side.other());
  }

  /**
   * Asks the peer for one wake-up, at the first of these events. Check for them again before
   * sleeping.
   */
  public void arm(int events) {
    WORD.setRelease(memory, ownNapOffset, ++naps << NAP_NUMBER_SHIFT | events);
    VarHandle.fullFence();
  }

  public void disarm() {
    WORD.setRelease(memory, ownNapOffset, AWAKE);
  }

  /** Whether the peer must be woken for an event just published. True once for each nap. */
  public boolean mustRing(int event) {
    VarHandle.fullFence();
    long nap = (long) WORD.getAcquire(memory, peerNapOffset);
    if ((nap & event) == 0 || nap == lastNapEnded) {
      return false;
    }
    lastNapEnded = nap;
    return true;
  }
}
