package io.ringcall.internal;

import java.security.PrivilegedAction;
import org.jspecify.annotations.Nullable;

/**
 * Makes Ringcall's threads. They serve whoever comes later too, so they keep nothing of the thread
 * that happened to start them: no class loader, inheritable thread-local, group, priority or access
 * control context.
 */
public final class Threads {
  /** The context class loader of a thread while it runs no user's code. */
  public static final @Nullable ClassLoader OWN_LOADER = Threads.class.getClassLoader();

  private Threads() {}

  /** The constructor of a thread, which must not inherit thread-locals. */
  public interface ThreadMaker<T extends Thread> {
    T make(ThreadGroup group);
  }

  /** A daemon that has not been started. */
  public static Thread daemon(String name, Runnable body) {
    return daemon(group -> new Thread(group, body, name, 0, false));
  }

  // Before Java 24 a new thread holds the protection domains, and so the class loaders, of all the
  // code on its creator's stack, unless it is made in a privileged action.
  @SuppressWarnings("removal")
  public static <T extends Thread> T daemon(ThreadMaker<T> maker) {
    PrivilegedAction<T> making = () -> maker.make(rootGroup());
    T thread = java.security.AccessController.doPrivileged(making);
    thread.setContextClassLoader(OWN_LOADER);
    thread.setDaemon(true);
    resetPriority(thread);
    return thread;
  }

  @SuppressWarnings("ThreadPriorityCheck")
  private static void resetPriority(Thread thread) {
    thread.setPriority(Thread.NORM_PRIORITY);
  }

  private static ThreadGroup rootGroup() {
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    while (group.getParent() != null) {
      group = group.getParent();
    }
    return group;
  }

  /** A spinning thread's pause of a few nanoseconds. BlockHoundRules names this method. */
  public static void pause() {
    Thread.onSpinWait();
  }
}
