package io.ringcall.grpc;

import io.ringcall.internal.Threads;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Where listeners run, unless the application gives an executor of its own. */
final class CallExecutors {
  static final Executor DIRECT = Runnable::run;

  private static final AtomicInteger THREADS = new AtomicInteger();

  /** Grows as gRPC's default does, so that handlers may block. An idle thread ends by itself. */
  static final Executor SHARED =
      Executors.newCachedThreadPool(
          work -> Threads.daemon("ringcall-grpc-" + THREADS.incrementAndGet(), work));

  private CallExecutors() {}
}
