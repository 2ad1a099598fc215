package io.ringcall.internal;

import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** How the deadline of a running handler reaches the calls that it makes. */
public final class HandlerContext {
  /** What {@link #nanosLeft} gives outside a handler, or in one with no deadline. */
  public static final long NO_DEADLINE = Long.MAX_VALUE;

  private static final Object NANOS_LEFT = HandlerContext.class;

  // A blocking handler calls block(), which starts from an empty context.
  private static final ThreadLocal<@Nullable ContextView> BLOCKING = new ThreadLocal<>();

  private HandlerContext() {}

  public static Context withDeadline(Context context, LongSupplier nanosLeft) {
    return context.put(NANOS_LEFT, nanosLeft);
  }

  public static long nanosLeft(ContextView context) {
    LongSupplier nanosLeft = context.getOrDefault(NANOS_LEFT, null);
    return nanosLeft == null ? NO_DEADLINE : nanosLeft.getAsLong();
  }

  /** The context of the blocking handler on this thread, or an empty one. */
  public static ContextView ofThread() {
    ContextView context = BLOCKING.get();
    return context == null ? Context.empty() : context;
  }

  public static void runBlocking(ContextView context, Runnable handler) {
    BLOCKING.set(context);
    try {
      HandlerScope.in(context).run(handler);
    } finally {
      BLOCKING.remove();
    }
  }
}
