package io.ringcall.stress.rig;

import static io.ringcall.internal.wire.NativeFrame.HEADER_LENGTH;

import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Status;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads what one native end sends, for breaches that the other end would notice only by chance. */
final class Referee {
  private final List<String> breaches;
  private final boolean ofService;
  private final Map<Integer, Integer> bytesOwedById = new HashMap<>();

  Referee(List<String> breaches, boolean ofService) {
    this.breaches = breaches;
    this.ofService = ofService;
  }

  void onSent(ByteBuffer buffer, int frame, int length) {
    int type = NativeFrame.type(buffer, frame);
    int id = NativeFrame.id(buffer, frame);
    int body = frame + HEADER_LENGTH;
    int bodyLength = length - HEADER_LENGTH;
    if (type == NativeFrame.REJECT && NativeFrame.code(buffer, frame) == Status.PROTOCOL) {
      breaches.add("one end told the other: " + Body.text(buffer, body, bodyLength));
    } else if (ofService && type == NativeFrame.PIECE) {
      bytesOwedById.computeIfPresent(
          id, (key, owed) -> owed > bodyLength ? owed - bodyLength : null);
    } else if (ofService && id != 0 && bytesOwedById.containsKey(id) && !isAboutItems(type)) {
      breaches.add("the service sent a frame of type " + type + " amid the pieces of its id");
    } else if (ofService && (NativeFrame.flags(buffer, frame) & NativeFrame.FLAG_LARGE) != 0) {
      bytesOwedById.put(id, buffer.getInt(body));
    }
  }

  /** These steer the caller's items, so they need not wait for the service's own. */
  private static boolean isAboutItems(int type) {
    return type == NativeFrame.CREDIT || type == NativeFrame.CANCEL || type == NativeFrame.PROCEED;
  }
}
