package io.ringcall.internal.shm;

import io.ringcall.internal.wire.NativeFrame;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * The frames that open a connection, on its socket. Each is a bare {@link NativeFrame} header whose
 * id is {@link RingLayout#VERSION}. The service may send a REJECT in place of its one.
 *
 * <pre>
 * type    from     code                extra
 * ATTACH  caller   its slot-size       0
 * OFFER   service  the agreed one      the token, which names the file
 * MAPPED  caller   0                   0
 * </pre>
 *
 * <p>An instance reads them, and never past the end of one: doorbell bytes follow.
 */
final class ShmHandshake {
  static final int ATTACH = NativeFrame.FIRST_TRANSPORT_TYPE;
  static final int OFFER = ATTACH + 1;
  static final int MAPPED = ATTACH + 2;

  private static final int HEADER_LENGTH = NativeFrame.HEADER_LENGTH;
  private static final int MAX_FRAME_LENGTH = 8 * 1024;

  private final SocketChannel socket;
  private ByteBuffer partial = allocate(HEADER_LENGTH);

  ShmHandshake(SocketChannel socket) {
    this.socket = socket;
  }

  /** The next frame, or null until all of it has come. */
  @Nullable ByteBuffer read() throws IOException {
    if (socket.read(partial) < 0) {
      throw new EOFException("the peer closed the socket during set-up");
    }
    if (partial.hasRemaining()) {
      return null;
    }
    int length = NativeFrame.length(partial, 0);
    if (!NativeFrame.isMarked(partial, 0) || length < HEADER_LENGTH || length > MAX_FRAME_LENGTH) {
      throw new ProtocolException("the peer does not speak Ringcall's shm:// set-up");
    }
    if (length > partial.capacity()) {
      partial = allocate(length).put(partial.flip());
      return read();
    }
    ByteBuffer frame = partial.flip();
    partial = allocate(HEADER_LENGTH);
    return frame;
  }

  void send(int type, int code, long extra) throws IOException {
    ByteBuffer frame = allocate(HEADER_LENGTH);
    NativeFrame.putHeader(frame, 0, HEADER_LENGTH, type, RingLayout.VERSION, code, extra);
    send(frame);
  }

  /** A new socket always has room for the little that a set-up sends. */
  void send(ByteBuffer frame) throws IOException {
    socket.write(frame);
    if (frame.hasRemaining()) {
      throw new IOException("the socket took only part of a set-up frame");
    }
  }

  static void expect(int type, ByteBuffer frame) throws ProtocolException {
    if (NativeFrame.type(frame, 0) != type) {
      throw new ProtocolException(
          "set-up frame %#x came in place of %#x".formatted(NativeFrame.type(frame, 0), type));
    }
    if (NativeFrame.id(frame, 0) != RingLayout.VERSION) {
      throw new ProtocolException(
          "shm:// version %d was asked for, and only version %d is spoken"
              .formatted(NativeFrame.id(frame, 0), RingLayout.VERSION));
    }
  }

  private static ByteBuffer allocate(int length) {
    return ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
  }
}
