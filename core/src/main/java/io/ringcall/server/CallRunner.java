package io.ringcall.server;

import io.ringcall.DeviceCallException;
import io.ringcall.internal.CallFailures;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Values;
import io.ringcall.internal.loop.Activity;
import io.ringcall.internal.loop.DeadlineQueue;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.payload.PayloadException;
import io.ringcall.internal.payload.Payloads;
import io.ringcall.internal.payload.SlotReader;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.service.Handler;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.Status;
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
  final EventLoop loop;
  final Resources resources;
  final Caller caller;

  private final Tally tally;
  private final Runnable onIdle;
  private final DeadlineQueue<ServedCall> unanswered;
  private final SlotReader reader = new SlotReader();
  private final AtomicInteger blockingWork = new AtomicInteger();
  private Service service = Service.EMPTY;
  private boolean abandoned;

  CallRunner(Place place, Caller caller, Runnable onIdle) {
    this.loop = place.loop();
    this.resources = place.resources;
    this.tally = place.tally;
    this.caller = caller;
    this.onIdle = onIdle;
    this.unanswered = new DeadlineQueue<>(loop, this::onDeadline);
  }

  /** Asks for this caller's service. Throws a {@link Refusal} if there is none to be had. */
  Service openService() {
    try {
      service = Objects.requireNonNull(resources.services.apply(caller), "the service");
      return service;
    } catch (Throwable e) {
      throw refusalFor("making the service for " + caller, e);
    }
  }

  /** Blocking work counts until it returns, also after its call was cancelled. */
  boolean isIdle() {
    return unanswered.isEmpty() && (abandoned || blockingWork.get() == 0);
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

  void start(Request request, Ticket ticket) {
    tally.countRequest();
    Handler<?, ?> handler = service.handlers().find(request.functionId);
    if (handler == null) {
      request.releaseClaim();
      ticket.fail(
          Status.UNKNOWN_FUNCTION,
          "the service has no such function (id 0x%08x)".formatted(request.functionId));
    } else if (handler.kind().streams() != request.stream) {
      request.releaseClaim();
      String is = handler.kind().streams() ? " is a stream, and was not" : " is no stream, and was";
      ticket.fail(Status.BAD_ARGUMENTS, handler.name() + is + " called as one");
    } else {
      loop.activity().enter(Activity.Kind.HANDLER, handler.name());
      try {
        run(handler, request, ticket);
      } finally {
        loop.activity().exit();
      }
    }
  }

  private <A extends @Nullable Object, R> void run(
      Handler<A, R> handler, Request request, Ticket ticket) {
    Function<? super A, ? extends R> now = handler.now();
    if (now != null && resources.interceptors.isEmpty()) {
      try {
        A argument = decode(handler, request, reader, ticket);
        answer(handler, argument, now.apply(argument), ticket);
      } catch (Throwable e) {
        answerFailure(handler, e, request.deadlineNanos, ticket);
      } finally {
        reader.close();
        request.releaseClaim();
      }
      return;
    }
    HandlerCall<A, R> call =
        request.stream
            ? new StreamCall<>(this, handler, request, (NativeSlot) ticket)
            : new UnaryCall<>(this, handler, request, ticket);
    add(call);
    try {
      call.run(request, reader, resources.interceptors);
    } catch (Throwable e) {
      call.onError(e);
    }
  }

  /** Opens the reader, which the caller closes. Throws a {@link Refusal} for bad arguments. */
  <A extends @Nullable Object> A decode(
      Handler<A, ?> handler, Request request, SlotReader into, Ticket ticket) {
    A argument;
    try {
      into.open(request.buffer, request.offset, request.length);
      argument = Payloads.decodeArguments(handler.function(), into);
    } catch (PayloadException e) {
      throw new Refusal(Status.BAD_ARGUMENTS, "cannot read the arguments: " + e.getMessage());
    } catch (Throwable e) {
      Log.error("the codec of " + handler.name() + " failed on a request from " + caller, e);
      throw new Refusal(Status.BAD_ARGUMENTS, "the service's codec failed; its log says why");
    }
    long resultLength = Payloads.resultLength(handler.function(), argument);
    if (resultLength > ticket.maxResultLength()) {
      throw new Refusal(Status.ARGUMENTS_TOO_LARGE, tooLarge(resultLength, ticket));
    }
    return argument;
  }

  /** Throws if the result cannot travel. */
  <A extends @Nullable Object, R> void encode(
      Handler<A, R> handler, A argument, R result, SlotWriter payload, Ticket ticket) {
    Payloads.encodeResult(handler.function(), argument, result, payload);
    if (payload.exceeded()) {
      throw new Refusal(Status.RESULT_TOO_LARGE, tooLarge(payload.length(), ticket));
    }
  }

  <A extends @Nullable Object, R> void answer(
      Handler<A, R> handler, A argument, @Nullable R result, Ticket ticket) {
    if (result == null) {
      ticket.fail(Payloads.hasResult(handler.function()) ? Status.EMPTY : Status.OK, "");
      return;
    }
    Refusal refusal;
    SlotWriter payload = ticket.open();
    try {
      encode(handler, argument, result, payload, ticket);
      ticket.commit(payload);
      return;
    } catch (Throwable e) {
      refusal = refusalFor("writing the result of " + handler.name() + " for " + caller, e);
    } finally {
      payload.close();
    }
    ticket.fail(refusal.status, refusal.text);
  }

  void answerFailure(Handler<?, ?> handler, Throwable error, long deadlineNanos, Ticket ticket) {
    // A nested call that ran out of the inherited deadline is this call's time-out, and no fault.
    if (error instanceof DeviceCallException nested
        && nested.reason() == DeviceCallException.Reason.TIMEOUT
        && deadlineNanos - loop.nanoTime() <= 0) {
      ticket.fail(Status.TIMEOUT, "the handler was still running at the deadline (timeout)");
      return;
    }
    Refusal refusal = refusalFor("the handler of " + handler.name() + " for " + caller, error);
    ticket.fail(refusal.status, refusal.text);
  }

  void add(ServedCall call) {
    call.ticket.call = call;
    unanswered.add(call);
    tally.addRunning(1);
  }

  /** Returns true once, to whoever then answers the call and calls {@link #afterCall}. */
  boolean remove(ServedCall call) {
    if (!unanswered.remove(call)) {
      return false;
    }
    call.ticket.call = null;
    tally.addRunning(-1);
    return true;
  }

  void afterCall() {
    if (isIdle()) {
      onIdle.run();
    }
  }

  void abort(ServedCall call, int status, String text) {
    if (remove(call)) {
      call.abort();
      call.ticket.fail(status, text);
      afterCall();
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
    if (call.isStream()) {
      unanswered.postpone(call, loop.nanoTime() + Values.MAX_DURATION.toNanos());
    } else if (call.hasStarted()) {
      abort(call, Status.TIMEOUT, "the handler was still running at the deadline (timeout)");
    } else {
      abort(
          call, Status.EXPIRED, "the deadline passed while it waited for memory (message-budget)");
    }
  }

  private static String tooLarge(long length, Ticket ticket) {
    return "the result takes " + length + " bytes, and " + ticket.limit();
  }

  /** Only what a handler meant for its caller leaves this process. */
  private static Refusal refusalFor(String what, Throwable error) {
    Refusal meant = CallFailures.refusalIn(error);
    if (meant != null) {
      return meant;
    }
    Log.error(what + " failed", error);
    return new Refusal(Status.HANDLER_FAILED, "the handler failed; the service's log says why");
  }
}
