package io.ringcall.internal.link;

import io.ringcall.internal.Threads;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Runs the steps of finding a service that may block. Reactor's pools will not do, since callers
 * that block there for a connection would keep it from being made. Nothing queues, so a name that
 * hangs delays no other, and a thread lives only while there is work.
 */
public final class SetUpThreads {
  public static final Executor EXECUTOR =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          1,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          task -> Threads.daemon("ringcall-look-up", task));

  private SetUpThreads() {}
}
