package io.ringcall.internal;

import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** How the deadline of a running handler reaches the calls that it makes. */
public final class HandlerContext {
  /** What {@link #nanosLeft} gives outside a handler, or in one with no deadline. */
  public static final long NO_DEADLINE = Long.MAX_VALUE;

  private static final Object NANOS_LEFT = HandlerContext.class;

  // A blocking handler calls block(), which starts from an empty context.
  private static final ThreadLocal<@Nullable BlockingRun> BLOCKING = new ThreadLocal<>();

  // Not volatile: a thread that has a run has set this itself, or was handed the run after that.
  private static boolean anyBlockingRun;

  private HandlerContext() {}

  public static Context withDeadline(Context context, LongSupplier nanosLeft) {
    return context.put(NANOS_LEFT, nanosLeft);
  }

  public static long nanosLeft(ContextView context) {
    LongSupplier nanosLeft = context.getOrDefault(NANOS_LEFT, null);
    return nanosLeft == null ? NO_DEADLINE : nanosLeft.getAsLong();
  }

  /** The time left to a call made on this thread with this context; null outside a handler. */
  public static @Nullable LongSupplier deadlineFor(ContextView context) {
    LongSupplier nanosLeft = context.getOrDefault(NANOS_LEFT, null);
    return nanosLeft == null && anyBlockingRun ? BLOCKING.get() : nanosLeft;
  }

  /** The context of the blocking handler on this thread, or an empty one. */
  public static ContextView ofThread() {
    BlockingRun run = BLOCKING.get();
    return run == null ? Context.empty() : run.context;
  }

  public static void runBlocking(ContextView context, Runnable handler) {
    BlockingRun run = new BlockingRun(context);
    if (!anyBlockingRun) {
      anyBlockingRun = true;
    }
    BLOCKING.set(run);
    try {
      HandlerScope.in(context).run(handler);
    } finally {
      run.returned = true;
      BLOCKING.remove();
    }
  }

  /**
   * A blocking handler's deadline, for every chain that its thread subscribes to. Such a chain goes
   * on in other threads, and only Reactor's hook on subscription can add to its context. The hook
   * is set when the first blocking handler starts, and does nothing on other threads.
   */
  public static final class BlockingRun implements LongSupplier {
    static {
      Hooks.onLastOperator(HandlerContext.class.getName(), BlockingRun::passOn);
    }

    final ContextView context;

    /** What the handler leaves running in the background is then bound no more. */
    volatile boolean returned;

    BlockingRun(ContextView context) {
      this.context = context;
    }

    @Override
    public long getAsLong() {
      return returned ? NO_DEADLINE : nanosLeft(context);
    }

    /** Runs a step of the handler's work on another thread. */
    public void runAsPart(Runnable step) {
      BlockingRun outer = BLOCKING.get();
      BLOCKING.set(returned ? outer : this);
      try {
        step.run();
      } finally {
        BLOCKING.set(outer);
      }
    }

    private static Publisher<Object> passOn(Publisher<Object> chain) {
      BlockingRun run = BLOCKING.get();
      if (run == null) {
        return chain;
      }
      if (chain instanceof Mono<Object> mono) {
        return mono.contextWrite(run::addTo);
      }
      return chain instanceof Flux<Object> flux ? flux.contextWrite(run::addTo) : chain;
    }

    private Context addTo(Context inner) {
      return inner.hasKey(NANOS_LEFT) ? inner : withDeadline(inner, this);
    }
  }
}
