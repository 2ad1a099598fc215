package io.ringcall.server;

import io.ringcall.internal.HandlerScope;
import io.ringcall.internal.Log;
import io.ringcall.internal.loop.RepeatLog;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Logs the failures of one caller's calls, each with the trace that the call belongs to. */
final class CallLog {
  private static final Set<String> TRACE_KEYS =
      Set.of("traceparent", "b3", "x-b3-traceid", "x-b3-spanid");
  private static final int MAX_VALUE_LENGTH = 128;

  private final RepeatLog repeats;
  private final Caller caller;

  CallLog(RepeatLog repeats, Caller caller) {
    this.repeats = repeats;
    this.caller = caller;
  }

  /** What is known of the trace of a call. */
  interface Traced {
    Map<String, String> metadata();

    /** What the interceptors put round the handler, such as the logger's own context. */
    default @Nullable HandlerScope scope() {
      return null;
    }
  }

  /** {@code what} names the function, and nothing that differs from call to call. Any thread. */
  void error(String what, Throwable error, Traced call) {
    if (repeats.isFirst(what, error)) {
      String line = what + " on a call from " + caller + describeTrace(call.metadata());
      HandlerScope scope = call.scope();
      if (scope == null) {
        Log.error(line, error);
      } else {
        scope.run(() -> Log.error(line, error));
      }
    }
  }

  // The values are the caller's, and must not be able to forge a line of the log.
  private static String describeTrace(Map<String, String> metadata) {
    return metadata.entrySet().stream()
        .filter(entry -> TRACE_KEYS.contains(entry.getKey().toLowerCase(Locale.ROOT)))
        .filter(entry -> entry.getValue().length() <= MAX_VALUE_LENGTH)
        .map(entry -> " " + entry.getKey() + "=" + entry.getValue().replaceAll("[^\\w-]", "?"))
        .collect(Collectors.joining());
  }
}
