package io.ringcall.benchmarks.duel;

/** What a row does. */
interface Workload {
  /** Makes this many operations, and returns how many of them gave the right answer. */
  long run(long operations) throws InterruptedException;
}
