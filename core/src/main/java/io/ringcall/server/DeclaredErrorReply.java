package io.ringcall.server;

import io.ringcall.internal.payload.DeclaredErrors;
import io.ringcall.internal.payload.Payloads;
import io.ringcall.internal.payload.SlotWriter;
import io.ringcall.internal.service.Handler;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.Feature;
import io.ringcall.internal.wire.Status;
import java.util.Objects;

/** Answers with an exception that the method declares, which is an outcome and so is not logged. */
final class DeclaredErrorReply {
  private DeclaredErrorReply() {}

  /** Returns false, with nothing sent, if the failure is any other or cannot be written. */
  static boolean answer(
      Handler<?, ?> handler,
      Throwable failure,
      Responder responder,
      CallLog log,
      CallLog.Traced call) {
    DeclaredErrors declared = Payloads.errorsOf(handler.function());
    // On the heap, as it may have to wait for the pieces of a stream's last item.
    SlotWriter payload = new SlotWriter();
    payload.carryNull(true);
    payload.open(Body.allocate(0), 0, 0, responder.maxResultLength());
    String text;
    try {
      Throwable error = declared.find(failure);
      if (error == null) {
        return false;
      }
      text = declared.describe(error);
      if (responder.has(Feature.NAMES)) {
        declared.write(error, payload);
      }
    } catch (Throwable e) {
      log.error("writing the exception of " + handler.name() + " failed", e, call);
      return false;
    }
    if (!responder.has(Feature.NAMES)) {
      responder.answer(Status.HANDLER_FAILED, text);
    } else if (payload.exceeded()) {
      responder.answer(
          Status.RESULT_TOO_LARGE,
          "the exception takes " + payload.length() + " bytes, and " + responder.limit());
    } else {
      responder.answerDeclared(
          Body.copy(Objects.requireNonNull(payload.overflow()), 0, (int) payload.length()).array());
    }
    return true;
  }
}
