package io.ringcall.internal.buffer;

import io.ringcall.internal.Log;
import io.ringcall.internal.link.Segment;
import io.ringcall.internal.link.SharedMemory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The memory behind a buffer and its slices, and which of it is on loan. Loans of the same bytes
 * are granted in turn if either writes, so that a call that was given up cannot write under its
 * successor. Thread-safe; no callback runs under its lock.
 */
final class Block {
  private static final AtomicLong IDS = new AtomicLong();

  /** The home of a freed block, so that a closed buffer that is still reachable holds no memory. */
  private static final Home NOWHERE = new Home(() -> ByteBuffer.allocate(0));

  static final String WITHHELD =
      "a service that was writing to these bytes never said that it had stopped; allocate another buffer";

  static final String TRUNCATED = "the buffer's file was truncated; allocate another buffer";

  /** The memory, and its name on the wire. A block that moves gets a new one. */
  record Home(long id, Segment segment) {
    Home(Segment segment) {
      this(IDS.incrementAndGet(), segment);
    }
  }

  /** One call's hold on some of the bytes. */
  static final class Hold {
    final int offset;
    final int length;
    final boolean writes;
    private final Object call;
    private final Runnable onTurn;
    private volatile boolean granted;
    private volatile boolean withheld;

    /**
     * {@code onTurn} runs, on any thread, if a hold that had to wait is granted or never can be.
     */
    Hold(Object call, int offset, int length, boolean writes, Runnable onTurn) {
      this.call = call;
      this.offset = offset;
      this.length = length;
      this.writes = writes;
      this.onTurn = onTurn;
    }

    boolean isGranted() {
      return granted;
    }

    private boolean overlaps(int from, int bytes) {
      return Math.max(offset, from) < Math.min(offset + length, from + bytes);
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean keepsOut(Hold later) {
      return (writes || later.writes) && call != later.call && overlaps(later.offset, later.length);
    }
  }

  private record AwaitedReturn(
      int offset, int length, CompletableFuture<@Nullable Void> returned) {}

  final int size;
  final boolean writable;
  private final @Nullable SharedMemory source;
  private final Consumer<Segment> onFreed;
  private final List<Hold> holds = new ArrayList<>(0);
  private final List<AwaitedReturn> waiters = new ArrayList<>(0);

  /** What each connection that knows the present home does when that is given up. */
  private final List<Runnable> forgetters = new ArrayList<>(0);

  private volatile Home home;
  private boolean viewed;
  private boolean closed;
  private boolean freed;

  /**
   * Makes a block that nobody has on loan.
   *
   * @param source where it can get another home, or null
   * @param onFreed runs once, when it is closed and no longer on loan
   */
  Block(
      Segment segment, boolean writable, @Nullable SharedMemory source, Consumer<Segment> onFreed) {
    this.size = segment.bytes().capacity();
    this.home = new Home(segment);
    this.writable = writable;
    this.source = source;
    this.onFreed = onFreed;
  }

  Home home() {
    return home;
  }

  /** Null once it is closed. */
  synchronized @Nullable ByteBuffer view(int offset, int length) {
    if (closed) {
      return null;
    }
    viewed = true;
    ByteBuffer view = home.segment.bytes().slice(offset, length);
    return (writable ? view : view.asReadOnlyBuffer()).order(ByteOrder.LITTLE_ENDIAN);
  }

  synchronized boolean wasViewed() {
    return viewed;
  }

  /** Adds a hold, granted or waiting. Returns why it cannot be added, or null. */
  synchronized @Nullable String lend(Hold hold) {
    if (closed) {
      return "the buffer is closed";
    } else if (hold.writes && !writable) {
      return "the buffer was lent for reading, and cannot be lent on for writing";
    } else if (isWithheld(hold.offset, hold.length)) {
      return WITHHELD;
    }
    holds.add(hold);
    hold.granted = isTurnOf(hold);
    return null;
  }

  void release(Hold hold) {
    change(() -> holds.remove(hold));
  }

  /**
   * Ends a hold whose service may go on writing. The block leaves its memory to that service if it
   * can. It cannot if there are other bytes, which the user may be writing just now, and then these
   * bytes are never lent again. Blocks.
   */
  void abandon(Hold hold) {
    Segment fresh = mayMove(hold) ? copy() : null;
    if (fresh == null) {
      change(() -> hold.withheld = true);
      return;
    }
    Segment old = home.segment;
    home = new Home(fresh);
    takeForgetters().forEach(Runnable::run);
    release(hold);
    Housekeeping.discard(old);
  }

  private synchronized boolean mayMove(Hold hold) {
    return !closed && hold.length == size && holds.stream().filter(Hold::isGranted).count() == 1;
  }

  private @Nullable Segment copy() {
    Segment old = home.segment;
    try {
      Segment fresh = source == null ? null : source.allocate(size);
      if (fresh != null && !old.isTruncated()) {
        fresh.bytes().put(0, old.bytes(), 0, size);
      }
      return fresh;
    } catch (IOException | InternalError e) {
      Log.warn("could not move a shared buffer away from a service that may still write: " + e);
      return null;
    }
  }

  synchronized boolean isOnLoan(int offset, int length) {
    return holds.stream().anyMatch(hold -> hold.overlaps(offset, length));
  }

  synchronized boolean isWithheld(int offset, int length) {
    for (Hold hold : holds) {
      if (hold.withheld && hold.overlaps(offset, length)) {
        return true;
      }
    }
    return false;
  }

  CompletableFuture<@Nullable Void> returned(int offset, int length) {
    AwaitedReturn waiter = new AwaitedReturn(offset, length, new CompletableFuture<>());
    change(
        () -> {
          waiters.removeIf(cancelled -> cancelled.returned.isDone());
          waiters.add(waiter);
        });
    return waiter.returned;
  }

  /** Only while the connection has a hold that is granted, so that the home cannot change. */
  synchronized void addForgetter(Runnable forget) {
    forgetters.add(forget);
  }

  synchronized void removeForgetter(Runnable forget) {
    forgetters.remove(forget);
  }

  private synchronized List<Runnable> takeForgetters() {
    List<Runnable> taken = List.copyOf(forgetters);
    forgetters.clear();
    return taken;
  }

  void close() {
    change(() -> closed = true);
  }

  /** Makes a change under the lock, and then tells whoever waited for it. */
  private void change(Runnable change) {
    List<Runnable> news = new ArrayList<>(0);
    synchronized (this) {
      change.run();
      boolean inUse = false;
      for (Hold hold : holds) {
        inUse |= !hold.withheld;
        if (!hold.granted) {
          hold.granted = isTurnOf(hold);
          if (hold.granted || isWithheld(hold.offset, hold.length)) {
            news.add(hold.onTurn);
          }
        }
      }
      if (closed && !inUse && !freed) {
        freed = true;
        news.addAll(takeForgetters());
        Segment segment = home.segment;
        home = NOWHERE;
        news.add(() -> onFreed.accept(segment));
      }
      waiters.removeIf(waiter -> settle(waiter, news));
    }
    news.forEach(Runnable::run);
  }

  private boolean settle(AwaitedReturn waiter, List<Runnable> news) {
    if (isWithheld(waiter.offset, waiter.length)) {
      return news.add(
          () -> waiter.returned.completeExceptionally(new IllegalStateException(WITHHELD)));
    }
    return !isOnLoan(waiter.offset, waiter.length)
        && news.add(() -> waiter.returned.complete(null));
  }

  private boolean isTurnOf(Hold hold) {
    for (int i = 0, earlier = holds.indexOf(hold); i < earlier; i++) {
      if (holds.get(i).keepsOut(hold)) {
        return false;
      }
    }
    return true;
  }
}
