package io.ringcall.roce.internal;

import io.ringcall.Dialect;
import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.tcp.internal.TcpTransport;
import java.io.EOFException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The TCP or TLS link with which {@code roce://} opens. Its frames go first to the set-up, and then
 * either nowhere, as it waits for the peer's death, or to the dialect, after a fallback. It keeps
 * its loop alive until it has closed.
 */
final class SetUpSocket implements LinkHandler {
  /** The set-up at one end. */
  interface SetUpEvents {
    void onFrame(int type, ByteBuffer buffer, int offset, int length) throws ProtocolException;

    void onBadFrame(ProtocolException cause);

    void onSocketLost(Throwable cause);
  }

  private final EventLoop loop;
  private final Link socket;
  private final SetUpEvents reader;
  private final boolean retained;

  private @Nullable LinkHandler heir;
  private boolean carriesCalls;

  SetUpSocket(EventLoop loop, Link socket, SetUpEvents reader) {
    this.loop = loop;
    this.socket = socket;
    this.reader = reader;
    this.retained = loop.retain();
  }

  Peer peer() {
    return socket.peer();
  }

  /** The same peer, with its certificates, once RDMA carries the frames. */
  Peer rdmaPeer(Scheme scheme) {
    return peerOver(scheme);
  }

  /** A new socket has room for these few bytes unless it has failed, which it will report. */
  void send(ByteBuffer frame) {
    int offset = socket.claim(frame.capacity());
    if (offset != Link.NO_ROOM) {
      socket.sendBuffer().put(offset, frame, 0, frame.capacity());
      socket.commit(frame.capacity());
      socket.flush();
    }
  }

  void close() {
    socket.close();
  }

  void keepAsDeathNoticeOf(NativeLink link) {
    heir = link.tieTo(socket);
  }

  /** Gives the socket itself to the dialect. */
  void fallBack(Function<Link, LinkHandler> user, Settings settings) {
    carriesCalls = true;
    RoceDriver.of(loop).countFallbackLinks(1);
    heir =
        user.apply(
            new FallbackLink(
                socket, peerOver(settings.usesTls() ? TcpTransport.TLS : TcpTransport.TCP)));
  }

  @Override
  public void onFrame(ByteBuffer buffer, int offset, int length) {
    if (heir != null) {
      heir.onFrame(buffer, offset, length);
      return;
    }
    try {
      if (socket.dialect() != Dialect.NATIVE) {
        throw new ProtocolException(
            "this port takes roce:// or rdma://, and the caller sent something else");
      }
      reader.onFrame(NativeFrame.type(buffer, offset), buffer, offset, length);
    } catch (ProtocolException e) {
      reader.onBadFrame(e);
    }
  }

  @Override
  public void onWritable() {
    if (heir != null) {
      heir.onWritable();
    }
  }

  @Override
  public void onEndOfInput() {
    if (heir != null) {
      heir.onEndOfInput();
    } else {
      socket.close();
      reader.onSocketLost(closedEarly());
    }
  }

  @Override
  public void onClosed(@Nullable Throwable cause) {
    if (carriesCalls) {
      RoceDriver.of(loop).countFallbackLinks(-1);
    }
    if (heir != null) {
      heir.onClosed(cause);
    } else {
      reader.onSocketLost(cause == null ? closedEarly() : cause);
    }
    if (retained) {
      loop.release();
    }
  }

  private Peer peerOver(Scheme transport) {
    Peer socket = peer();
    String scheme = transport.toString();
    return new Peer(
        socket.address().replaceFirst("^\\w+", scheme),
        scheme,
        socket.certificates(),
        socket.localAddress().replaceFirst("^\\w+", scheme),
        socket.sslSession());
  }

  private static EOFException closedEarly() {
    return new EOFException("the peer closed the connection; are both ends roce:// or rdma://?");
  }

  /** The socket, under the name of what really carries the frames. */
  private record FallbackLink(Link socket, Peer peer) implements Link {
    @Override
    public Dialect dialect() {
      return socket.dialect();
    }

    @Override
    public int maxFrameLength() {
      return socket.maxFrameLength();
    }

    @Override
    public int claim(int maxLength) {
      return socket.claim(maxLength);
    }

    @Override
    public ByteBuffer sendBuffer() {
      return socket.sendBuffer();
    }

    @Override
    public void commit(int length) {
      socket.commit(length);
    }

    @Override
    public void flush() {
      socket.flush();
    }

    @Override
    public void close() {
      socket.close();
    }
  }
}
