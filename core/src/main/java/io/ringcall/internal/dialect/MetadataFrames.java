package io.ringcall.internal.dialect;

import io.ringcall.internal.wire.Metadata;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.WireException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The METADATA frames that carry a reply's headers or trailers. Those of one set are sent together
 * and in order, so each connection puts together one set at a time. Owned by the loop.
 */
public final class MetadataFrames {
  /** A frame's code when the set goes on in the next. */
  private static final int MORE = 0;

  /** The code of the last frame of the metadata that comes ahead of the results. */
  public static final int HEADERS = 1;

  /** The code of the last frame of the metadata that comes with the end. */
  public static final int TRAILERS = 2;

  private byte[] received = {};
  private int receivedLength;

  /** Sends encoded metadata, as {@link #HEADERS} or {@link #TRAILERS}. */
  public static void send(Outbox outbox, int id, int code, byte[] metadata) {
    int sent = 0;
    do {
      int length = Math.min(outbox.slotCapacity(), metadata.length - sent);
      ByteBuffer part = ByteBuffer.wrap(metadata, sent, length);
      sent += length;
      outbox.send(part, NativeFrame.METADATA, id, sent == metadata.length ? code : MORE, 0);
    } while (sent < metadata.length);
  }

  /** Whether a frame is of a set that goes on in the next. */
  static boolean goesOn(ByteBuffer buffer, int frame) {
    return NativeFrame.type(buffer, frame) == NativeFrame.METADATA
        && NativeFrame.code(buffer, frame) == MORE;
  }

  /** Takes a frame. Returns the whole set after its last, and else null. */
  public @Nullable Map<String, String> receive(int code, ByteBuffer buffer, int body, int length) {
    int total = receivedLength + length;
    if (total > Metadata.MAX_BULK_LENGTH || code < MORE || code > TRAILERS) {
      throw new WireException(
          "a reply's metadata has the unknown code %d, or its %d bytes exceed the limit of %d"
              .formatted(code, total, Metadata.MAX_BULK_LENGTH));
    }
    byte[] bytes =
        total <= received.length
            ? received
            : Arrays.copyOf(received, Math.max(total, 2 * receivedLength));
    buffer.get(body, bytes, receivedLength, length);
    receivedLength = code == MORE ? total : 0;
    received = code == MORE ? bytes : new byte[0];
    return code == MORE ? null : Metadata.decode(ByteBuffer.wrap(bytes), 0, total);
  }
}
