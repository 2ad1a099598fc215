package io.ringcall.tcp.internal;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Ends a wait in which a Netty loop, and not a poller, does the sleeping. Owned by that loop. */
final class WaitTimer {
  private final EventLoop netty;
  private final Runnable onDue;

  private @Nullable ScheduledFuture<?> timer;

  WaitTimer(EventLoop netty, Runnable onDue) {
    this.netty = netty;
    this.onDue = onDue;
  }

  /** A wait may end early, so a timer that is due sooner serves again. */
  void setWithin(long nanos) {
    if (timer == null || timer.getDelay(TimeUnit.NANOSECONDS) > nanos) {
      cancel();
      timer = netty.schedule(this::ring, nanos, TimeUnit.NANOSECONDS);
    }
  }

  void cancel() {
    if (timer != null) {
      timer.cancel(false);
      timer = null;
    }
  }

  private void ring() {
    timer = null;
    onDue.run();
  }
}
