package io.ringcall.server;

import io.ringcall.internal.Log;
import io.ringcall.internal.Threads;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** The kind of thread that a server's blocking pool has, and how many may run. */
record BlockingThreads(ThreadFactory factory, int count) {
  private static final int FIRST_JDK_WITH_VIRTUAL = 21;
  private static final int DEFAULT_VIRTUAL = 1024;
  private static final AtomicInteger NUMBER = new AtomicInteger();

  /** The threads belong to one server, so they have its class loader throughout. */
  static BlockingThreads of(Settings settings) {
    BlockingThreads kind = ofKind(settings);
    ThreadFactory withLoader =
        body -> {
          Thread thread = kind.factory.newThread(body);
          thread.setContextClassLoader(settings.classLoader());
          return thread;
        };
    return new BlockingThreads(withLoader, kind.count);
  }

  private static BlockingThreads ofKind(Settings settings) {
    if (settings.get(Option.VIRTUAL_THREADS)) {
      if (Runtime.version().feature() >= FIRST_JDK_WITH_VIRTUAL) {
        return new BlockingThreads(
            virtual(), settings.find(Option.BLOCKING_THREADS).orElse(DEFAULT_VIRTUAL));
      }
      Log.warn("virtual-threads=true needs Java 21, so blocking handlers run on platform threads");
    }
    return new BlockingThreads(BlockingThreads::platform, settings.get(Option.BLOCKING_THREADS));
  }

  private static Thread platform(Runnable body) {
    return Threads.daemon(nextName(), body);
  }

  // By reflection, as this is compiled for Java 17.
  private static ThreadFactory virtual() {
    ThreadFactory unnamed;
    try {
      Class<?> builder = Class.forName("java.lang.Thread$Builder");
      Object virtual = Thread.class.getMethod("ofVirtual").invoke(null);
      builder.getMethod("inheritInheritableThreadLocals", boolean.class).invoke(virtual, false);
      unnamed = (ThreadFactory) builder.getMethod("factory").invoke(virtual);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this JDK has no Thread.ofVirtual", e);
    }
    return body -> {
      Thread thread = unnamed.newThread(body);
      thread.setName(nextName());
      return thread;
    };
  }

  private static String nextName() {
    return "ringcall-blocking-" + NUMBER.incrementAndGet();
  }
}
