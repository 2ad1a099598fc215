package io.ringcall.server;

import io.ringcall.DeviceFunction.Kind;
import io.ringcall.internal.Log;
import io.ringcall.internal.payload.SlotReader;
import io.ringcall.internal.service.Handler;
import io.ringcall.internal.service.Handler.Mode;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** A call that subscribes to its handler's publisher. The signals may come on any thread. */
abstract class HandlerCall<A extends @Nullable Object, R> extends ServedCall
    implements CoreSubscriber<R>, BlockingPool.Holder {
  @SuppressWarnings("rawtypes") // A class literal has no type arguments.
  private static final AtomicReferenceFieldUpdater<HandlerCall, Subscription> UPSTREAM =
      AtomicReferenceFieldUpdater.newUpdater(HandlerCall.class, Subscription.class, "upstream");

  final CallRunner runner;
  final Handler<A, R> handler;
  private final boolean oneWay;
  private final Map<String, String> metadata;
  private final Budget.@Nullable Claim claim;

  volatile @Nullable Subscription upstream;

  // Made on need. A race makes two that are alike.
  private @Nullable Context context;

  @SuppressWarnings("NullAway.Init") // Set before the handler runs, and so before any result.
  A argument;

  HandlerCall(CallRunner runner, Handler<A, R> handler, Request request, Ticket ticket) {
    super(ticket, request.deadlineNanos);
    this.runner = runner;
    this.handler = handler;
    this.oneWay = request.oneWay || handler.function().kind() == Kind.FIRE_AND_FORGET;
    this.metadata = request.metadata;
    this.claim = request.claim;
  }

  abstract void onSubscribed(Subscription subscription);

  /** On the loop, before the next request is read. */
  void afterSubscribing() {}

  /** Runs the interceptors and the handler. What they throw is for the runner to answer. */
  final void run(Request request, SlotReader reader, List<ServerInterceptor> interceptors) {
    if (interceptors.isEmpty()) {
      invoke(request, reader).subscribe(this);
    } else {
      intercept(interceptors, 0, request.detach()).subscribe(this);
    }
    afterSubscribing();
  }

  private Flux<R> intercept(List<ServerInterceptor> interceptors, int index, Request request) {
    if (index < interceptors.size()) {
      Flux<R> next = Flux.defer(() -> intercept(interceptors, index + 1, request));
      return interceptors.get(index).intercept(IncomingCall.from(currentContext()), next);
    }
    Flux<R> results = Flux.defer(() -> Flux.<R>from(invoke(request, new SlotReader())));
    return runner.loop.inLoop() ? results : results.subscribeOn(runner.loop.scheduler(), false);
  }

  private Publisher<? extends R> invoke(Request request, SlotReader reader) {
    try {
      argument = runner.decode(handler, request, reader, ticket);
    } finally {
      // This kind comes here only with a private copy, over which its view may stay open.
      if (handler.mode() != Mode.NOW) {
        reader.close();
      }
    }
    return handler.mode() == Mode.BLOCKING
        ? runner.resources.blockingPool.run(() -> handler.apply(argument, Flux.empty()), this)
        : handler.apply(argument, Flux.empty());
  }

  @Override
  public final Context currentContext() {
    Context made = context;
    if (made == null) {
      made =
          new IncomingCall(
                  handler.name(),
                  isStream(),
                  runner.caller,
                  metadata,
                  () -> deadlineNanos - runner.loop.nanoTime(),
                  () -> upstream == Operators.cancelledSubscription())
              .toContext();
      context = made;
    }
    return made;
  }

  @Override
  public final void onSubscribe(Subscription subscription) {
    if (Operators.setOnce(UPSTREAM, this, subscription)) {
      onSubscribed(subscription);
    }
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
  final boolean hasStarted() {
    return true;
  }

  @Override
  final boolean isStream() {
    return handler.kind().streams();
  }

  @Override
  final boolean outlivesCaller() {
    return oneWay;
  }

  @Override
  void abort() {
    try {
      Operators.terminate(UPSTREAM, this);
    } catch (Throwable e) {
      Log.error("cancelling the handler of " + handler.name() + " failed", e);
    }
    releaseClaim();
  }

  /** Leaves the running calls in order to answer. Returns false if it has been aborted. */
  final boolean finish() {
    boolean running = runner.remove(this);
    if (running) {
      releaseClaim();
    }
    return running;
  }

  private void releaseClaim() {
    if (claim != null) {
      claim.release();
    }
  }
}
