package io.ringcall.internal.flow;

/** Arithmetic on counts of items, where {@link #UNBOUNDED} absorbs everything. */
public final class Demand {
  public static final long UNBOUNDED = Long.MAX_VALUE;

  private Demand() {}

  public static long add(long demand, long more) {
    long sum = demand + more;
    return sum < 0 ? UNBOUNDED : sum;
  }

  static long subtract(long demand, long met) {
    return demand == UNBOUNDED ? UNBOUNDED : demand - met;
  }
}
