package io.ringcall.jni.internal;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Native objects that belong to the thread that made them. Using or closing them from another
 * thread, or using them after they have closed, throws before it reaches C. Closing closes first
 * whatever was made from them.
 */
abstract class Resource implements AutoCloseable {
  private final Thread creator = Thread.currentThread();
  private final @Nullable Resource parent;
  private final Set<Resource> children = new LinkedHashSet<>();
  private final Deque<Runnable> releases = new ArrayDeque<>();

  // Null once closed. Not volatile: no thread but the creator can ever read itself in this field.
  private @Nullable Thread user = creator;

  Resource(@Nullable Resource parent) {
    this.parent = parent;
    if (parent != null) {
      parent.checkUsable();
      parent.children.add(this);
    }
  }

  /** Adds a step to {@link #close}, which takes the latest first. */
  final void onClose(Runnable release) {
    releases.push(release);
  }

  final void checkUsable() {
    if (user != Thread.currentThread()) {
      checkCreator();
      checkOpen();
    }
  }

  /**
   * A thread that is not the owner must hold this object's monitor, which keeps the resource open.
   */
  final void checkOpen() {
    if (user == null) {
      throw new IllegalStateException(getClass().getSimpleName() + " is closed");
    }
  }

  @Override
  public final void close() {
    checkCreator();
    synchronized (this) {
      user = null;
    }
    List.copyOf(children).forEach(Resource::close);
    while (!releases.isEmpty()) {
      releases.pop().run();
    }
    if (parent != null) {
      parent.children.remove(this);
    }
  }

  private void checkCreator() {
    if (creator != Thread.currentThread()) {
      throw new IllegalStateException(
          "%s belongs to the thread %s, not to %s"
              .formatted(
                  getClass().getSimpleName(), creator.getName(), Thread.currentThread().getName()));
    }
  }
}
