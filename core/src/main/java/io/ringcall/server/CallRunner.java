package io.ringcall.server;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceFunction.Kind;
import io.ringcall.internal.CallFailures;
import io.ringcall.internal.loop.Activity;
import io.ringcall.internal.loop.DeadlineQueue;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.loop.Timed;
import io.ringcall.internal.payload.PayloadException;
import io.ringcall.internal.payload.Payloads;
import io.ringcall.internal.payload.SlotReader;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.payload.TrailingArray;
import io.ringcall.internal.service.Handler;
import io.ringcall.internal.service.HandlerTable;
import io.ringcall.internal.wire.Feature;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.Status;
import io.ringcall.server.CallLog.Traced;
import io.ringcall.server.Responder.State;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs one caller's requests, in either dialect, and sees that each is answered once. Owned by the
 * loop.
 */
final class CallRunner {
  static final String SEE_THE_LOG = "the handler failed; the service's log says why";

  final EventLoop loop;
  final ServerResources resources;
  final Caller caller;
  final CallLog log;
  final PoolShares.Share poolShare;
  final ConcurrencyLimits limits;

  private final ServerCounters counters;
  private final Runnable onIdle;
  private final DeadlineQueue<ServedCall> unanswered;
  private final SlotReader reader = new SlotReader();
  private final AtomicInteger blockingWork = new AtomicInteger();
  private HandlerTable handlers = HandlerTable.EMPTY;
  private boolean abandoned;

  CallRunner(AdmittedCaller admission, Caller caller, Runnable onIdle) {
    this.loop = admission.loop();
    this.resources = admission.resources;
    this.counters = admission.counters;
    this.caller = caller;
    this.log = new CallLog(admission.log, caller);
    this.poolShare = resources.blockingPool.shares.open(loop::nanoTime);
    this.limits = new ConcurrencyLimits(loop::turnNanos);
    this.onIdle = onIdle;
    this.unanswered = new DeadlineQueue<>(loop, this::onDeadline);
  }

  /** Asks for this caller's service. Throws a {@link Refusal} if there is none to be had. */
  HandlerTable openService() {
    try {
      handlers = Objects.requireNonNull(resources.services.apply(caller), "the service").handlers();
      return handlers;
    } catch (Throwable e) {
      throw refusalFor("making the service", e, Map::of);
    }
  }

  boolean isFireAndForget(int functionId) {
    Handler<?, ?> handler = handlers.find(functionId);
    return handler != null && handler.kind() == Kind.FIRE_AND_FORGET;
  }

  /** The array that ends a large request's arguments, if it can be handed to the handler whole. */
  @Nullable TrailingArray findArray(Request request, ByteBuffer start, int length) {
    Handler<?, ?> handler = handlers.find(request.functionId);
    // An interceptor may have the arguments decoded again, after the handler has changed them.
    return handler == null || request.hasNullArgument || !resources.interceptors.isEmpty()
        ? null
        : TrailingArray.find(handler.function().arguments(), start, length);
  }

  /** Gives the users' code that follows the server's context class loader. */
  void useOwnLoader() {
    loop.workFor(resources.settings.classLoader());
  }

  /** Blocking work counts until it returns, also after its call was cancelled. */
  boolean isIdle() {
    return unanswered.isEmpty() && (abandoned || blockingWork.get() == 0);
  }

  int unansweredCount() {
    return unanswered.size();
  }

  /** Any thread. */
  void onWorkQueued() {
    blockingWork.incrementAndGet();
  }

  /** Any thread. */
  void onWorkOver() {
    if (blockingWork.decrementAndGet() == 0) {
      loop.post(this::afterCall);
    }
  }

  void start(Request request, Responder responder) {
    counters.countRequest();
    Handler<?, ?> handler = handlers.find(request.functionId);
    if (handler == null
        || handler.kind().streams() != (request.stream != null)
        || handler.kind().streamsArguments() != request.hasItems) {
      refuseMisfit(handler, request, responder);
      return;
    }
    useOwnLoader();
    loop.activity().enter(Activity.Kind.HANDLER, handler.name());
    try {
      run(handler, request, responder);
    } finally {
      loop.activity().exit();
    }
  }

  private static void refuseMisfit(
      @Nullable Handler<?, ?> handler, Request request, Responder responder) {
    request.releaseClaim();
    if (handler == null) {
      responder.answer(
          Status.UNKNOWN_FUNCTION,
          "the service has no such function (id 0x%08x)".formatted(request.functionId));
    } else if (handler.kind().streams() != (request.stream != null)) {
      String is = handler.kind().streams() ? " is a stream, and was not" : " is no stream, and was";
      responder.answer(Status.BAD_ARGUMENTS, handler.name() + is + " called as one");
    } else {
      String takes = request.hasItems ? " takes no items, and was" : " takes items, and was not";
      responder.answer(Status.BAD_ARGUMENTS, handler.name() + takes + " called with them");
    }
  }

  private <A extends @Nullable Object, R> void run(
      Handler<A, R> handler, Request request, Responder responder) {
    Function<? super A, ? extends R> now = handler.now();
    if (now != null && resources.interceptors.isEmpty()) {
      try {
        A argument = decode(handler, request, reader, responder, request);
        answer(handler, argument, now.apply(argument), responder, request);
      } catch (Throwable e) {
        answerFailure(handler, e, request.deadlineNanos, responder, request);
      } finally {
        reader.close();
        request.releaseClaim();
      }
      return;
    }
    NativeResponder stream = request.stream;
    HandlerCall<A, R> call =
        stream != null && handler.kind().streamsResults()
            ? new StreamedResultsCall<>(this, handler, request, stream)
            : new SingleResultCall<>(this, handler, request, responder);
    if (stream == null
        && handler.mode() == Handler.Mode.REACTIVE
        && !limits.admit(request.functionId, call)) {
      request.releaseClaim();
      responder.answer(Status.OVERLOADED, "shed without running: most calls of it run out of time");
      return;
    }
    add(call, State.RUNNING);
    try {
      call.run(request, reader, resources.interceptors);
    } catch (Throwable e) {
      call.onError(e);
    }
  }

  /** Opens the reader, which the caller closes. Throws a {@link Refusal} for bad arguments. */
  <A extends @Nullable Object> A decode(
      Handler<A, ?> handler, Request request, SlotReader into, Responder responder, Traced call) {
    A argument;
    try {
      into.open(request.buffer, request.offset, request.length);
      if (request.array != null) {
        into.endWith(request.array);
      }
      into.carryNull(responder.has(Feature.NAMES));
      if (request.hasNullArgument) {
        into.expectNullArgument();
      }
      argument = Payloads.decodeArguments(handler.function(), into);
    } catch (Throwable e) {
      into.endWith(null);
      int status = into.exceededHeap() ? Status.ARGUMENTS_TOO_LARGE : Status.BAD_ARGUMENTS;
      throw unreadable(handler, "the arguments", status, e, call);
    }
    if (request.claim != null) {
      request.claim.onDecoded(into.heapCost());
    }
    long resultLength = Payloads.resultLength(handler.function(), argument);
    if (resultLength > responder.maxResultLength()) {
      throw new Refusal(Status.ARGUMENTS_TOO_LARGE, tooLarge(resultLength, responder));
    }
    return argument;
  }

  /** The refusal for a codec's failure. Only a built-in codec's text is safe to tell the caller. */
  Refusal unreadable(Handler<?, ?> handler, String what, int status, Throwable error, Traced call) {
    if (error instanceof PayloadException) {
      return new Refusal(status, "cannot read " + what + ": " + error.getMessage());
    }
    log.error("the codec of " + handler.name() + " failed", error, call);
    return new Refusal(status, "the service's codec failed; its log says why");
  }

  /** Throws if the result cannot travel. */
  <A extends @Nullable Object, R> void encode(
      Handler<A, R> handler, A argument, R result, SlotWriter payload, Responder responder) {
    Payloads.encodeResult(handler.function(), argument, result, payload);
    if (payload.exceeded()) {
      throw new Refusal(Status.RESULT_TOO_LARGE, tooLarge(payload.length(), responder));
    }
  }

  <A extends @Nullable Object, R> void answer(
      Handler<A, R> handler, A argument, @Nullable R result, Responder responder, Traced call) {
    if (result == null) {
      responder.answer(Payloads.hasResult(handler.function()) ? Status.EMPTY : Status.OK, "");
      return;
    }
    Refusal refusal;
    SlotWriter payload = responder.open();
    try {
      encode(handler, argument, result, payload, responder);
      responder.commit(payload);
      return;
    } catch (Throwable e) {
      refusal = refusalFor("writing the result of " + handler.name(), e, call);
    } finally {
      payload.close();
    }
    responder.answer(refusal.status, refusal.text);
  }

  void answerFailure(
      Handler<?, ?> handler,
      Throwable error,
      long deadlineNanos,
      Responder responder,
      Traced call) {
    // A nested call that ran out of the inherited deadline is this call's time-out, and no fault.
    if (error instanceof DeviceCallException nested
        && nested.reason() == DeviceCallException.Reason.TIMEOUT
        && deadlineNanos != Timed.NO_DEADLINE
        && deadlineNanos - loop.nanoTime() <= 0) {
      responder.answer(Status.TIMEOUT, "the handler was still running at the deadline (timeout)");
      return;
    }
    if (DeclaredErrorReply.answer(handler, error, responder, log, call)) {
      return;
    }
    Refusal refusal = refusalFor("the handler of " + handler.name(), error, call);
    boolean unknownThere =
        Status.isLateRefusal(refusal.status) && !responder.has(Feature.LATE_REFUSALS);
    responder.answer(unknownThere ? Status.HANDLER_FAILED : refusal.status, refusal.text);
  }

  void add(ServedCall call, State first) {
    call.responder.handTo(call, first);
    unanswered.add(call);
    counters.addRunning(1);
  }

  /** Returns true once, to whoever then answers the call and calls {@link #afterCall}. */
  boolean remove(ServedCall call) {
    if (!unanswered.remove(call)) {
      return false;
    }
    call.responder.takeBack();
    counters.addRunning(-1);
    return true;
  }

  void afterCall() {
    if (isIdle()) {
      onIdle.run();
    }
  }

  void abort(ServedCall call, int status, String text) {
    if (remove(call)) {
      useOwnLoader();
      call.abort(status);
      call.responder.answer(status, text);
      afterCall();
    }
  }

  /** Brings a running call's deadline forward to at most this far from now. */
  void endWithin(ServedCall call, long nanos) {
    long deadlineNanos = loop.nanoTime() + nanos;
    if (!call.hasDeadline() || deadlineNanos - call.deadlineNanos < 0) {
      unanswered.setDeadline(call, deadlineNanos);
    }
  }

  /** The server is closing. Calls that never started may go to another. */
  void abortAll() {
    abandoned = true;
    abortIf(call -> true);
    afterCall();
  }

  void onCallerGone() {
    abortIf(call -> !call.outlivesCaller());
  }

  /** Nothing more will be started. */
  void close() {
    unanswered.clear();
    poolShare.close();
    useOwnLoader();
    caller.markGone();
  }

  private void abortIf(Predicate<ServedCall> doomed) {
    for (ServedCall call : unanswered.toList()) {
      if (doomed.test(call)) {
        abort(call, call.hasStarted() ? Status.ABORTED : Status.UNAVAILABLE, "");
      }
    }
  }

  private void onDeadline(ServedCall call) {
    if (call.hasStarted()) {
      abort(call, Status.TIMEOUT, "the handler was still running at the deadline (timeout)");
    } else {
      abort(
          call,
          Status.EXPIRED,
          "the deadline passed while it waited for its turn (loops) or for memory (message-budget)");
    }
  }

  private static String tooLarge(long length, Responder responder) {
    return "the result takes " + length + " bytes, and " + responder.limit();
  }

  /** Only what a handler meant for its caller leaves this process. */
  private Refusal refusalFor(String what, Throwable error, Traced call) {
    Refusal meant = CallFailures.refusalIn(error);
    if (meant != null) {
      return meant;
    }
    log.error(what + " failed", error, call);
    return new Refusal(Status.HANDLER_FAILED, SEE_THE_LOG);
  }
}
