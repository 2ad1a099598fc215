package io.ringcall.internal.flow;

import io.ringcall.DeviceFunction;
import io.ringcall.internal.loop.Activity;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.Feature;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.Status;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Sends one direction of a stream. It passes the peer's demand on to a source no faster than the
 * window and the link take the items, so a stalled peer costs a bounded queue. The source may
 * signal from any thread, one signal at a time; the rest is the loop's.
 */
public final class ItemSender<T> {
  /** The call whose items these are. It is called on the loop, and not after {@link #stop}. */
  public interface Owner<T> {
    /** An item is about to be written. This is the last moment to send a frame ahead of it. */
    default void beforeItem() {}

    /** Runs the item's codec and nothing else, so that the item can be measured. Any thread. */
    void encode(T item, SlotWriter payload);

    /** Encodes an item that is to be sent. Throws if it cannot travel. */
    void write(T item, SlotWriter payload);

    /** The source has completed, or failed if {@code error} is set, and its items have all left. */
    void onSourceEnded(@Nullable Throwable error);

    /** {@link #write} or the source threw. The owner cancels the source. */
    void onSendFailed(Throwable error);
  }

  static final int MIN_ITEMS_AHEAD = 2;

  private static final int MAX_FIRST_ITEMS_AHEAD = 32;
  private static final int MAX_ITEMS_AHEAD = 256;
  private static final int STEPS_PER_TURN = 256;

  /** Items of up to this size are asked for, and sent, several at a time. */
  private static final int TINY_ITEM_BYTES = 256;

  private final EventLoop loop;
  private final Owner<T> owner;
  private final Activity.Kind activity;
  private final DeviceFunction<?, ?> function;
  private final Queue<T> items = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean drainDue = new AtomicBoolean();
  private final Runnable drain = this::drain;
  private final ToLongFunction<T> measure = this::measure;

  private volatile @Nullable LongConsumer source;
  private volatile boolean sourceEnded;
  private volatile @Nullable Throwable sourceError;
  private volatile boolean stopped;

  /** An item was dropped, as the source emitted it when there was no memory. */
  private volatile boolean overflowed;

  /** Set by {@link #open}, before the source is asked for anything. */
  private volatile @Nullable ItemsAhead memory;

  /** Null until {@link #open}. This field and those below are the loop's. */
  private @Nullable FlowEnd end;

  private int id;

  /** The peer's demand that has not been passed on. */
  private long demand;

  /** Items that were requested of the source and have not been sent. */
  private int ahead;

  private int maxAhead;
  private StreamWindow window;

  /** Whether the source met its last request before that returned, and so costs no memory. */
  private boolean answersAtOnce;

  private final BurstSize burst;

  /** Older than any in {@link #items}. Null between drains, unless some wait. */
  private @Nullable EncodedItems encoded;

  private boolean inBurst;
  private boolean draining;

  /** {@code activity} and {@code function} name the source, if it holds the loop up. */
  public ItemSender(
      EventLoop loop, Owner<T> owner, Activity.Kind activity, DeviceFunction<?, ?> function) {
    this.loop = loop;
    this.owner = owner;
    this.activity = activity;
    this.function = function;
    this.burst = new BurstSize(loop);
    this.window = new StreamWindow(loop::nanoTime, 0, 0);
  }

  /** Lets items leave. Until then, only the source's failure reaches the owner. */
  public void open(FlowEnd end, int id, long firstDemand) {
    this.end = end;
    this.id = id;
    demand = firstDemand;
    boolean grows = end.terms().has(Feature.GROWING_WINDOWS);
    window =
        new StreamWindow(
            loop::nanoTime, end.terms().streamWindow(), grows ? end.account.budget.limit : 0);
    memory = new ItemsAhead(end.account, function.id(), this::wakeFromOutside);
    // Before the size of any item is known, each may be the largest.
    long largestThatFit = end.account.budget.limit / Math.max(1, end.terms().maxMessage());
    setMaxAhead(Math.min(largestThatFit, MAX_FIRST_ITEMS_AHEAD));
  }

  public boolean isOpen() {
    return end != null;
  }

  /** The peer wants more items, and has consumed these bytes. */
  public void credit(long moreItems, long moreBytes) {
    if (end != null) {
      demand = Demand.add(demand, moreItems);
      window.onCredit(moreBytes);
      wake();
    }
  }

  /** Sends nothing more, and drops what is queued. A large item that has begun still leaves. */
  public void stop() {
    stopped = true;
    items.clear();
    encoded = null;
    if (end != null) {
      end.stopWaitingForRoom(drain);
      end.stopWatchingBooking(this);
      memory().close();
    }
  }

  /** The source is ready to be asked for items, through {@code request}. Any thread. */
  public void onSource(LongConsumer request) {
    source = request;
    // A hot source may emit as soon as this returns, and must find the demand there.
    if (loop.inLoop() && end != null && !end.outbox.isEncoding()) {
      drain();
    } else {
      wake();
    }
  }

  /** Takes an item that was requested. Any thread. */
  public void offer(T item) {
    if (stopped || overflowed) {
      return;
    }
    // An item that is made on demand is encoded before the next is made.
    if (loop.inLoop() && draining) {
      answersAtOnce = true;
      if (inBurst && items.isEmpty()) {
        encode(item);
      } else {
        items.add(item);
      }
      return;
    }
    if (admit(item)) {
      items.add(item);
    } else {
      overflowed = true;
    }
    wakeFromOutside();
  }

  /** The source has completed, or failed if {@code error} is set. Any thread. */
  public void finish(@Nullable Throwable error) {
    if (!sourceEnded) {
      sourceError = error;
      sourceEnded = true;
      wake();
    }
  }

  /** Sends what is queued now, rather than in the next turn. No codec may be running. */
  public void sendQueued() {
    if (anyUnsent()) {
      drain();
    }
  }

  /** Returns whether the stream still has memory booked. */
  boolean sweepBooking() {
    memory().sweep(anyUnsent());
    return memory().hasBooking();
  }

  private boolean admit(T item) {
    ItemsAhead booking = memory;
    if (booking == null) {
      return true;
    }
    if (booking.expectedBytes() == 0) {
      // Until the loop has sent the function's first item, others could fill the heap unseen.
      booking.observe(measure(item));
    }
    boolean admitted = booking.admit(item, measure);
    if (stopped) {
      booking.freeUnbooked();
    }
    return admitted;
  }

  private long measure(T item) {
    SlotWriter counter = new SlotWriter();
    counter.open(Body.allocate(0), 0, 0, 0);
    counter.carryNull(true);
    try {
      owner.encode(item, counter);
      return counter.length();
    } catch (RuntimeException failsAgainWhenSent) {
      return 0;
    } finally {
      counter.close();
    }
  }

  private ItemsAhead memory() {
    return Objects.requireNonNull(memory);
  }

  private void wake() {
    if (!(loop.inLoop() && draining)) {
      wakeFromOutside();
    }
  }

  private void wakeFromOutside() {
    if (drainDue.compareAndSet(false, true)) {
      loop.post(drain);
    }
  }

  private void drain() {
    drainDue.set(false);
    draining = true;
    burst.onPause();
    boolean more = true;
    if (end != null) {
      loop.workFor(end.classLoader);
    }
    try {
      for (int i = 0; more && i < STEPS_PER_TURN; i++) {
        more = !stopped && takeStep();
        // An item that the source has just made still leaves in this turn.
        if (!anyUnsent() && loop.turn().isSpent()) {
          break;
        }
      }
    } catch (Throwable e) {
      more = false;
      stop();
      owner.onSendFailed(e);
    } finally {
      draining = false;
    }
    if (!anyEncoded()) {
      encoded = null;
    }
    if (end != null && !stopped) {
      memory().settle(ahead, anyUnsent());
      if (memory().hasBooking()) {
        end.watchBooking(this);
      }
    }
    if (more) {
      wake();
    }
  }

  // Each step is a run of its own, or many quick ones would look like one slow run to the loop.
  private boolean takeStep() throws Throwable {
    loop.activity().enter(activity, function.name());
    try {
      return step();
    } finally {
      loop.activity().exit();
    }
  }

  /** Does one thing, and returns whether there may be another to do. */
  private boolean step() throws Throwable {
    FlowEnd via = end;
    if (via == null) {
      return sourceEnded && sourceError != null && endSource();
    }
    if (overflowed) {
      throw new Refusal(Status.RESULT_DROPPED, memory().describeLimit());
    }
    if (via.messagesOut.has(id)) {
      return waitForRoom(via);
    }
    if (encoded != null) {
      encoded.throwFailureIfNext();
    }
    if (sourceEnded && !anyUnsent()) {
      return endSource();
    }
    if (!window.isOpen()) {
      memory().stopWaiting();
      return false;
    }
    if (via.outbox.isFull() || !via.mayProduce(memory().expectedBytes())) {
      return waitForRoom(via);
    }
    if (anyEncoded()) {
      return sendEncoded(via) || waitForRoom(via);
    }
    T item = items.poll();
    if (item == null) {
      requestMore();
      return sourceEnded || anyUnsent();
    }
    if (items.isEmpty() || !hasTinyItems()) {
      sendAlone(item, via);
    } else {
      for (int i = 0; item != null; item = ++i < BurstSize.MAX ? items.poll() : null) {
        encode(item);
      }
    }
    return true;
  }

  private boolean anyUnsent() {
    return anyEncoded() || !items.isEmpty();
  }

  private boolean anyEncoded() {
    return encoded != null && !encoded.isEmpty();
  }

  private boolean waitForRoom(FlowEnd via) {
    memory().stopWaiting();
    via.waitForRoom(drain);
    return false;
  }

  private boolean endSource() {
    stop();
    owner.onSourceEnded(sourceError);
    return false;
  }

  private void requestMore() {
    if (ahead == 0) {
      requestBursts();
    }
    if (!sourceEnded && !anyUnsent() && (ahead <= maxAhead / 2 || demand <= maxAhead - ahead)) {
      request(maxAhead - ahead, true);
    }
  }

  private void requestBursts() {
    if (!answersAtOnce || !hasTinyItems()) {
      burst.reset();
      request(1, !answersAtOnce);
      return;
    }
    do {
      int before = ahead;
      burst.beforeBurst();
      inBurst = burst.items() > 1;
      try {
        request(burst.items(), inBurst);
      } finally {
        inBurst = false;
      }
      burst.afterBurst(ahead > before && anyUnsent(), maxAhead);
    } while (mayAddBurst());
  }

  /** Whether one more full burst may share the frame of those that have just been encoded. */
  private boolean mayAddBurst() {
    return burst.items() == BurstSize.MAX
        && demand > 0
        && ahead + BurstSize.MAX <= maxAhead
        && encoded != null
        && encoded.isShortRunOf(ahead);
  }

  private boolean hasTinyItems() {
    return memory().expectedBytes() <= TINY_ITEM_BYTES;
  }

  private void request(int wanted, boolean needsMemory) {
    LongConsumer request = source;
    int count = (int) Math.min(wanted, demand);
    if (request == null || count <= 0) {
      return;
    }
    count = needsMemory ? memory().book(count, ahead) : count;
    if (count > 0) {
      demand = Demand.subtract(demand, count);
      ahead += count;
      answersAtOnce = false;
      request.accept(count);
    }
  }

  private void encode(T item) {
    if (encoded == null) {
      encoded = new EncodedItems(Objects.requireNonNull(end), id);
    }
    encoded.add(item, owner, ahead);
  }

  /** Returns false if the link is full. */
  private boolean sendEncoded(FlowEnd via) {
    EncodedItems waiting = Objects.requireNonNull(encoded);
    owner.beforeItem();
    int count = waiting.sendSome();
    if (count > 0) {
      onSent(count, waiting.sentBytes, waiting.longest(), via);
    }
    return count > 0;
  }

  private void sendAlone(T item, FlowEnd via) {
    checkRequested(1, ahead);
    owner.beforeItem();
    SlotWriter payload = via.outbox.open(via.terms().maxMessage());
    try {
      owner.write(item, payload);
      via.sendItem(id, payload);
      onSent(1, payload.length(), payload.length(), via);
    } finally {
      payload.close();
    }
  }

  static void checkRequested(int count, int requested) {
    if (count > requested) {
      throw new IllegalStateException("the publisher emitted more than was requested");
    }
  }

  private void onSent(int count, long bytes, long longest, FlowEnd via) {
    ahead -= count;
    window.onSent((long) count * NativeFrame.HEADER_LENGTH + bytes);
    memory().observe(longest);
    long fitting = via.terms().streamWindow() / (NativeFrame.HEADER_LENGTH + longest);
    setMaxAhead(Math.min(fitting, maxAhead + count));
  }

  private void setMaxAhead(long fitting) {
    maxAhead = (int) Math.max(MIN_ITEMS_AHEAD, Math.min(fitting, MAX_ITEMS_AHEAD));
  }
}
