package io.ringcall.internal.flow;

import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The one ledger of the heap that a server's or a device's connections hold for calls. Its columns
 * are all measured against {@link #limit}, the option {@code message-budget}. Each connection books
 * its part through a {@link MemoryAccount}. Thread-safe.
 */
public final class MemoryBudget {
  private static final long MAX_DEFAULT_FOR_SERVER = 256L << 20;
  private static final long MAX_DEFAULT_FOR_DEVICE = 64L << 20;
  private static final int HEAP_SHARE = 8;

  public final long limit;

  /** Large messages that arrive, from their announcement until their handler is done with them. */
  final ClaimPool claims;

  /** What those have decoded to. No more of them are decoded while it is full. */
  public final Allowance decoded;

  /** The bytes that callers may send without first asking for a claim. */
  final Allowance uploadWindows;

  final AtomicInteger uploadWindowHolders = new AtomicInteger();

  /** Frames and encoded messages that their link has not taken. */
  final Allowance unsent;

  /** What has arrived or been made, and waits: requests, and results that are not yet encoded. */
  final AtomicLong held = new AtomicLong();

  /** Items that have been asked of their sources and not yet sent, by their expected size. */
  final Allowance ahead;

  /**
   * The same for the results that {@code callEach} has not delivered. Items must not wait for
   * these, whose subscriber may be the very stream that waits.
   */
  public final Allowance resultsAhead;

  /** How large each function's results have lately been, for those that have had large ones. */
  public final ExpectedSizes resultSizes = new ExpectedSizes();

  /** The same for the items that this end sends. */
  public final ExpectedSizes itemSizes = new ExpectedSizes();

  public MemoryBudget(long limit) {
    this.limit = limit;
    this.claims = new ClaimPool(limit);
    this.decoded = claims.decoded;
    this.uploadWindows = new Allowance(limit / 2);
    this.unsent = new Allowance(2 * limit);
    this.ahead = new Allowance(limit);
    this.resultsAhead = new Allowance(limit);
  }

  /** The option {@code message-budget}, or else a share of the heap that holds one message. */
  public static long limitOf(Settings settings) {
    long most = settings.isServer() ? MAX_DEFAULT_FOR_SERVER : MAX_DEFAULT_FOR_DEVICE;
    long ofHeap = Math.min(Runtime.getRuntime().maxMemory() / HEAP_SHARE, most);
    return settings
        .find(Option.MESSAGE_BUDGET)
        .orElse(Math.max(ofHeap, settings.get(Option.MAX_MESSAGE)));
  }

  /** The bytes that are really held, which leaves out those that are only promised or expected. */
  public long heldBytes() {
    return claims.claimed() + decoded.used() + unsent.used() + held.get();
  }
}
