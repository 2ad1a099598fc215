package io.ringcall.cudaq;

import java.util.OptionalLong;

/**
 * Code outside the JVM that is launched once for each request, such as a CUDA graph with a stream
 * of its own. It runs one request at a time, and answers through the flag of its {@link
 * WorkerSlot}. A {@link WorkerPool} serves it.
 *
 * <p>No two of its methods are called at once. {@link #launch} and {@link #isRunning} are called on
 * the pool's loop, and must not block.
 */
public interface Worker {
  /** The name of the function that it serves. Several workers may share one. */
  String function();

  /** The only first argument that it takes, or none if it takes any. Zero is a key like another. */
  default OptionalLong key() {
    return OptionalLong.empty();
  }

  /** The size of that argument, 1, 2, 4 or 8, on which all keyed workers of a function agree. */
  default int keyBytes() {
    return Long.BYTES;
  }

  /**
   * Prepares to run on a slot, which is this worker's alone until {@link #stop} returns.
   *
   * @return the address at which the worker sees the first byte of the slot's memory
   */
  long start(WorkerSlot slot);

  /**
   * Sets the worker going on the request that is in its slot.
   *
   * @return 0, or a code such as a {@code cudaError_t}, with which the call fails
   */
  int launch();

  /**
   * Whether the latest launch may still touch the slot, as {@code cudaStreamQuery} tells. The
   * worker gets no other request until this is false, even if it has answered.
   */
  boolean isRunning();

  /**
   * Frees what {@link #start} made, and may block. If it throws, the slot is kept until the process
   * ends. Called once, when the worker is not running, even if {@code start} failed or never came.
   */
  void stop();
}
