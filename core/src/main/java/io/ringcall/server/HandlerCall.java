package io.ringcall.server;

import io.ringcall.DeviceFunction.Kind;
import io.ringcall.internal.CallWatcher;
import io.ringcall.internal.HandlerScope;
import io.ringcall.internal.flow.ClaimPool;
import io.ringcall.internal.payload.BufferParameter;
import io.ringcall.internal.payload.Payloads;
import io.ringcall.internal.payload.SlotReader;
import io.ringcall.internal.service.Handler;
import io.ringcall.internal.service.Handler.Mode;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.Status;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * A call that subscribes to its handler's publisher. The signals may come on any thread, and the
 * answer is always sent on the loop.
 */
abstract class HandlerCall<A extends @Nullable Object, R> extends ServedCall
    implements CoreSubscriber<R>, BlockingPool.Holder, CallLog.Traced {
  @SuppressWarnings("rawtypes") // A class literal has no type arguments.
  private static final AtomicReferenceFieldUpdater<HandlerCall, Subscription> UPSTREAM =
      AtomicReferenceFieldUpdater.newUpdater(HandlerCall.class, Subscription.class, "upstream");

  @SuppressWarnings("rawtypes")
  private static final AtomicReferenceFieldUpdater<HandlerCall, IncomingCall> INCOMING =
      AtomicReferenceFieldUpdater.newUpdater(HandlerCall.class, IncomingCall.class, "incoming");

  final CallRunner runner;
  final Handler<A, R> handler;
  final Map<String, String> metadata;

  private final boolean oneWay;
  private final ClaimPool.@Nullable Claim claim;
  private final @Nullable ArgumentStream argumentStream;
  private volatile @Nullable Subscription upstream;

  // Where a failure's log line finds its scope. Set on the loop, before the handler runs.
  private @Nullable CoreSubscriber<R> outermost;
  private @Nullable ContextView innermostContext;

  /** Made when a handler or an interceptor first asks for its context. */
  private volatile @Nullable IncomingCall incoming;

  @SuppressWarnings("NullAway.Init") // Set before the handler runs, and so before any result.
  A argument;

  /** Whether an interceptor stands between the handler and this. Set before any signal. */
  boolean wrapped;

  // Set by the handler's signals, so code that runs after a signal sees them without a fence.
  boolean headersClosed;
  boolean handlerDone;

  HandlerCall(CallRunner runner, Handler<A, R> handler, Request request, Responder responder) {
    super(responder, request.deadlineNanos);
    this.runner = runner;
    this.handler = handler;
    this.oneWay = request.oneWay || handler.kind() == Kind.FIRE_AND_FORGET;
    this.metadata = request.metadata;
    this.claim = request.claim;
    NativeResponder stream = request.stream;
    this.argumentStream =
        stream != null && request.hasItems ? new ArgumentStream(this, stream) : null;
  }

  abstract void onSubscribed(Subscription subscription);

  /** On the loop, before the next request is read. */
  void afterSubscribing() {}

  /** What the innermost interceptor gets of the handler's signals. */
  abstract Flux<R> toInterceptors(Publisher<? extends R> results);

  /** Has {@code subscriber}, which is this or its watcher, take the handler's signals. */
  void subscribe(Publisher<? extends R> results, CoreSubscriber<R> subscriber) {
    results.subscribe(subscriber);
  }

  /** Runs the interceptors and the handler. What they throw is for the runner to answer. */
  final void run(Request request, SlotReader reader, List<ServerInterceptor> interceptors) {
    if (interceptors.isEmpty()) {
      subscribe(invoke(request, reader), this);
    } else {
      try {
        intercept(request, reader, interceptors);
      } finally {
        reader.close();
      }
    }
    afterSubscribing();
  }

  private void intercept(Request request, SlotReader reader, List<ServerInterceptor> interceptors) {
    IncomingCall call = new IncomingCall(this);
    INCOMING.lazySet(this, call);
    CoreSubscriber<R> watcher = CallWatcher.offer(interceptors.get(0), call, this);
    CoreSubscriber<R> subscriber = watcher == null ? this : watcher;
    outermost = subscriber;
    int first = watcher == null ? 0 : 1;
    Publisher<? extends R> results = null;
    try {
      if (first < interceptors.size()) {
        results = new InterceptorChain<>(this, call, request).wrap(first);
        wrapped = results != null;
      }
      if (results == null) {
        results = invoke(request, reader);
      }
    } catch (Throwable e) {
      results = Flux.error(Operators.onOperatorError(e, subscriber.currentContext()));
    }
    subscribe(results, subscriber);
  }

  /** Runs the handler in the scopes that interceptors have put in its context. On the loop. */
  final Flux<R> invokeWithin(Request request, ContextView context) {
    innermostContext = context;
    return toInterceptors(HandlerScope.in(context).call(() -> invoke(request, new SlotReader())));
  }

  private Publisher<? extends R> invoke(Request request, SlotReader reader) {
    try {
      argument = runner.decode(handler, request, reader, responder, this);
    } finally {
      // A handleNow argument may be a view of the reader, which must last until the answer. That
      // is sent before run returns, unless the call is wrapped, and then the reader is private.
      if (handler.mode() != Mode.NOW) {
        reader.close();
      }
    }
    Flux<Object> items = argumentStream == null ? Flux.empty() : argumentStream.flux;
    List<BufferParameter> buffers = Payloads.buffersOf(handler.function());
    return buffers.isEmpty()
        ? apply(argument, items, this)
        : BorrowingHandler.serve(this, buffers, items);
  }

  final Publisher<? extends R> apply(A decoded, Flux<Object> items, BlockingPool.Holder holder) {
    return handler.mode() == Mode.BLOCKING
        ? runner.resources.blockingPool.run(() -> handler.apply(decoded, items), holder)
        : handler.apply(decoded, items);
  }

  @Override
  public final Context currentContext() {
    return incoming().context();
  }

  private IncomingCall incoming() {
    if (incoming == null) {
      INCOMING.compareAndSet(this, null, new IncomingCall(this));
    }
    return Objects.requireNonNull(incoming);
  }

  @Override
  public final void onSubscribe(Subscription subscription) {
    if (Operators.setOnce(UPSTREAM, this, subscription)) {
      onSubscribed(subscription);
    }
  }

  final boolean isCancelled() {
    return upstream == Operators.cancelledSubscription();
  }

  final void markHandlerDone() {
    headersClosed = true;
    handlerDone = true;
  }

  @Override
  public final Map<String, String> metadata() {
    return metadata;
  }

  @Override
  public final @Nullable HandlerScope scope() {
    ContextView context =
        innermostContext != null || outermost == null
            ? innermostContext
            : outermost.currentContext();
    return context == null ? null : context.getOrDefault(HandlerScope.FOR_LOGGING, null);
  }

  @Override
  public final PoolShares.Share share() {
    return runner.poolShare;
  }

  @Override
  public final long nanosLeft() {
    return nanosLeftAt(runner.loop.nanoTime());
  }

  @Override
  public final void onWorkQueued() {
    runner.onWorkQueued();
    if (claim != null) {
      claim.retain();
    }
  }

  @Override
  public final void onWorkOver() {
    releaseClaim();
    runner.onWorkOver();
  }

  @Override
  final boolean outlivesCaller() {
    return oneWay;
  }

  @Override
  final @Nullable ArgumentStream argumentStream() {
    return argumentStream;
  }

  @Override
  void abort(int status) {
    try {
      Operators.terminate(UPSTREAM, this);
    } catch (Throwable e) {
      runner.log.error("cancelling the handler of " + handler.name() + " failed", e, this);
    }
    releaseClaim();
    if (argumentStream != null) {
      argumentStream.onCallEnded(status);
    }
  }

  /** Cancels the handler, and answers as if it had failed so. */
  final void fail(Throwable error) {
    if (runner.remove(this)) {
      abort(Status.HANDLER_FAILED);
      runner.answerFailure(handler, error, deadlineNanos, responder, this);
      runner.afterCall();
    }
  }

  /**
   * Sends the reply's metadata, and leaves the running calls.
   *
   * @return true if the subclass must now answer and call {@link #afterAnswer}; false if the call
   *     has been aborted
   */
  final boolean finish() {
    ReplyMetadata reply = replyMetadata();
    if (reply != null && responder.isHeldBy(this)) {
      try {
        reply.sendAll(responder);
      } catch (Refusal noMemory) {
        fail(noMemory);
      }
    }
    boolean running = runner.remove(this);
    if (running) {
      releaseClaim();
    }
    return running;
  }

  final void afterAnswer() {
    if (argumentStream != null) {
      argumentStream.onCallEnded(Status.OK);
    }
    runner.afterCall();
  }

  /** Sends the reply's headers, if it has any that have not gone. Throws a {@link Refusal}. */
  final void sendHeaders() {
    ReplyMetadata reply = replyMetadata();
    if (reply != null && responder.isHeldBy(this)) {
      reply.sendHeaders(responder);
    }
  }

  /** Has the loop send the reply's headers without waiting for a result. Any thread. */
  final void sendHeadersSoon() {
    headersClosed = true;
    runner.loop.post(
        () -> {
          try {
            sendHeaders();
          } catch (Refusal noMemory) {
            fail(noMemory);
          }
        });
  }

  private @Nullable ReplyMetadata replyMetadata() {
    IncomingCall call = incoming;
    return call == null ? null : call.reply;
  }

  private void releaseClaim() {
    if (claim != null) {
      claim.release();
    }
  }
}
