package io.ringcall.internal.buffer;

import io.ringcall.internal.link.RemoteMemory;
import io.ringcall.internal.link.RemoteMemory.Access;
import io.ringcall.internal.link.RemoteMemory.Region;
import io.ringcall.internal.link.Segment;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.wire.Refusal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The service's copies of one caller's buffers, where it cannot map them. A copy's memory is used
 * again only for the same buffer, so a view that is kept too long never shows another. Owned by the
 * loop.
 */
final class StagingPool {
  private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(64 * 1024);

  /** How long other connections get to free what was evicted. */
  private static final long EVICTION_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  /** Direct memory, which is registered if the link has RDMA. */
  static final class Staging {
    private final long buffer;
    private final BufferBudget.Charge charge;
    private final Segment segment;
    private @Nullable Region region;

    // The bytes of the buffer that it is known to hold. None while it is being filled.
    private int offset;
    private int length;

    private Staging(long buffer, BufferBudget.Charge charge, Segment segment) {
      this.buffer = buffer;
      this.charge = charge;
      this.segment = segment;
    }

    /** It is ready for the handler: the bytes of this loan are all there, or it is blank. */
    void standFor(int from, int bytes) {
      offset = from;
      length = bytes;
    }

    ByteBuffer bytes() {
      return segment.bytes();
    }

    Region region() {
      return Objects.requireNonNull(region);
    }
  }

  private final EventLoop loop;
  private final @Nullable RemoteMemory remote;
  private final BufferBudget budget;
  private final Map<Long, List<Staging>> idleByBuffer = new HashMap<>();
  private boolean closed;

  StagingPool(EventLoop loop, @Nullable RemoteMemory remote, BufferBudget budget) {
    this.loop = loop;
    this.remote = remote;
    this.budget = budget;
  }

  /**
   * Finds memory for the bytes of a loan. Throws a {@link Refusal} if the budget has no room.
   *
   * @param blank whether the handler gets it unfilled, so that it must show no other bytes
   */
  void take(
      long buffer,
      int offset,
      int length,
      boolean blank,
      Consumer<Staging> onTaken,
      Consumer<Throwable> onFailure) {
    Staging idle = takeIdle(buffer, length);
    if (idle == null) {
      make(
          buffer, length, onTaken, failure -> makeWay(buffer, length, onTaken, onFailure, failure));
      return;
    }
    boolean zeroed = blank && (offset != idle.offset || length > idle.length);
    idle.length = 0;
    if (zeroed && length > ZEROS.capacity()) {
      Housekeeping.call(loop, () -> zero(idle, length), onTaken, onFailure);
    } else {
      onTaken.accept(zeroed ? zero(idle, length) : idle);
    }
  }

  private @Nullable Staging takeIdle(long buffer, int length) {
    List<Staging> idle = idleByBuffer.get(buffer);
    while (idle != null && !idle.isEmpty()) {
      Staging latest = idle.remove(idle.size() - 1);
      if (latest.bytes().capacity() >= length && latest.charge.resume()) {
        return latest;
      }
      discard(latest);
    }
    return null;
  }

  private void make(
      long buffer, int length, Consumer<Staging> onTaken, Consumer<Throwable> onFailure) {
    BufferBudget.Charge charge = budget.charge(length);
    Housekeeping.call(
        loop,
        () -> new Staging(buffer, charge, Segment.allocate(length)),
        made -> register(made, onTaken, onFailure),
        failure -> {
          budget.onDirectMemoryRanOut();
          charge.release();
          onFailure.accept(failure);
        });
  }

  /** Tries once more with no idle memory, as direct or locked memory may end before the budget. */
  private void makeWay(
      long buffer,
      int length,
      Consumer<Staging> onTaken,
      Consumer<Throwable> onFailure,
      Throwable shortage) {
    if (closed) {
      onFailure.accept(shortage);
      return;
    }
    budget.evictDownTo(0);
    Runnable retry =
        () -> {
          try {
            make(buffer, length, onTaken, onFailure);
          } catch (Refusal noRoom) {
            onFailure.accept(noRoom);
          }
        };
    loop.newAlarm(retry).setAfter(EVICTION_NANOS);
  }

  private void register(Staging made, Consumer<Staging> onTaken, Consumer<Throwable> onFailure) {
    if (remote == null || closed) {
      onTaken.accept(made);
      return;
    }
    remote.register(
        made.bytes(),
        Access.STAGING,
        region -> {
          made.region = region;
          onTaken.accept(made);
        },
        failure -> {
          discard(made);
          onFailure.accept(failure);
        });
  }

  private static Staging zero(Staging staging, int length) {
    for (int at = 0, step; at < length; at += step) {
      step = Math.min(ZEROS.capacity(), length - at);
      staging.bytes().put(at, ZEROS, 0, step);
    }
    return staging;
  }

  /** Keeps memory that nobody touches any more for the buffer's next loan. */
  void keep(Staging staging) {
    if (closed) {
      discard(staging);
    } else {
      idleByBuffer.computeIfAbsent(staging.buffer, any -> new ArrayList<>()).add(staging);
      staging.charge.rest(() -> loop.post(() -> onEvicted(staging)));
    }
  }

  private void onEvicted(Staging staging) {
    List<Staging> idle = idleByBuffer.get(staging.buffer);
    if (idle != null && idle.remove(staging)) {
      discard(staging);
      idleByBuffer.remove(staging.buffer, List.of());
    }
  }

  /** Any thread, once the pool is closed: the link then closes the regions. */
  void discard(Staging staging) {
    if (staging.region != null && !closed) {
      staging.region.closeSoon();
    }
    staging.charge.release();
    Housekeeping.discard(staging.segment);
  }

  void forget(long buffer) {
    List<Staging> idle = idleByBuffer.remove(buffer);
    if (idle != null) {
      idle.forEach(this::discard);
    }
  }

  void close() {
    closed = true;
    List.copyOf(idleByBuffer.keySet()).forEach(this::forget);
  }
}
