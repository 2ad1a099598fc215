package io.ringcall.server;

import io.ringcall.internal.flow.ClaimPool;
import io.ringcall.internal.payload.TrailingArray;
import io.ringcall.internal.wire.Body;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A request in either dialect. Each connection refills one, so whoever keeps it takes a copy. */
final class Request implements CallLog.Traced {
  int functionId;
  long deadlineNanos;
  boolean oneWay;

  /** Set if the request opens a stream, which only the native dialect can. */
  @Nullable NativeResponder stream;

  /** Whether items follow the request. */
  boolean hasItems;

  boolean hasNullArgument;
  long demand;
  Map<String, String> metadata = Map.of();

  ByteBuffer buffer = Body.allocate(0);
  int offset;
  int length;

  /** The end of the payload, if that is not in the buffer. */
  @Nullable TrailingArray array;

  /** Set for a large message, whose buffer is its own. The call that serves it releases it. */
  ClaimPool.@Nullable Claim claim;

  @Override
  public Map<String, String> metadata() {
    return metadata;
  }

  void setPayload(ByteBuffer bytes, int at, int payloadLength) {
    // A store that changes nothing would still cost the collector's barrier.
    @SuppressWarnings("ReferenceEquality")
    boolean same = buffer == bytes;
    if (!same) {
      buffer = bytes;
    }
    offset = at;
    length = payloadLength;
  }

  /** A request that outlives the frame. */
  Request detach() {
    if (claim != null) {
      // Only a request that was detached before can have a claim.
      return this;
    }
    Request copy = new Request();
    copy.functionId = functionId;
    copy.deadlineNanos = deadlineNanos;
    copy.oneWay = oneWay;
    copy.stream = stream;
    copy.hasItems = hasItems;
    copy.hasNullArgument = hasNullArgument;
    copy.demand = demand;
    copy.metadata = metadata;
    copy.setPayload(Body.copy(buffer, offset, length), 0, length);
    return copy;
  }

  void releaseClaim() {
    if (claim != null) {
      claim.release();
    }
  }
}
