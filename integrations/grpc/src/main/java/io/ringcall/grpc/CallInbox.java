package io.ringcall.grpc;

import io.grpc.Context;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What one call has for its listener, at either end. It runs the listener on the call's executor
 * and in its context, one event at a time, and gives it only the messages that it has requested.
 *
 * <p>Stubs request one message at a time, which would cost a round trip each, so the inbox asks the
 * stream for a few ahead. Any thread may add; nothing is delivered until {@link #wake}.
 */
final class CallInbox implements Runnable {
  /** The call. Its methods run as the listener does. */
  interface CallEvents {
    void onMessage(Parcel message);

    void onReady();

    /** The listener threw, or the executor refused to run it. */
    void onListenerFailed(Throwable error);
  }

  /** The messages that the owner asks of a stream when it opens. */
  static final int FIRST_AHEAD = 2;

  private static final int MAX_AHEAD = 32;
  private static final int BYTES_AHEAD = 1 << 20;

  private static final AtomicIntegerFieldUpdater<CallInbox> WAKES =
      AtomicIntegerFieldUpdater.newUpdater(CallInbox.class, "wakes");
  private static final AtomicLongFieldUpdater<CallInbox> REQUESTED =
      AtomicLongFieldUpdater.newUpdater(CallInbox.class, "requested");
  private static final AtomicReferenceFieldUpdater<CallInbox, Runnable> INTERRUPTION =
      AtomicReferenceFieldUpdater.newUpdater(CallInbox.class, Runnable.class, "interruption");

  private final CallEvents reader;
  private final Context context;

  /** Parcels, and the runnables of the events between them. */
  private final Queue<Object> events = new ConcurrentLinkedQueue<>();

  /** Above zero while the listener runs or is about to, and until {@link #open}. */
  private volatile int wakes = 1;

  private volatile long requested;
  private volatile boolean readyDue;
  private volatile boolean closed;
  private volatile @Nullable Runnable interruption;
  private volatile @Nullable LongConsumer stream;

  // Whoever holds the wakes owns these.
  private Executor executor = CallExecutors.DIRECT;
  private @Nullable Runnable first;
  private int ahead = FIRST_AHEAD;
  private int maxAhead = FIRST_AHEAD;

  CallInbox(CallEvents reader, Context context) {
    this.reader = reader;
    this.context = context;
  }

  /** Lets the listener run, beginning with {@code first} if there is one. Once. */
  void open(Executor executor, @Nullable Runnable first) {
    this.executor = executor;
    this.first = first;
    if (first != null || !WAKES.compareAndSet(this, 1, 0)) {
      schedule();
    }
  }

  /** Names where more messages are asked for, beyond {@link #FIRST_AHEAD}. */
  void pullFrom(LongConsumer stream) {
    this.stream = stream;
  }

  void request(int count) {
    if (count < 0) {
      throw new IllegalArgumentException("cannot request " + count + " messages");
    }
    REQUESTED.addAndGet(this, count);
    if (!events.isEmpty()) {
      wake();
    }
  }

  void add(Parcel message) {
    events.add(message);
  }

  /** Adds an event that waits for the messages before it. */
  void add(Runnable event) {
    events.add(event);
  }

  void signalReady() {
    readyDue = true;
    wake();
  }

  /** Drops what has not been delivered, and ends with this event. The first such wins. */
  void interrupt(Runnable last) {
    if (INTERRUPTION.compareAndSet(this, null, last)) {
      wake();
    }
  }

  /** Delivers nothing more. Called by an event. */
  void close() {
    closed = true;
    events.clear();
  }

  void wake() {
    if (!closed && WAKES.getAndIncrement(this) == 0) {
      schedule();
    }
  }

  private void schedule() {
    try {
      executor.execute(this);
    } catch (RuntimeException refused) {
      reader.onListenerFailed(refused);
      // The call has now ended, and its listener must still hear that. This thread holds the wakes.
      CallExecutors.SHARED.execute(this);
    }
  }

  @Override
  public void run() {
    Context outer = context.attach();
    try {
      for (int seen = wakes; seen != 0; seen = WAKES.addAndGet(this, -seen)) {
        deliverAll();
      }
    } finally {
      context.detach(outer);
    }
  }

  private void deliverAll() {
    for (boolean more = true; more && !closed; ) {
      try {
        more = deliverNext();
      } catch (Throwable e) {
        reader.onListenerFailed(e);
      }
    }
  }

  private boolean deliverNext() {
    Runnable opening = first;
    Runnable last = interruption;
    Object next = events.peek();
    if (opening != null) {
      first = null;
      opening.run();
    } else if (last != null) {
      close();
      last.run();
    } else if (readyDue) {
      readyDue = false;
      reader.onReady();
    } else if (next instanceof Parcel message) {
      if (requested == 0) {
        return false;
      }
      REQUESTED.decrementAndGet(this);
      events.poll();
      pullAfter(message);
      reader.onMessage(message);
    } else if (next != null) {
      events.poll();
      ((Runnable) next).run();
    } else {
      return false;
    }
    return true;
  }

  private void pullAfter(Parcel message) {
    LongConsumer source = stream;
    if (source != null) {
      int fitting = Math.max(FIRST_AHEAD, BYTES_AHEAD / Math.max(1, message.size()));
      maxAhead = Math.min(fitting, Math.min(2 * maxAhead, MAX_AHEAD));
      if (--ahead <= maxAhead / 2) {
        source.accept(maxAhead - ahead);
        ahead = maxAhead;
      }
    }
  }
}
