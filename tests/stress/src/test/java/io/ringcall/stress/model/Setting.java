package io.ringcall.stress.model;

import io.ringcall.Dialect;
import java.time.Duration;

/**
 * What stays the same through one run of the model.
 *
 * @param linkCapacity how many unread frames fill a link
 * @param intercepted whether both ends have an interceptor, and calls carry metadata
 */
record Setting(
    Dialect dialect,
    Weather weather,
    int slots,
    int slotSize,
    int maxWaiting,
    int linkCapacity,
    int replicas,
    boolean intercepted) {

  static final int MAX_MESSAGE = 80_000;

  /** What may go wrong. The less does, the more is promised. */
  enum Weather {
    /** Only delay, full links and cancels. */
    CALM,
    /** Also graceful restarts. */
    ROLLING,
    /** Also time-outs, loss, cuts, crashes and closing the device. */
    STORMY
  }

  boolean isNative() {
    return dialect == Dialect.NATIVE;
  }

  Duration liveness() {
    return weather == Weather.STORMY ? Duration.ofSeconds(2) : Duration.ofHours(1);
  }

  /** The options of both ends. The budget holds one of the largest messages, and not two. */
  String query() {
    String times =
        weather == Weather.STORMY
            ? "timeout=1s&grace=1500ms&handshake-timeout=1s"
            : "timeout=1h&grace=1h&handshake-timeout=1h";
    return "?dialect=%s&slots=%d&slot-size=%d&max-waiting=%d&max-streams=3&max-message=%d&message-budget=%d&liveness=%s&%s"
        .formatted(
            dialect,
            slots,
            slotSize,
            maxWaiting,
            MAX_MESSAGE,
            MAX_MESSAGE + 1000,
            liveness(),
            times);
  }
}
