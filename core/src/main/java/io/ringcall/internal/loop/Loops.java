package io.ringcall.internal.loop;

import io.ringcall.internal.Threads;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The running loops. Each starts with its first user, and its thread ends after the last. */
public final class Loops {
  private static final Map<LoopSpec, EventLoop> RUNNING = new ConcurrentHashMap<>();

  private Loops() {}

  /** Finds or starts a loop. The caller owns one reference, and must release it. */
  public static EventLoop acquire(LoopSpec spec, DriverFactory drivers) {
    while (true) {
      EventLoop running = RUNNING.get(spec);
      if (running == null) {
        LoopThread thread =
            Threads.daemon(
                group -> new LoopThread(group, spec, drivers, loop -> RUNNING.remove(spec, loop)));
        thread.start();
        if (RUNNING.putIfAbsent(spec, thread.loop()) == null) {
          return thread.loop();
        }
        thread.loop().release();
      } else if (running.retain()) {
        return running;
      } else {
        RUNNING.remove(spec, running);
      }
    }
  }
}
