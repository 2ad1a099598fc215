package io.ringcall.roce.internal;

import io.ringcall.internal.loop.Alarm;
import io.ringcall.jni.internal.ShimLayout;
import java.util.concurrent.TimeUnit;

/**
 * Follows the last send of a burst with an empty write. A RoCE peer asks for a lost packet as soon
 * as it sees a later one. With none, the card would wait out its own timer, which is long so that
 * its retries grow with {@code liveness}. Owned by the loop.
 */
final class TailProbe {
  private static final long QUIET_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private final NativeLink link;
  private final Alarm alarm;

  private boolean watching;
  private long sendsSeen;

  TailProbe(NativeLink link) {
    this.link = link;
    this.alarm = link.loop.newAlarm(this::look);
  }

  /** Something is being sent. */
  void watch() {
    if (!watching) {
      watching = true;
      sendsSeen = link.sendsAdded();
      alarm.setAfter(QUIET_NANOS);
    }
  }

  void cancel() {
    alarm.cancel();
  }

  private void look() {
    watching = false;
    if (!link.isOpen()) {
      return;
    }
    if (link.sendsAdded() != sendsSeen) {
      watch();
    } else if (link.sendsRetired() < sendsSeen && link.hasSpareSendEntry()) {
      link.addSend(ShimLayout.WRITE, 0, 0, 0, 0);
      link.post();
    }
  }
}
