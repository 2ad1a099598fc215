package io.ringcall.internal.caller;

import io.ringcall.DeviceFunction;
import io.ringcall.internal.IdTable;
import io.ringcall.internal.payload.Evolution;
import io.ringcall.internal.payload.MismatchException;
import io.ringcall.internal.payload.Origin;
import io.ringcall.internal.payload.Signature;
import io.ringcall.internal.wire.Welcome;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The functions that a service listed in its handshake, and how each of the caller's fits them,
 * which is worked out at its first call. Owned by the loop.
 */
final class FunctionTable {
  /** A program may describe its function anew for each call, so only so many are remembered. */
  private static final int MAX_FITS = 16;

  /**
   * How one of the caller's functions fits.
   *
   * @param mismatch why it must not be called, or null
   */
  private record Fit(
      DeviceFunction<?, ?> ours, DeviceFunction<?, ?> resolved, @Nullable String mismatch) {}

  private final List<Welcome.Entry> functions;
  private final boolean hasNames;
  private final InterfaceCheck interfaces;
  private final IdTable<ListedFunction> byId;

  /** False while every function so far has the service's own types, which is usual. */
  private boolean anyResolved;

  FunctionTable(List<Welcome.Entry> entries, boolean hasNames, InterfaceCheck interfaces) {
    this.functions = entries;
    this.hasNames = hasNames;
    this.interfaces = interfaces;
    Map<Integer, ListedFunction> listed = new HashMap<>();
    entries.forEach(entry -> listed.put(entry.id(), new ListedFunction(entry)));
    byId = new IdTable<>(listed);
  }

  List<Welcome.Entry> functions() {
    return functions;
  }

  /** Why the service would misread this call, or null. An unknown function is for it to refuse. */
  @Nullable String mismatch(DeviceFunction<?, ?> function) {
    ListedFunction listed = byId.get(function.id());
    return listed == null ? null : listed.fitOf(function).mismatch;
  }

  /** What writes and reads the service's bytes, for a function that has no {@link #mismatch}. */
  @SuppressWarnings("unchecked") // Resolving keeps the Java types.
  <A extends @Nullable Object, R extends @Nullable Object> DeviceFunction<A, R> resolve(
      DeviceFunction<A, R> function) {
    ListedFunction listed = anyResolved ? byId.get(function.id()) : null;
    return listed == null ? function : (DeviceFunction<A, R>) listed.fitOf(function).resolved;
  }

  private Fit fit(DeviceFunction<?, ?> function, Welcome.Entry entry) {
    DeviceFunction<?, ?> resolved = function;
    try {
      if (!entry.name().equals(function.name())) {
        return unfit(function, entry, "two names have one id");
      }
      Signature theirs = Signature.parse(entry.namedSignature());
      if (hasNames) {
        resolved = Evolution.byName(function, theirs);
      } else {
        Evolution.checkByPosition(function, theirs);
      }
    } catch (MismatchException | IllegalArgumentException e) {
      return unfit(function, entry, e.getMessage());
    }
    anyResolved |= resolved != function;
    return new Fit(
        function,
        resolved,
        interfaces.refusal(function.name(), Origin.of(function), Origin.parse(entry.interfaces())));
  }

  private static Fit unfit(
      DeviceFunction<?, ?> function, Welcome.Entry entry, @Nullable String why) {
    return new Fit(
        function,
        function,
        "the signatures differ: the caller has %s%s and the service has %s%s; %s"
            .formatted(
                function.name(), function.signature(), entry.name(), entry.signature(), why));
  }

  private final class ListedFunction {
    private final Welcome.Entry entry;
    private final Map<DeviceFunction<?, ?>, Fit> fits = new HashMap<>();
    private @Nullable Fit last;

    ListedFunction(Welcome.Entry entry) {
      this.entry = entry;
    }

    Fit fitOf(DeviceFunction<?, ?> function) {
      Fit known = last;
      if (known == null || known.ours != function) {
        if (fits.size() > MAX_FITS) {
          fits.clear();
        }
        known = fits.computeIfAbsent(function, ours -> fit(ours, entry));
        last = known;
      }
      return known;
    }
  }
}
