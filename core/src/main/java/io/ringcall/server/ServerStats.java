package io.ringcall.server;

import java.time.Duration;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** A server's figures at one moment. */
public final class ServerStats {
  private final int connections;
  private final int runningCalls;
  private final long requests;
  private final long heldBytes;
  private final long overruns;
  private final long loopBusyNanos;
  private final OptionalInt queuePair;
  private final OptionalLong remoteKey;

  ServerStats(
      int connections,
      int runningCalls,
      long requests,
      long heldBytes,
      long overruns,
      long loopBusyNanos,
      OptionalInt queuePair,
      OptionalLong remoteKey) {
    this.connections = connections;
    this.runningCalls = runningCalls;
    this.requests = requests;
    this.heldBytes = heldBytes;
    this.overruns = overruns;
    this.loopBusyNanos = loopBusyNanos;
    this.queuePair = queuePair;
    this.remoteKey = remoteKey;
  }

  /** The callers that are connected, or are connecting. */
  public int connections() {
    return connections;
  }

  /** The calls and streams that have arrived and not ended. */
  public int runningCalls() {
    return runningCalls;
  }

  /** The requests that have been given to a handler, or refused for their function or arguments. */
  public long requests() {
    return requests;
  }

  /** The heap held in large arguments and unsent results, which {@code message-budget} bounds. */
  public long heldBytes() {
    return heldBytes;
  }

  /** The requests that were lost because a caller without flow control sent them too fast. */
  public long overruns() {
    return overruns;
  }

  /** The time that the server's loops have spent working, for all who share them. */
  public Duration loopBusyTime() {
    return Duration.ofNanos(loopBusyNanos);
  }

  /** The queue pair to program into an FPGA. Present only with the option {@code peer-ip}. */
  public OptionalInt queuePair() {
    return queuePair;
  }

  /** The unsigned 32-bit key to program into an FPGA. Present only with {@code peer-ip}. */
  public OptionalLong remoteKey() {
    return remoteKey;
  }

  @Override
  public String toString() {
    return "ServerStats[connections=%d, runningCalls=%d, requests=%d, heldBytes=%d, overruns=%d]"
        .formatted(connections, runningCalls, requests, heldBytes, overruns);
  }
}
