package io.ringcall.internal.replica;

/** Whether a device can reach its service. */
public enum Reachability {
  /** Nothing is connected, and some replica's first attempt since then has not ended. */
  CONNECTING,

  /** Some connection takes calls. */
  CONNECTED,

  /** Every replica's latest attempt has failed, or there is no replica. Attempts go on. */
  UNREACHABLE,

  CLOSED
}
