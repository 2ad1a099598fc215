package io.ringcall.server;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A server's memory for large arguments. A message takes its whole size before any of it is
 * accepted, so half-received ones cannot deadlock; claims are granted in order, so a big one is not
 * starved. Thread-safe by a lock, which one-slot calls never meet.
 */
final class Budget {
  private final long limit;
  private final Set<Claim> waiting = new LinkedHashSet<>();
  private long used;
  private long claimedByStreams;

  Budget(long limit) {
    this.limit = limit;
  }

  synchronized long used() {
    return used;
  }

  /**
   * Claims memory. {@code onGranted} runs later, on any thread, and only if the claim had to wait.
   *
   * @return null for a stream that would bring those of streams, which need never end, past half
   */
  synchronized @Nullable Claim claim(long bytes, boolean forStream, Runnable onGranted) {
    if (forStream && claimedByStreams > 0 && claimedByStreams + bytes > limit / 2) {
      return null;
    }
    Claim claim = new Claim(Math.min(bytes, limit), forStream, onGranted);
    claimedByStreams += forStream ? claim.bytes : 0;
    if (waiting.isEmpty() && used + claim.bytes <= limit) {
      used += claim.bytes;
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
    claimedByStreams -= claim.forStream ? claim.bytes : 0;
    if (!waiting.remove(claim)) {
      used -= claim.bytes;
    }
    List<Claim> granted = new ArrayList<>(0);
    for (Iterator<Claim> oldestFirst = waiting.iterator(); oldestFirst.hasNext(); ) {
      Claim next = oldestFirst.next();
      if (used + next.bytes > limit) {
        break;
      }
      used += next.bytes;
      oldestFirst.remove();
      granted.add(next);
    }
    return granted;
  }

  /** One message's share, granted or waiting. Each holder releases it once. */
  final class Claim {
    private final long bytes;
    private final boolean forStream;
    private final Runnable onGranted;
    private int holders = 1;
    private boolean immediate;

    private Claim(long bytes, boolean forStream, Runnable onGranted) {
      this.forStream = forStream;
      this.bytes = bytes;
      this.onGranted = onGranted;
    }

    boolean wasGrantedAtOnce() {
      return immediate;
    }

    /** Adds a holder, unless the last has gone. */
    void retain() {
      synchronized (Budget.this) {
        if (holders > 0) {
          holders++;
        }
      }
    }

    void release() {
      giveBack(this).forEach(granted -> granted.onGranted.run());
    }
  }
}
