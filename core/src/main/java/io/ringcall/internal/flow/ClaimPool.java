package io.ringcall.internal.flow;

import io.ringcall.internal.wire.NativeFrame;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Memory for things that can wait for it. Each takes its whole size at once, so half-served ones
 * cannot deadlock, and claims are granted in order, so a big one is not starved. Thread-safe by a
 * lock, which one-slot calls never meet.
 */
public final class ClaimPool {
  private static final int SHARE_FOR_SMALL_CLAIMS = 8;

  /** What the messages of running calls have decoded to, beyond their own size. */
  final Allowance decoded;

  private final long limit;
  private final Set<Claim> waiting = new LinkedHashSet<>();
  private long claimed;
  private long smallBytes;

  /** The long-lived claims that have been made, and those of them that have been granted. */
  private long longLivedAsked;

  private long longLivedGranted;

  public ClaimPool(long limit) {
    this.limit = limit;
    this.decoded = new Allowance(limit);
  }

  synchronized long claimed() {
    return claimed;
  }

  /** Whether a claim of this size would be granted at once, and keep nobody waiting. */
  synchronized boolean hasSpare(long bytes) {
    return waiting.isEmpty() && claimed + bytes <= limit;
  }

  /**
   * Claims memory. {@code onGranted} runs later, on any thread, and only if the claim must wait.
   */
  public Claim claim(long bytes, Runnable onGranted) {
    return Objects.requireNonNull(claim(bytes, false, false, onGranted));
  }

  /**
   * Claims memory for a message.
   *
   * @param longLived whether it is held as long as a stream is open, which may be for ever
   * @param promised whether the peer has been promised the memory, so that the claim cannot wait
   * @return null if it is long-lived, and such claims would then hold over half of the limit
   */
  synchronized @Nullable Claim claim(
      long bytes, boolean longLived, boolean promised, Runnable onGranted) {
    if (longLived && longLivedAsked > 0 && longLivedAsked + bytes > limit / 2) {
      return null;
    }
    Claim claim = new Claim(bytes, longLived, onGranted);
    longLivedAsked += longLived ? claim.bytes : 0;
    // A small claim may pass the line, within a share of its own, so that big ones do not hold it
    // up.
    claim.immediate =
        promised
            || (waiting.isEmpty() && fits(claim))
            || (claim.isSmall() && smallBytes + claim.bytes <= limit / SHARE_FOR_SMALL_CLAIMS);
    if (claim.immediate) {
      book(claim, claim.bytes);
    } else {
      waiting.add(claim);
    }
    return claim;
  }

  // Open streams may never give their memory back, so nothing waits for theirs alone.
  private boolean fits(Claim claim) {
    return claimed + claim.bytes <= limit || claimed == longLivedGranted;
  }

  private void book(Claim claim, long change) {
    claimed += change;
    smallBytes += claim.isSmall() ? change : 0;
    longLivedGranted += claim.longLived ? change : 0;
  }

  private synchronized List<Claim> giveBack(Claim claim) {
    if (claim.holders == 0 || --claim.holders > 0) {
      return List.of();
    }
    longLivedAsked -= claim.longLived ? claim.bytes + claim.decodedBytes : 0;
    decoded.add(claim.longLived ? 0 : -claim.decodedBytes);
    if (!waiting.remove(claim)) {
      book(claim, -claim.bytes);
    }
    List<Claim> granted = new ArrayList<>(0);
    for (Iterator<Claim> oldestFirst = waiting.iterator(); oldestFirst.hasNext(); ) {
      Claim next = oldestFirst.next();
      if (!fits(next)) {
        break;
      }
      book(next, next.bytes);
      oldestFirst.remove();
      granted.add(next);
    }
    return granted;
  }

  /** One share of the pool, granted or waiting. Each holder releases it once. */
  public final class Claim {
    private final long bytes;
    private final boolean longLived;
    private final Runnable onGranted;
    private long decodedBytes;
    private int holders = 1;
    private boolean immediate;

    private Claim(long bytes, boolean longLived, Runnable onGranted) {
      this.bytes = Math.min(bytes, limit);
      this.longLived = longLived;
      this.onGranted = onGranted;
    }

    boolean wasGrantedAtOnce() {
      return immediate;
    }

    public boolean isGranted() {
      synchronized (ClaimPool.this) {
        return !waiting.contains(this);
      }
    }

    /**
     * Its message has become objects that take this much more than it, and last as long as the
     * claim.
     */
    public void onDecoded(long extraBytes) {
      synchronized (ClaimPool.this) {
        if (holders > 0 && decodedBytes == 0) {
          decodedBytes = extraBytes;
          longLivedAsked += longLived ? decodedBytes : 0;
          decoded.add(longLived ? 0 : decodedBytes);
        }
      }
    }

    /** Adds a holder, unless the last has gone. */
    public void retain() {
      synchronized (ClaimPool.this) {
        if (holders > 0) {
          holders++;
        }
      }
    }

    public void release() {
      giveBack(this).forEach(granted -> granted.onGranted.run());
    }

    private boolean isSmall() {
      return bytes <= NativeFrame.EAGER_LIMIT && !longLived;
    }
  }
}
