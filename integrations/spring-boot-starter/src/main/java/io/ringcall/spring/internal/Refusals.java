package io.ringcall.spring.internal;

import io.ringcall.DeviceCallException;
import io.ringcall.internal.CallFailures;
import io.ringcall.internal.Log;
import io.ringcall.internal.payload.DeclaredErrors;
import io.ringcall.internal.wire.Refusal;
import io.ringcall.internal.wire.Status;
import io.ringcall.server.IncomingCall;
import io.ringcall.server.ServerInterceptor;
import io.ringcall.spring.ExceptionMapper;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * The one place where the application's exceptions become answers. As an interceptor it cannot tell
 * how far a call came, so its answers say that the call may have run. Whoever knows that the
 * handler was never entered asks {@link #beforeHandler} first.
 *
 * @param declared by function: the exceptions that travel as themselves, and are left alone
 */
record Refusals(List<RefusalRule> rules, Map<String, DeclaredErrors> declared)
    implements ServerInterceptor {
  static Refusals of(Wiring wiring, Map<String, DeclaredErrors> declared) {
    return new Refusals(
        Stream.concat(
                wiring.inOrder(ExceptionMapper.class).stream().<RefusalRule>map(own -> own::map),
                wiring.inOrder(RefusalRule.class).stream())
            .toList(),
        declared);
  }

  /** The refusal of a call that did not run, or else the same error. */
  Throwable beforeHandler(Throwable error) {
    Refusal refusal = refusalFor(error);
    return refusal == null ? error : answer(refusal.status, refusal.text);
  }

  @Override
  public <R> Flux<R> intercept(IncomingCall call, Flux<R> next) {
    return next.onErrorMap(
        error -> {
          DeclaredErrors own = declared.get(call.function());
          Refusal refusal = own != null && own.find(error) != null ? null : refusalFor(error);
          return refusal == null ? error : answer(Status.late(refusal.status), refusal.text);
        });
  }

  static DeviceCallException answer(int status, String text) {
    return DeviceCallException.of(
        CallFailures.reasonOf(status),
        status,
        Status.mayHaveRun(status),
        text,
        new Refusal(status, text));
  }

  private @Nullable Refusal refusalFor(Throwable error) {
    if (CallFailures.refusalIn(error) != null) {
      return null;
    }
    for (RefusalRule rule : rules) {
      DeviceCallException mapped = rule.map(error);
      if (mapped != null) {
        Log.debug("answering '" + mapped.getMessage() + "' for " + error);
        return CallFailures.refusalIn(mapped);
      }
    }
    return null;
  }
}
