package io.ringcall.internal.dialect;

import io.ringcall.internal.loop.Chore;
import io.ringcall.internal.loop.EventLoop;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Copies of frames that would have run users' code after the turn was spent. The link is still
 * drained, so heartbeats get through. Frames with one key keep their order, and the keys take
 * turns, so a slow stream does not hold up the calls beside it. Owned by the loop.
 */
public final class HeldFrames {
  // Slots and windows bound what a peer may send. Past this, frames are delivered whatever the
  // time.
  private static final int MAX_BYTES = 4 << 20;
  private static final int HEAP_BYTES_AROUND_A_FRAME = 24;

  /** Takes the frames. It never throws. */
  public interface Sink {
    /** Returns true if the next frame of this key must follow at once. */
    boolean deliver(ByteBuffer buffer, int offset, int length);
  }

  /** Where the frames are booked, together with those of other connections. */
  public interface Ledger {
    void addHeld(long change);

    /** If not, frames are delivered whatever the time. */
    boolean hasRoomForFrames();
  }

  private final Sink sink;
  private final @Nullable Ledger ledger;
  private final Chore chore;
  private final Map<Integer, Queue<byte[]>> lines = new LinkedHashMap<>(0);
  private int bytes;
  private boolean paused;
  private @Nullable Runnable afterLast;

  /** For frames that a connection's slots keep few. */
  public HeldFrames(EventLoop loop, Sink sink) {
    this(loop, null, sink);
  }

  public HeldFrames(EventLoop loop, @Nullable Ledger ledger, Sink sink) {
    this.sink = sink;
    this.ledger = ledger;
    this.chore = loop.newChore(() -> !paused && deliverOne());
  }

  public boolean isEmpty() {
    return bytes == 0;
  }

  public boolean has(int key) {
    return bytes > 0 && lines.containsKey(key);
  }

  public void add(int key, ByteBuffer buffer, int offset, int length) {
    byte[] frame = new byte[length];
    buffer.get(offset, frame);
    lines.computeIfAbsent(key, newKey -> new ArrayDeque<>(1)).add(frame);
    book(length + HEAP_BYTES_AROUND_A_FRAME);
    chore.schedule();
    while (bytes > MAX_BYTES
        || (bytes > 0 && !paused && ledger != null && !ledger.hasRoomForFrames())) {
      deliverOne();
    }
  }

  /** While paused nothing is delivered, as the link is amid frames that belong together. */
  public void setPaused(boolean paused) {
    if (this.paused && !paused) {
      chore.schedule();
    }
    this.paused = paused;
  }

  /** Runs the link's last event once the frames that came before it have been delivered. */
  public void afterLast(Runnable event) {
    Runnable earlier = afterLast;
    if (isEmpty() && earlier == null) {
      event.run();
      return;
    }
    setPaused(false);
    afterLast =
        earlier == null
            ? event
            : () -> {
              earlier.run();
              event.run();
            };
  }

  /** Drops the frames. The link's last event, if it waits, still follows. */
  public void clear() {
    lines.clear();
    book(-bytes);
  }

  private void book(int change) {
    bytes += change;
    if (ledger != null) {
      ledger.addHeld(change);
    }
  }

  private boolean deliverOne() {
    if (!lines.isEmpty()) {
      Integer key = lines.keySet().iterator().next();
      while (deliverFirstOf(key)) {
        // The condition does the work.
      }
    }
    Runnable last = afterLast;
    if (isEmpty() && last != null) {
      afterLast = null;
      last.run();
    }
    return !isEmpty();
  }

  // The key goes to the end of the order.
  private boolean deliverFirstOf(Integer key) {
    Queue<byte[]> line = lines.remove(key);
    if (line == null) {
      return false;
    }
    byte[] frame = line.remove();
    book(-frame.length - HEAP_BYTES_AROUND_A_FRAME);
    if (!line.isEmpty()) {
      lines.put(key, line);
    }
    return sink.deliver(ByteBuffer.wrap(frame).order(ByteOrder.LITTLE_ENDIAN), 0, frame.length);
  }
}
