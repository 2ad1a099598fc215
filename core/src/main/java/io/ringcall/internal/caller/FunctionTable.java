package io.ringcall.internal.caller;

import io.ringcall.DeviceFunction;
import io.ringcall.internal.IdTable;
import io.ringcall.internal.payload.Signature;
import io.ringcall.internal.wire.Welcome;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The functions that a service listed in its handshake. Owned by the loop. */
final class FunctionTable {
  private final List<Welcome.Entry> functions;
  private final IdTable<Offer> byId;

  FunctionTable(List<Welcome.Entry> entries) {
    functions = entries;
    Map<Integer, Offer> offers = new HashMap<>();
    entries.forEach(entry -> offers.put(entry.id(), new Offer(entry)));
    byId = new IdTable<>(offers);
  }

  List<Welcome.Entry> functions() {
    return functions;
  }

  /** Why the service would misread this call, or null. An unknown function is for it to refuse. */
  @Nullable String mismatch(DeviceFunction<?, ?> function) {
    Offer offer = byId.get(function.id());
    if (offer == null || offer.checked == function) {
      return null;
    }
    Signature ours = Signature.of(function);
    if (!offer.entry.name().equals(function.name()) || !canCall(ours, offer.entry.signature())) {
      return "the signatures differ: the caller has %s%s and the service has %s%s"
          .formatted(function.name(), ours, offer.entry.name(), offer.entry.signature());
    }
    offer.checked = function;
    return null;
  }

  private static boolean canCall(Signature ours, String theirs) {
    try {
      return ours.canCall(Signature.parse(theirs));
    } catch (IllegalArgumentException typeFromALaterVersion) {
      return false;
    }
  }

  private static final class Offer {
    final Welcome.Entry entry;
    @Nullable DeviceFunction<?, ?> checked;

    Offer(Welcome.Entry entry) {
      this.entry = entry;
    }
  }
}
