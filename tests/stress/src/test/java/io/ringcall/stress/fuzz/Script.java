package io.ringcall.stress.fuzz;

import static io.ringcall.internal.wire.NativeFrame.HEADER_LENGTH;

import io.ringcall.Dialect;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.PlainFrame;
import io.ringcall.stress.rig.RawPeer;
import io.ringcall.stress.rig.World;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;

/**
 * What a bad peer does, as bytes that a fuzzer can change: for each frame a byte of flags, a byte
 * of length, and the frame. An instance writes one.
 */
@SuppressWarnings("ByteBufferBackingArray") // Body.allocate wraps a whole array.
final class Script {
  static final int SLOT_SIZE = 255;

  /** Leaves the frame's mark and length as they are. Else they are made right, to get further. */
  static final int AS_IT_IS = 1;

  /** The victim has no room to send, from this frame until one without the flag. */
  static final int JAMMED = 2;

  /** Time passes after the frame. */
  static final int THEN_WAIT = 4;

  /** The victim reads the frame in one turn with the next. */
  static final int WITH_NEXT = 8;

  private static final int MAX_FRAMES = 64;
  private static final Duration WAIT = Duration.ofMillis(100);

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private int flags;

  /** Sets the flags of the frames that follow. */
  Script with(int newFlags) {
    flags = newFlags;
    return this;
  }

  Script frame(int kind, int id, int code, long extra, byte... body) {
    ByteBuffer frame = Body.allocate(HEADER_LENGTH + body.length).put(HEADER_LENGTH, body);
    NativeFrame.putHeader(frame, 0, frame.capacity(), kind, id, code, extra);
    return add(frame);
  }

  /** Announces a large message. */
  Script large(int type, int id, int code, long extra, int length) {
    int kind = NativeFrame.kind(type, NativeFrame.FLAG_LARGE, 0);
    return frame(kind, id, code, extra, Body.allocate(Integer.BYTES).putInt(length).array());
  }

  Script plain(int magic, int code, int id, byte... payload) {
    ByteBuffer frame = Body.allocate(HEADER_LENGTH + payload.length).put(HEADER_LENGTH, payload);
    PlainFrame.putHeader(frame, 0, magic, code, payload.length, id, 0);
    return add(frame);
  }

  byte[] toBytes() {
    return bytes.toByteArray();
  }

  static void play(byte[] script, Dialect dialect, RawPeer peer, World world) {
    int at = 0;
    for (int count = 0; count < MAX_FRAMES && at + 2 <= script.length; count++) {
      int flags = script[at];
      int end = Math.min(at + 2 + Byte.toUnsignedInt(script[at + 1]), script.length);
      byte[] frame = Arrays.copyOfRange(script, at + 2, end);
      at = end;
      if (dialect == Dialect.NATIVE && (flags & AS_IT_IS) == 0 && frame.length >= 3) {
        frame[0] = NativeFrame.MARK;
        frame[1] = (byte) frame.length;
        frame[2] = 0;
      }
      peer.victim().setJammed((flags & JAMMED) != 0);
      peer.victim().inject(frame);
      if ((flags & THEN_WAIT) != 0) {
        world.pass(WAIT);
      } else if ((flags & WITH_NEXT) == 0) {
        world.settle();
      }
    }
    world.settle();
  }

  private Script add(ByteBuffer frame) {
    bytes.write(flags);
    bytes.write(frame.capacity());
    bytes.writeBytes(frame.array());
    return this;
  }
}
