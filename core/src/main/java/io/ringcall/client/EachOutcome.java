package io.ringcall.client;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;

/**
 * What becomes of one element of a {@code callEach}, and its place in the order. The source's
 * thread links it, its call's thread ends it, and the window's drainer reads it: each hand-over is
 * a release store, as none needs an atomic instruction.
 */
final class EachOutcome<R> {
  private static final VarHandle NEXT = field("next", EachOutcome.class);
  private static final VarHandle DONE = field("done", boolean.class);

  @Nullable R value;
  @Nullable Throwable error;

  /** Cancels the call. Set before the outcome is linked. */
  @Nullable Disposable call;

  @SuppressWarnings("unused") // Through its handle.
  private @Nullable EachOutcome<R> next;

  @SuppressWarnings("unused") // Through its handle.
  private boolean done;

  void link(EachOutcome<R> following) {
    NEXT.setRelease(this, following);
  }

  @SuppressWarnings("unchecked") // Only link sets it.
  @Nullable EachOutcome<R> next() {
    return (EachOutcome<R>) NEXT.getAcquire(this);
  }

  void end(@Nullable R result, @Nullable Throwable failure) {
    value = result;
    error = failure;
    DONE.setRelease(this, true);
  }

  boolean isDone() {
    return (boolean) DONE.getAcquire(this);
  }

  /** The drainer has passed it. A dead outcome in the old generation must keep no others alive. */
  void unlink() {
    next = null;
  }

  private static VarHandle field(String name, Class<?> type) {
    try {
      return MethodHandles.lookup().findVarHandle(EachOutcome.class, name, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }
}
