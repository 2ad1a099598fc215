package io.ringcall.tcp.internal;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.util.ReferenceCountUtil;
import io.ringcall.DeviceCallException;
import io.ringcall.Dialect;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.loop.EventLoop;
import java.io.EOFException;
import java.util.Objects;
import javax.net.ssl.SSLException;

/**
 * Takes a socket to where it is a link, at either end: the last handler of its pipeline until the
 * link replaces it. There is one outcome, which is told in a poll. Owned by the loop.
 */
abstract class SocketSetUp extends ChannelInboundHandlerAdapter {
  final SocketHandler connection;

  private boolean decided;
  private boolean over;

  SocketSetUp(SocketHandler connection) {
    this.connection = connection;
  }

  /** TLS is in the pipeline, and nothing has been read yet. */
  void onTlsStarted() {}

  /** The TLS handshake is done, and the peer's certificate, if it showed one, is good. */
  abstract void onSecured();

  /** The peer passed the handshake with a certificate that is out of date, or for another name. */
  void onBadCertificate(DeviceCallException refusal) {
    fail(refusal);
  }

  abstract LinkHandler onLink(Link link);

  abstract void onFailure(Throwable cause);

  final boolean isDecided() {
    return decided;
  }

  /** Starts TLS on the connected socket, once a worker has made its session from current keys. */
  final void secure(Tls tls, Address address) {
    HandshakeWork work = new HandshakeWork(connection.socket());
    EventLoop loop = connection.driver().loop();
    work.prepare(
        () -> {
          try {
            TlsSession session = tls.newSession(address);
            loop.post(() -> start(session, work));
          } catch (SSLException | RuntimeException e) {
            loop.post(() -> fail(e));
          }
        });
  }

  private void start(TlsSession session, HandshakeWork work) {
    try {
      if (!decided) {
        connection.startTls(session, work);
        onTlsStarted();
      }
    } catch (RuntimeException e) {
      fail(e);
    }
  }

  final void succeed(Dialect dialect) {
    if (decided) {
      return;
    }
    TcpLink link = new TcpLink(connection, dialect);
    decided = true;
    connection.socket().pipeline().replace(this, null, link);
    connection
        .driver()
        .defer(
            () -> {
              if (over) {
                link.abandon();
              } else {
                over = true;
                link.open(this::onLink);
              }
            });
  }

  final void fail(Throwable cause) {
    if (decided) {
      return;
    }
    decided = true;
    // The peer must be able to read the TLS alert that says why.
    if (connection.tls() != null && connection.keepAsStray()) {
      connection.closeGently();
    } else {
      connection.abort();
    }
    connection
        .driver()
        .defer(
            () -> {
              if (!over) {
                over = true;
                onFailure(cause);
              }
            });
  }

  /**
   * Ends the set-up with no outcome, and leaves the socket open. False if it already had an
   * outcome.
   */
  final boolean giveUp() {
    boolean wasOver = over;
    decided = true;
    over = true;
    return !wasOver;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    ReferenceCountUtil.release(bytes);
  }

  @Override
  public final void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (decided) {
      return;
    }
    if (event instanceof SslHandshakeCompletionEvent handshake) {
      if (handshake.isSuccess()) {
        Objects.requireNonNull(connection.tls())
            .establish()
            .ifPresentOrElse(this::onBadCertificate, this::onSecured);
      } else {
        exceptionCaught(context, handshake.cause());
      }
    } else if (SocketHandler.isEndOfInput(event)) {
      channelInactive(context);
    }
  }

  @Override
  public final void channelInactive(ChannelHandlerContext context) {
    exceptionCaught(context, new EOFException("the peer closed the connection"));
  }

  @Override
  public final void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (!decided) {
      fail(connection.explain(cause));
    }
  }
}
