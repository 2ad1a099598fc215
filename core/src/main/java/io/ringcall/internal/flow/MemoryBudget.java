package io.ringcall.internal.flow;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The one ledger of the heap that a server's or a device's connections hold for messages. It has
 * two columns.
 *
 * <p><b>Claims</b> are for large messages that the peer can be made to wait with. A message takes
 * its whole size before any of it is accepted, so half-received ones cannot deadlock, and claims
 * are granted in order, so a big one is not starved. They are guarded by a lock, which one-slot
 * calls never meet.
 *
 * <p>The <b>backlog</b> is what cannot wait: frames and messages that the link has not taken, and
 * what has arrived and is held. Each connection books it through its {@link MemoryAccount}.
 *
 * <p>Thread-safe.
 */
public final class MemoryBudget {
  final long limit;
  final AtomicLong backlog = new AtomicLong();

  private final Set<Claim> waiting = new LinkedHashSet<>();
  private long claimed;
  private long longLivedBytes;

  public MemoryBudget(long limit) {
    this.limit = limit;
  }

  /** The bytes in both columns. */
  public synchronized long heldBytes() {
    return claimed + backlog.get();
  }

  /**
   * Claims memory. {@code onGranted} runs later, on any thread, and only if the claim had to wait.
   *
   * @param longLived whether the claim lasts as long as a stream, which need never end
   * @return null if the claim is long-lived, and such claims would then hold over half of the limit
   */
  synchronized @Nullable Claim claim(long bytes, boolean longLived, Runnable onGranted) {
    if (longLived && longLivedBytes > 0 && longLivedBytes + bytes > limit / 2) {
      return null;
    }
    Claim claim = new Claim(Math.min(bytes, limit), longLived, onGranted);
    longLivedBytes += longLived ? claim.bytes : 0;
    if (waiting.isEmpty() && claimed + claim.bytes <= limit) {
      claimed += claim.bytes;
      claim.immediate = true;
    } else {
      waiting.add(claim);
    }
    return claim;
  }

  private synchronized List<Claim> giveBack(Claim claim) {
    if (claim.holders == 0 || --claim.holders > 0) {
      return List.of();
    }
    longLivedBytes -= claim.longLived ? claim.bytes : 0;
    if (!waiting.remove(claim)) {
      claimed -= claim.bytes;
    }
    List<Claim> granted = new ArrayList<>(0);
    for (Iterator<Claim> oldestFirst = waiting.iterator(); oldestFirst.hasNext(); ) {
      Claim next = oldestFirst.next();
      if (claimed + next.bytes > limit) {
        break;
      }
      claimed += next.bytes;
      oldestFirst.remove();
      granted.add(next);
    }
    return granted;
  }

  /** One message's share, granted or waiting. Each holder releases it once. */
  public final class Claim {
    private final long bytes;
    private final boolean longLived;
    private final Runnable onGranted;
    private int holders = 1;
    private boolean immediate;

    private Claim(long bytes, boolean longLived, Runnable onGranted) {
      this.longLived = longLived;
      this.bytes = bytes;
      this.onGranted = onGranted;
    }

    boolean wasGrantedAtOnce() {
      return immediate;
    }

    /** Adds a holder, unless the last has gone. */
    public void retain() {
      synchronized (MemoryBudget.this) {
        if (holders > 0) {
          holders++;
        }
      }
    }

    public void release() {
      giveBack(this).forEach(granted -> granted.onGranted.run());
    }
  }
}
