package io.ringcall.system.faults;

import java.io.IOException;
import java.io.UncheckedIOException;

/** Runs blocking input and output on a daemon thread, until its stream or socket is closed. */
final class Background {
  interface Work {
    void run() throws IOException;
  }

  private Background() {}

  static Thread run(String name, Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException | UncheckedIOException closed) {
                // That is how such work ends.
              }
            },
            name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
