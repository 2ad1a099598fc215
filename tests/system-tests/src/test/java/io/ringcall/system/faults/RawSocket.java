package io.ringcall.system.faults;

import static io.ringcall.contract.Ends.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.PlainFrame;
import io.ringcall.internal.wire.RequestTime;
import io.ringcall.internal.wire.Terms;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.TimeUnit;

/** One end of a loopback connection, for a mock peer that writes its own frames. It blocks. */
final class RawSocket implements AutoCloseable {
  static final int HEADER = NativeFrame.HEADER_LENGTH;
  static final int SLOTS = 256;
  static final int STREAMS = 1024;
  static final int MAX_MESSAGE = 4 << 20;

  /** A request's time left: an hour. */
  static final long AN_HOUR = RequestTime.pack(0, TimeUnit.HOURS.toNanos(1));

  static final Terms TERMS = Terms.of(SLOTS, 64 << 10, STREAMS, MAX_MESSAGE, PATIENCE.toMillis());

  private final Socket socket;

  RawSocket(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout((int) PATIENCE.toMillis());
    socket.setTcpNoDelay(true);
  }

  static RawSocket connect(String address) throws IOException {
    return new RawSocket(new Socket(InetAddress.getLoopbackAddress(), portOf(address)));
  }

  /** Connects, and completes the native handshake. */
  static RawSocket greet(String address) throws IOException {
    RawSocket caller = connect(address);
    caller.send(hello());
    assertThat(NativeFrame.type(caller.receiveNative(), 0)).isEqualTo(NativeFrame.WELCOME);
    return caller;
  }

  static int portOf(String address) {
    return URI.create(address).getPort();
  }

  static ByteBuffer hello() {
    return nativeFrame(NativeFrame.HELLO, 0, 0, 0, TERMS.toBytes());
  }

  static ByteBuffer nativeFrame(int kind, int id, int code, long extra, byte[] body) {
    ByteBuffer frame = Body.allocate(HEADER + body.length);
    NativeFrame.putHeader(frame, 0, frame.capacity(), kind, id, code, extra);
    return frame.put(HEADER, body);
  }

  /** Announces a request or reply of this length, as if its pieces were to follow. */
  static ByteBuffer announcement(int type, int id, int code, int length) {
    int kind = NativeFrame.kind(type, NativeFrame.FLAG_LARGE, 0);
    return nativeFrame(kind, id, code, AN_HOUR, encode(length));
  }

  static ByteBuffer plainFrame(int magic, int id, int code, int announcedLength, byte[] payload) {
    ByteBuffer frame = Body.allocate(HEADER + payload.length);
    PlainFrame.putHeader(frame, 0, magic, code, announcedLength, id, 0);
    return frame.put(HEADER, payload);
  }

  static byte[] encode(int value) {
    byte[] bytes = new byte[Integer.BYTES];
    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putInt(value);
    return bytes;
  }

  static String textOf(ByteBuffer frame) {
    return new String(
        frame.array(), frame.arrayOffset() + HEADER, frame.capacity() - HEADER, UTF_8);
  }

  void send(ByteBuffer frame) throws IOException {
    socket.getOutputStream().write(frame.array(), frame.arrayOffset(), frame.capacity());
  }

  /** The next frame that is no heartbeat. */
  ByteBuffer receiveNative() throws IOException {
    ByteBuffer frame;
    do {
      ByteBuffer header = read(HEADER);
      frame = withBody(header, NativeFrame.length(header, 0) - HEADER);
    } while (NativeFrame.type(frame, 0) == NativeFrame.PING);
    return frame;
  }

  ByteBuffer receivePlain() throws IOException {
    ByteBuffer header = read(HEADER);
    return withBody(header, (int) PlainFrame.payloadLength(header, 0));
  }

  /** Reads until the other end closes. */
  void awaitEnd() throws IOException {
    try {
      socket.getInputStream().transferTo(OutputStream.nullOutputStream());
    } catch (SocketException reset) {
      // A close with unread input arrives as a reset.
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private ByteBuffer withBody(ByteBuffer header, int length) throws IOException {
    return Body.allocate(HEADER + length).put(header).put(read(length));
  }

  private ByteBuffer read(int length) throws IOException {
    byte[] bytes = socket.getInputStream().readNBytes(length);
    if (bytes.length < length) {
      throw new EOFException("the other end closed the connection");
    }
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
