package io.ringcall.internal.buffer;

import io.ringcall.internal.Log;
import io.ringcall.internal.buffer.BufferFrames.Offer;
import io.ringcall.internal.link.Segment;
import io.ringcall.internal.link.SharedMemory;
import io.ringcall.internal.loop.EventLoop;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The buffers of one caller that the service has mapped. Owned by the loop. */
final class Mappings {
  /**
   * Mapped while a call uses it, and then until its caller forgets it or another buffer needs its
   * part of the budget. Any thread may release it.
   */
  final class Mapping {
    /** Completes on the loop. */
    final CompletableFuture<Segment> segment = new CompletableFuture<>();

    private final long buffer;
    private final BufferBudget.Charge charge;
    private int loans = 1;
    private boolean forgotten;

    private Mapping(long buffer, BufferBudget.Charge charge) {
      this.buffer = buffer;
      this.charge = charge;
    }

    /** Returns false if it has made way for another. */
    private synchronized boolean retain() {
      if (!charge.resume()) {
        return false;
      }
      loans++;
      return true;
    }

    synchronized void release() {
      if (--loans > 0) {
        return;
      }
      if (forgotten) {
        close();
      } else {
        charge.rest(() -> loop.post(this::forget));
      }
    }

    private synchronized void forget() {
      if (byBuffer.remove(buffer, this)) {
        forgotten = true;
        if (loans == 0) {
          close();
        }
      }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A segment that never comes needs no closing.
    private void close() {
      charge.release();
      segment.thenAccept(Housekeeping::discard);
    }
  }

  private final EventLoop loop;
  private final SharedMemory memory;
  private final BufferBudget budget;
  private final Map<Long, Mapping> byBuffer = new HashMap<>();

  Mappings(EventLoop loop, SharedMemory memory, BufferBudget budget) {
    this.loop = loop;
    this.memory = memory;
    this.budget = budget;
  }

  /** A mapping that the caller of this must release, or null. */
  @Nullable Mapping find(long buffer) {
    Mapping known = byBuffer.get(buffer);
    if (known == null || known.retain()) {
      return known;
    }
    known.forget();
    return null;
  }

  /**
   * As {@link #find}, but it maps if need be. Throws a {@link Refusal} if the budget has no room.
   */
  Mapping open(Offer offer) {
    Mapping known = find(offer.buffer());
    if (known != null) {
      return known;
    }
    Mapping mapping = new Mapping(offer.buffer(), budget.charge(offer.size()));
    byBuffer.put(offer.buffer(), mapping);
    Housekeeping.call(
        loop,
        () -> memory.open(new UUID(offer.first(), offer.second()), offer.size()),
        mapping.segment::complete,
        failure -> {
          loop.log()
              .warn(
                  "a shared buffer cannot be mapped",
                  "a shared buffer cannot be mapped, so its bytes are copied: "
                      + Log.describe(failure));
          mapping.forget();
          mapping.segment.completeExceptionally(failure);
        });
    return mapping;
  }

  void forget(long buffer) {
    Mapping mapping = byBuffer.get(buffer);
    if (mapping != null) {
      mapping.forget();
    }
  }

  void close() {
    List.copyOf(byBuffer.values()).forEach(Mapping::forget);
  }
}
