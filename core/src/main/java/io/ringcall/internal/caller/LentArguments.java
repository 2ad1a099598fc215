package io.ringcall.internal.caller;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.internal.Log;
import io.ringcall.internal.buffer.Lender;
import io.ringcall.internal.payload.Payloads;
import io.ringcall.internal.payload.SlotWriter;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes the arguments of a call that lends shared buffers. */
final class LentArguments {
  private LentArguments() {}

  /** As {@link Exchange#encode}, having taken the buffers on loan. */
  @SuppressWarnings("unchecked") // Only a method has buffers, and its argument is an array.
  static <A extends @Nullable Object> @Nullable DeviceCallException encode(
      Exchange<A, ?> exchange, Lender.Lending lending, SlotWriter payload, Connection on) {
    A ticketed;
    try {
      @Nullable Object[] arguments = (@Nullable Object[]) Objects.requireNonNull(exchange.argument);
      ticketed = (A) lending.lend(Payloads.buffersOf(exchange.function), arguments);
    } catch (IllegalArgumentException e) {
      return exchange.failure(on, Reason.BAD_ARGUMENTS, 0, false, Log.describe(e), null);
    }
    // Whoever has cancelled, and then found the buffer not on loan, may be using it again.
    return exchange.hasEnded()
        ? exchange.failure(on, Reason.CLOSED, 0, false, "the call was cancelled", null)
        : exchange.encode(ticketed, payload, on);
  }
}
