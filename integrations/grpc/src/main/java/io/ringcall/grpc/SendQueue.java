package io.ringcall.grpc;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Operators;

/**
 * The messages that an application has sent and its stream has not asked for yet. As in gRPC,
 * sending never blocks, and the call is ready while little is queued. Thread-safe.
 */
final class SendQueue {
  /** The stream. It is called by one thread at a time. */
  interface Sink {
    void onNext(Parcel message);

    /** The queue is complete, and its messages have all been taken. */
    void onDrained();
  }

  private static final int DEFAULT_READY_BYTES = 32 * 1024;

  /** What a message costs beyond its size, so that empty ones fill the queue too. */
  private static final int OVERHEAD_BYTES = 32;

  private final Queue<Parcel> messages = new ConcurrentLinkedQueue<>();
  private final AtomicLong demand = new AtomicLong();
  private final AtomicLong queuedBytes = new AtomicLong();
  private final AtomicInteger drains = new AtomicInteger();
  private final Runnable onReady;

  private volatile int readyBytes = DEFAULT_READY_BYTES;
  private volatile @Nullable Sink sink;
  private volatile boolean complete;
  private volatile boolean discarded;

  /** The sink that has been told of the end. Owned by whoever drains. */
  private @Nullable Sink drained;

  SendQueue(Runnable onReady) {
    this.onReady = onReady;
  }

  /** Gives the messages to this sink. An earlier one must have asked for none. */
  void attach(Sink next) {
    sink = next;
    drain();
    onReady.run();
  }

  void setReadyThreshold(int bytes) {
    readyBytes = bytes;
  }

  boolean isReady() {
    return sink != null && !complete && !discarded && queuedBytes.get() < readyBytes;
  }

  void add(Parcel message) {
    queuedBytes.addAndGet(costOf(message));
    messages.add(message);
    drain();
  }

  void complete() {
    complete = true;
    drain();
  }

  void request(long count) {
    demand.accumulateAndGet(count, Operators::addCap);
    drain();
  }

  /** Drops what is queued, and whatever is added later. */
  void discard() {
    discarded = true;
    drain();
  }

  private void drain() {
    if (drains.getAndIncrement() == 0) {
      for (int seen = 1; seen != 0; seen = drains.addAndGet(-seen)) {
        while (step()) {
          // The condition does the work.
        }
      }
    }
  }

  private boolean step() {
    Sink to = sink;
    boolean wasComplete = complete;
    if (discarded) {
      messages.clear();
      return false;
    }
    if (to == null) {
      return false;
    }
    if (messages.isEmpty()) {
      if (wasComplete && drained != to) {
        drained = to;
        to.onDrained();
      }
      return false;
    }
    if (demand.get() == 0) {
      return false;
    }
    demand.decrementAndGet();
    Parcel message = messages.remove();
    to.onNext(message);
    long left = queuedBytes.addAndGet(-costOf(message));
    if (left < readyBytes && left + costOf(message) >= readyBytes) {
      onReady.run();
    }
    return true;
  }

  private static long costOf(Parcel message) {
    return (long) message.size() + OVERHEAD_BYTES;
  }
}
