package io.ringcall.micrometer;

import io.micrometer.common.KeyValues;
import io.ringcall.DeviceFunction.Kind;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The key values that both ends' conventions give. */
final class CallAttributes {
  private static final Pattern ONE_HOST =
      Pattern.compile("\\w[\\w-]*://\\[?([^,\\[\\]]+)]?:(\\d+)");
  // OpenTelemetry has renamed the first to the second, and tools know one or the other.
  private static final KeyValues SYSTEM =
      KeyValues.of("rpc.system", "ringcall", "rpc.system.name", "ringcall");

  private CallAttributes() {}

  static KeyValues tags(String function, Kind kind, Optional<String> outcome) {
    KeyValues tags =
        KeyValues.of("function", function, "kind", kind.name().toLowerCase(Locale.ROOT));
    return outcome.map(ended -> tags.and("outcome", ended)).orElse(tags);
  }

  /** OpenTelemetry's RPC attributes. A function's prefix is its service. */
  static KeyValues rpc(String function, Optional<String> outcome) {
    int dot = function.lastIndexOf('.');
    KeyValues values = SYSTEM.and("rpc.method", function.substring(dot + 1));
    if (dot > 0) {
      values = values.and("rpc.service", function.substring(0, dot));
    }
    if (outcome.isEmpty()) {
      return values;
    }
    boolean succeeded = outcome.get().equals(ObservedCall.SUCCESS);
    String code = succeeded ? "OK" : outcome.get().toUpperCase(Locale.ROOT);
    values = values.and("rpc.response.status_code", code);
    return succeeded ? values : values.and("error.type", code);
  }

  /** An address that is not one host and port, such as a list of replicas, is given whole. */
  static KeyValues peer(String role, String address) {
    Matcher host = ONE_HOST.matcher(address);
    return host.matches()
        ? KeyValues.of(role + ".address", host.group(1), role + ".port", host.group(2))
        : KeyValues.of(role + ".address", address);
  }
}
