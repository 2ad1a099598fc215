package io.ringcall.internal.select;

import io.ringcall.internal.loop.Driver;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Drives the JDK's channels from a loop. Owned by the loop. */
public final class SelectorDriver implements Driver {
  /** The owner of a channel. */
  @FunctionalInterface
  public interface Ready {
    /** Does a bounded amount of work, and returns how much. There may turn out to be none. */
    int onReady();
  }

  private final Selector selector;
  // Ready keys are queued, and handled after the select: their owners may then close channels, and
  // await delivers no frame.
  private final Queue<SelectionKey> ready = new ArrayDeque<>();
  private final Consumer<SelectionKey> enqueue = ready::add;
  // A selection that does not wait would swallow the selector's own wake-up.
  private final AtomicBoolean woken = new AtomicBoolean();

  public SelectorDriver() {
    try {
      selector = Selector.open();
    } catch (IOException e) {
      throw new UncheckedIOException("could not open a selector for a new loop: " + e, e);
    }
  }

  /** Watches a channel, or hands one that is being watched to a new owner. */
  public void register(SelectableChannel channel, int operations, Ready owner) throws IOException {
    channel.configureBlocking(false).register(selector, operations, owner);
  }

  /** Changes what a channel is watched for. With nothing, its owner is not called at all. */
  public void watchFor(SelectableChannel channel, int operations) {
    channel.keyFor(selector).interestOps(operations);
  }

  /** Stops watching a channel. Until a selection has run, closing it would not free its address. */
  public void deregister(SelectableChannel channel) {
    SelectionKey key = channel.keyFor(selector);
    if (key != null) {
      key.cancel();
      select(0);
    }
  }

  /** Closes a channel, whether it is being watched or not, and frees its descriptor at once. */
  public void close(SelectableChannel channel) {
    deregister(channel);
    Quietly.close(channel);
  }

  @Override
  public void close() {
    Quietly.close(selector);
  }

  @Override
  public void abandon() {
    selector.keys().forEach(key -> Quietly.close(key.channel()));
    close();
  }

  @Override
  public int poll() {
    if (ready.isEmpty()) {
      select(0);
    }
    int work = 0;
    for (int left = ready.size(); left > 0; left--) {
      SelectionKey key = ready.remove();
      if (key.isValid() && key.interestOps() != 0) {
        work += ((Ready) key.attachment()).onReady();
      }
    }
    return work;
  }

  @Override
  public void await(long timeoutNanos) {
    if (!woken.getAndSet(false) && ready.isEmpty()) {
      select(TimeUnit.NANOSECONDS.toMillis(timeoutNanos - 1) + 1);
      woken.set(false);
    }
  }

  @Override
  public void wake() {
    woken.set(true);
    selector.wakeup();
  }

  private void select(long waitMillis) {
    try {
      if (waitMillis > 0) {
        selector.select(enqueue, waitMillis);
      } else {
        // While keys are queued, this select queues none: a key that stays ready is found by the
        // next.
        selector.selectNow(ready.isEmpty() ? enqueue : key -> {});
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
