package io.ringcall;

/** What an event loop does when a turn finds no work. */
public enum Idle {
  /** Never sleeps: the lowest latency, for a whole core. */
  SPIN,
  /** Never spins: no CPU while waiting, and a wake-up on each round trip. */
  SLEEP,
  /** Spins, then yields, and sleeps within a millisecond; at once, if the traffic is sparse. */
  ADAPTIVE
}
