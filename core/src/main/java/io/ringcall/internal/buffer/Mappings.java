package io.ringcall.internal.buffer;

import io.ringcall.internal.buffer.BufferFrames.Offer;
import io.ringcall.internal.link.Segment;
import io.ringcall.internal.link.SharedMemory;
import io.ringcall.internal.loop.EventLoop;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The buffers of one caller that the service has mapped. Owned by the loop. */
final class Mappings {
  /** Mapped until its caller has forgotten it and no call uses it. Any thread may release it. */
  static final class Mapping {
    /** Completes on the loop. */
    final CompletableFuture<Segment> segment = new CompletableFuture<>();

    private final BufferBudget.Charge charge;
    private final AtomicInteger holders = new AtomicInteger(1);

    private Mapping(BufferBudget.Charge charge) {
      this.charge = charge;
    }

    void retain() {
      holders.incrementAndGet();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A segment that never comes needs no closing.
    void release() {
      if (holders.decrementAndGet() == 0) {
        charge.release();
        segment.thenAccept(Housekeeping::discard);
      }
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

  @Nullable Mapping find(long buffer) {
    return byBuffer.get(buffer);
  }

  /** Throws a {@link Refusal} if the budget has no room. */
  Mapping open(Offer offer) {
    Mapping known = find(offer.buffer());
    if (known != null) {
      return known;
    }
    Mapping mapping = new Mapping(budget.charge(offer.size()));
    byBuffer.put(offer.buffer(), mapping);
    Housekeeping.call(
        loop,
        () -> memory.open(new UUID(offer.first(), offer.second()), offer.size()),
        mapping.segment::complete,
        failure -> {
          loop.log()
              .warn(
                  "a shared buffer cannot be mapped",
                  "a shared buffer cannot be mapped, so its bytes are copied: " + failure);
          if (byBuffer.remove(offer.buffer(), mapping)) {
            mapping.release();
          }
          mapping.segment.completeExceptionally(failure);
        });
    return mapping;
  }

  void forget(long buffer) {
    Mapping mapping = byBuffer.remove(buffer);
    if (mapping != null) {
      mapping.release();
    }
  }

  void close() {
    byBuffer.values().forEach(Mapping::release);
    byBuffer.clear();
  }
}
