package io.ringcall.internal.payload;

import io.ringcall.DeviceFunction;
import java.util.List;

/**
 * The interface that a function comes from.
 *
 * @param interfaces simple names: first the one that was served or proxied, then those that it
 *     inherits the method through or is nested in; none for a function that is no method
 */
public record Origin(List<String> interfaces) {
  private static final Origin NONE = new Origin(List.of());

  public static Origin of(DeviceFunction<?, ?> function) {
    return function.arguments() instanceof ArgumentsCodec arguments ? arguments.origin() : NONE;
  }

  /** Reads the form of {@link #toText}, which a peer sent. */
  public static Origin parse(String text) {
    return text.isEmpty() ? NONE : new Origin(List.of(text.split(" ", -1)));
  }

  public String toText() {
    return String.join(" ", interfaces);
  }

  /** The name of the interface, fit for a log line, or an empty string. */
  public String name() {
    return interfaces.isEmpty() ? "" : Excerpt.of(interfaces.get(0));
  }

  /** Whether one extends the other. Two that only have a parent in common are different. */
  public boolean agreesWith(Origin other) {
    return interfaces.isEmpty()
        || other.interfaces.isEmpty()
        || interfaces.contains(other.interfaces.get(0))
        || other.interfaces.contains(interfaces.get(0));
  }
}
