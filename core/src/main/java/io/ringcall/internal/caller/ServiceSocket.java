package io.ringcall.internal.caller;

import io.ringcall.Dialect;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Scheme.Trait;
import io.ringcall.internal.config.Settings;
import org.jspecify.annotations.Nullable;

/**
 * What one connection's unanswered datagrams may take of the service's receive buffer, which
 * CUDA-Q's service never enlarges. Owned by the loop.
 */
final class ServiceSocket {
  // Linux's default receive buffer, less the quarter that it may count as used after reading it.
  private static final int BUFFER_BYTES = 212_992 * 3 / 4;
  private static final int DATAGRAM_OVERHEAD = 1024;

  private final int largestCharge;

  /** A ring, oldest first, as replies come in the order of their requests. */
  private final int[] charges;

  private int oldest;
  private int count;
  private int charged;

  private ServiceSocket(int slots, int slotSize) {
    this.largestCharge = chargeFor(slotSize);
    this.charges = new int[slots];
  }

  /** Null if requests wait in no such buffer, or the user has said that it is large enough. */
  static @Nullable ServiceSocket of(Settings settings) {
    return settings.scheme().has(Trait.DATAGRAMS) && !settings.get(Option.WHOLE_RING)
        ? new ServiceSocket(settings.slots(Dialect.PLAIN), settings.slotSize(Dialect.PLAIN))
        : null;
  }

  /** A request's length is known only once it is in the link, so this allows for a whole slot. */
  boolean hasRoom() {
    return count == 0 || charged + largestCharge <= BUFFER_BYTES;
  }

  void onSent(int frameLength) {
    int charge = chargeFor(frameLength);
    charges[(oldest + count++) % charges.length] = charge;
    charged += charge;
  }

  void onAnswered() {
    charged -= charges[oldest];
    oldest = (oldest + 1) % charges.length;
    count--;
  }

  // Linux charges a datagram its length, rounded up to a power of two, and its own bookkeeping.
  private static int chargeFor(int length) {
    return 2 * length + DATAGRAM_OVERHEAD;
  }
}
