package io.ringcall.tcp.internal;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Dialect;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.PlainFrame;
import java.nio.ByteBuffer;

/** Cuts one connection's bytes into frames. It allocates nothing and keeps no bytes. */
final class Framer {
  /** Takes the frames. */
  interface Sink {
    /** Asked before each frame. */
    boolean wantsFrame();

    void onFrame(ByteBuffer buffer, int offset, int length);
  }

  // A rejection may come before the peer knows how small this end's slots are.
  private static final int MIN_NATIVE_LIMIT = 1024;
  private static final int INCOMPLETE = 0;

  private final Dialect dialect;
  private final int maxFrameLength;
  private final int plainMagic;

  private long bytesToSkip;
  private boolean lost;

  Framer(Dialect dialect, int slotSize, boolean server) {
    this.dialect = dialect;
    this.maxFrameLength =
        dialect == Dialect.NATIVE ? Math.max(slotSize, MIN_NATIVE_LIMIT) : slotSize;
    this.plainMagic = server ? PlainFrame.REQUEST_MAGIC : PlainFrame.RESPONSE_MAGIC;
  }

  int maxFrameLength() {
    return maxFrameLength;
  }

  /** Whether a plain frame had the wrong magic, after which no boundary can be found again. */
  boolean isLost() {
    return lost;
  }

  /**
   * Delivers the whole frames between two indexes of a little-endian buffer.
   *
   * @return the index of the first byte that must be offered again
   * @throws DeviceCallException at bytes that cannot begin a native frame
   */
  int split(ByteBuffer buffer, int from, int to, Sink sink) {
    int at = from;
    while (at < to && !lost) {
      if (bytesToSkip > 0) {
        int skipped = (int) Math.min(bytesToSkip, to - at);
        bytesToSkip -= skipped;
        at += skipped;
        continue;
      }
      if (!sink.wantsFrame()) {
        break;
      }
      int length =
          dialect == Dialect.NATIVE
              ? takeNative(buffer, at, to - at)
              : takePlain(buffer, at, to - at);
      if (length == INCOMPLETE) {
        break;
      }
      sink.onFrame(buffer, at, length);
      at += length;
    }
    return lost ? to : at;
  }

  private int takeNative(ByteBuffer buffer, int at, int available) {
    if (!NativeFrame.isMarked(buffer, at)) {
      throw notNative("begins with 0x%02X, not 0x%02X".formatted(buffer.get(at), NativeFrame.MARK));
    }
    if (available < Integer.BYTES) {
      return INCOMPLETE;
    }
    int length = NativeFrame.length(buffer, at);
    if (length < NativeFrame.HEADER_LENGTH || length > maxFrameLength) {
      throw notNative(
          "has a length of %d bytes, outside %d to %d (slot-size)"
              .formatted(length, NativeFrame.HEADER_LENGTH, maxFrameLength));
    }
    return length <= available ? length : INCOMPLETE;
  }

  private int takePlain(ByteBuffer buffer, int at, int available) {
    if (available < PlainFrame.HEADER_LENGTH) {
      return INCOMPLETE;
    }
    if (PlainFrame.magic(buffer, at) != plainMagic) {
      lost = true;
      return PlainFrame.HEADER_LENGTH;
    }
    long payloadLength = PlainFrame.payloadLength(buffer, at);
    long length = PlainFrame.HEADER_LENGTH + payloadLength;
    if (length > maxFrameLength) {
      bytesToSkip = payloadLength;
      return PlainFrame.HEADER_LENGTH;
    }
    return length <= available ? (int) length : INCOMPLETE;
  }

  private static DeviceCallException notNative(String fault) {
    return DeviceCallException.of(
        Reason.PROTOCOL,
        false,
        "a frame from the peer "
            + fault
            + "; the peer may not be a Ringcall native end: check the port, tcp:// against tls://, and option dialect");
  }
}
