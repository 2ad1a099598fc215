package io.ringcall.client;

import io.ringcall.internal.caller.DeviceCounters;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A device's figures at one moment, summed over its replicas. */
public final class DeviceStats {
  private final DeviceCounters.Snapshot counts;
  private final int ejectedReplicas;
  private final @Nullable Throwable connectionError;
  private final long loopBusyNanos;

  DeviceStats(
      DeviceCounters.Snapshot counts,
      int ejectedReplicas,
      @Nullable Throwable connectionError,
      long loopBusyNanos) {
    this.counts = counts;
    this.ejectedReplicas = ejectedReplicas;
    this.connectionError = connectionError;
    this.loopBusyNanos = loopBusyNanos;
  }

  /** Whether some connection takes calls. */
  public boolean connected() {
    return counts.connected();
  }

  /** While there is no connection, why the last one ended or the last attempt failed. */
  public Optional<Throwable> connectionError() {
    return Optional.ofNullable(connectionError);
  }

  /** The scheme that carries the calls, such as {@code roce}, or {@code tcp} after a fallback. */
  public String transport() {
    return counts.transport();
  }

  /** The slots that were agreed, or those asked for while there is no connection. */
  public int slots() {
    return counts.slots();
  }

  /** The slots that no call holds. A cancelled call holds its slot until the service answers. */
  public int freeSlots() {
    return counts.freeSlots();
  }

  /** The calls and streams that wait for a slot, a connection, memory or the end of a back-off. */
  public int waiting() {
    return counts.waiting();
  }

  /** The streams that are open, or wait for a connection. */
  public int streams() {
    return counts.streams();
  }

  /** The replies that reached no subscriber, mostly because it had cancelled or timed out. */
  public long staleReplies() {
    return counts.staleReplies();
  }

  /** The connections that were made to replace an earlier one. */
  public long reconnections() {
    return counts.reconnections();
  }

  /** The times that a call which had failed was sent again. */
  public long retries() {
    return counts.retries();
  }

  /** The slow calls that were also sent to a second replica. */
  public long hedges() {
    return counts.hedges();
  }

  /** The connected replicas that take no calls now, as they failed far more than the others. */
  public int ejectedReplicas() {
    return ejectedReplicas;
  }

  /** The time that the device's loop has spent working, for all who share it. */
  public Duration loopBusyTime() {
    return Duration.ofNanos(loopBusyNanos);
  }

  @Override
  public String toString() {
    return "DeviceStats[connected=%s, transport=%s, slots=%d, freeSlots=%d, waiting=%d, streams=%d, staleReplies=%d, reconnections=%d, retries=%d, hedges=%d, ejectedReplicas=%d]"
        .formatted(
            connected(),
            transport(),
            slots(),
            freeSlots(),
            waiting(),
            streams(),
            staleReplies(),
            reconnections(),
            retries(),
            hedges(),
            ejectedReplicas());
  }
}
