package io.ringcall.internal.buffer;

import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.Status;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Bounds the memory that a server maps, registers or sets aside for its callers' buffers. Memory
 * that is only kept for the next call makes way for whoever needs it. Thread-safe.
 */
public final class BufferBudget {
  /** What the smallest buffer counts as, since each also takes a mapping or a key. */
  static final int MIN_CHARGE = 64 * 1024;

  private static final long SHORTAGE_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final long limit;
  private final LongSupplier clock;
  private final Set<Charge> idle = new LinkedHashSet<>();
  private long used;
  private long idleBytes;

  /** What may be used before idle memory makes way. Below the limit if direct memory ran out. */
  private long room;

  private long ranOutNanos;

  public BufferBudget(long limit) {
    this(limit, System::nanoTime);
  }

  BufferBudget(long limit, LongSupplier clock) {
    this.limit = limit;
    this.clock = clock;
    this.room = limit;
  }

  /** One piece of memory's part of the budget. */
  final class Charge {
    private final long bytes;
    private Runnable onEvicted = () -> {};
    private boolean released;

    private Charge(long bytes) {
      this.bytes = bytes;
    }

    /**
     * Lets others take its place. {@code evicted} runs under the budget's lock, so it only posts.
     */
    void rest(Runnable evicted) {
      synchronized (BufferBudget.this) {
        onEvicted = evicted;
        idle.add(this);
        idleBytes += bytes;
      }
    }

    /** Ends a rest. Returns false if another has taken its place. */
    boolean resume() {
      synchronized (BufferBudget.this) {
        if (idle.remove(this)) {
          idleBytes -= bytes;
        }
        return !released;
      }
    }

    void release() {
      synchronized (BufferBudget.this) {
        if (resume()) {
          released = true;
          used -= bytes;
        }
      }
    }
  }

  /** Throws a {@link Refusal} if there is no room. */
  synchronized Charge charge(int size) {
    long bytes = Math.max(size, MIN_CHARGE);
    if (bytes > limit) {
      throw new Refusal(
          Status.ARGUMENTS_TOO_LARGE,
          "a shared buffer of %d bytes exceeds the service's limit of %d (buffer-budget)"
              .formatted(size, limit));
    }
    if (used - idleBytes + bytes > limit) {
      throw new Refusal(
          Status.OVERLOADED,
          "no room for a shared buffer of %d bytes: others take %d of the service's %d (buffer-budget)"
              .formatted(size, used - idleBytes, limit));
    }
    if (room < limit && clock.getAsLong() - ranOutNanos > SHORTAGE_NANOS) {
      room = limit;
    }
    evictDownTo(room - bytes);
    used += bytes;
    return new Charge(bytes);
  }

  /** Learning of this takes the JVM half a second, so less is kept for a while. */
  synchronized void onDirectMemoryRanOut() {
    room = Math.min(room, used - used / 4);
    ranOutNanos = clock.getAsLong();
  }

  /** Evicts idle memory, the oldest first, until no more than this is used or none is left. */
  synchronized void evictDownTo(long bytes) {
    while (used > bytes && !idle.isEmpty()) {
      Charge oldest = idle.iterator().next();
      oldest.release();
      oldest.onEvicted.run();
    }
  }
}
