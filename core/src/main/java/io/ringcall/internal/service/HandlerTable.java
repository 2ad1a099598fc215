package io.ringcall.internal.service;

import io.ringcall.internal.IdTable;
import io.ringcall.internal.payload.Origin;
import io.ringcall.internal.payload.Signature;
import io.ringcall.internal.wire.Welcome;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A service's handlers, by function id. Immutable. */
public final class HandlerTable {
  public static final HandlerTable EMPTY = new HandlerTable(List.of());

  private final List<Handler<?, ?>> all;
  private final IdTable<Handler<?, ?>> byId;
  private final List<Welcome.Entry> listing;

  /** IllegalArgumentException if two have one id, or a signature is too long to exchange. */
  public HandlerTable(List<Handler<?, ?>> handlers) {
    Map<Integer, Handler<?, ?>> unique = new HashMap<>();
    for (Handler<?, ?> handler : handlers) {
      Handler<?, ?> rival = unique.put(handler.function().id(), handler);
      if (rival != null) {
        throw new IllegalArgumentException(
            "the functions %s and %s have one id, 0x%08x; rename one, with @FunctionName or @FunctionPrefix on an interface"
                .formatted(describe(rival), describe(handler), handler.function().id()));
      }
    }
    all = List.copyOf(handlers);
    byId = new IdTable<>(unique);
    listing = all.stream().map(HandlerTable::entryOf).toList();
  }

  public List<Handler<?, ?>> all() {
    return all;
  }

  public @Nullable Handler<?, ?> find(int functionId) {
    return byId.get(functionId);
  }

  /** What a caller is told in the handshake. */
  public List<Welcome.Entry> listing() {
    return listing;
  }

  private static Welcome.Entry entryOf(Handler<?, ?> handler) {
    Signature signature = Signature.of(handler.function());
    return new Welcome.Entry(
        handler.function().id(),
        handler.name(),
        signature.toString(),
        signature.withNames(),
        Origin.of(handler.function()).toText());
  }

  private static String describe(Handler<?, ?> handler) {
    String origin = Origin.of(handler.function()).name();
    return origin.isEmpty() ? handler.name() : handler.name() + " of " + origin;
  }
}
