package io.ringcall.tcp.internal;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.Future;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.wire.NativeFrame;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One socket from its set-up to its end, and the first handler of its pipeline. Owned by the loop.
 *
 * <p>Closing a socket with unread input resets it, and the peer may lose our last words: replies, a
 * rejection, a TLS alert. So every close that comes down the pipeline lingers: it sends what is
 * left, shuts the output, and discards input until the peer closes too or a second has passed.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Whatever fails here, the socket ends up closed.
final class SocketHandler extends ChannelDuplexHandler {
  private static final long LINGER_MILLIS = 1000;
  private static final int MAX_TLS_READ_BYTES = 32 * 1024;

  private final NettyDriver driver;
  private final SocketChannel socket;
  private final InetSocketAddress remote;
  private final Settings settings;

  private @Nullable ChannelHandlerContext context;
  private @Nullable TlsSession tls;
  private @Nullable Future<?> lingerLimit;
  private boolean lingering;
  private boolean stray;

  SocketHandler(
      NettyDriver driver, SocketChannel socket, InetSocketAddress remote, Settings settings) {
    this.driver = driver;
    this.socket = socket;
    this.remote = remote;
    this.settings = settings;
  }

  static boolean isEndOfInput(Object event) {
    return event instanceof ChannelInputShutdownEvent
        || (event instanceof SslCloseCompletionEvent closeNotify && closeNotify.isSuccess());
  }

  NettyDriver driver() {
    return driver;
  }

  SocketChannel socket() {
    return socket;
  }

  Settings settings() {
    return settings;
  }

  @Nullable TlsSession tls() {
    return tls;
  }

  Address remoteAddress() {
    return Address.of(settings.usesTls() ? TcpTransport.TLS : TcpTransport.TCP, remote);
  }

  Peer peer() {
    Address address = remoteAddress();
    InetSocketAddress local = socket.localAddress();
    return new Peer(
        address.toString(),
        address.scheme().toString(),
        tls == null ? List.of() : tls.peerCertificates(),
        local == null
            ? address.scheme() + "://closed"
            : Address.of(address.scheme(), local).toString(),
        tls == null ? null : tls.sslSession());
  }

  /** Joins the loop, with {@code last} at the pipeline's end. A TLS socket is not read yet. */
  Future<Void> register(ChannelHandler last) {
    socket.config().setTcpNoDelay(true).setKeepAlive(true).setAllowHalfClosure(true);
    socket.config().setConnectTimeoutMillis(0).setAutoRead(!settings.usesTls());
    // The TLS decoder keeps the buffer of a partial record, so it cannot have the shared one.
    socket
        .config()
        .setRecvByteBufAllocator(
            settings.usesTls()
                ? new AdaptiveRecvByteBufAllocator(512, 2048, MAX_TLS_READ_BYTES)
                : new SharedReads(driver.blocks()));
    socket.pipeline().addLast(this, last);
    return driver.register(socket);
  }

  void startTls(TlsSession session, HandshakeWork work) {
    tls = session;
    SslHandler handler = new SslHandler(session.engine(), work);
    // The set-up as a whole has a deadline, on the loop's clock.
    handler.setHandshakeTimeoutMillis(0);
    insert(handler);
    insert(work);
    socket.config().setAutoRead(true);
    if (session.engine().getUseClientMode()) {
      // The handler does not send the hello of a handshake that it did not begin.
      socket.flush();
    }
  }

  /** Puts a handler next to the socket, ahead of all but this one. */
  void insert(ChannelHandler handler) {
    socket.pipeline().addAfter(Objects.requireNonNull(context).name(), null, handler);
  }

  /** The failure as a user should hear it. */
  Throwable explain(Throwable cause) {
    return tls == null ? cause : tls.explain(cause);
  }

  /**
   * Counts the socket among those that have no admission. False if it was closed as one too many.
   */
  boolean keepAsStray() {
    stray = stray || driver.tryKeepStray(socket);
    if (!stray) {
      abort();
    }
    return stray;
  }

  /** Sends the bytes, through TLS if that is up, and closes. */
  void sendLast(ByteBuf bytes) {
    socket.writeAndFlush(bytes);
    closeGently();
  }

  /** Sends a rejection round TLS, to a caller that does not speak it, and closes. */
  void rejectInClear(int status, String text) {
    ChannelHandlerContext first = Objects.requireNonNull(context);
    first.writeAndFlush(Unpooled.wrappedBuffer(NativeFrame.reject(status, text)));
    close(first, first.newPromise());
  }

  void closeGently() {
    limitLingering();
    socket.close();
  }

  void abort() {
    if (context != null) {
      context.close();
    } else if (socket.isOpen()) {
      socket.unsafe().closeForcibly();
    }
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    this.context = context;
  }

  @Override
  public void close(ChannelHandlerContext context, ChannelPromise promise) {
    socket.closeFuture().addListener(closed -> promise.trySuccess());
    if (!socket.isActive()) {
      abort();
    } else if (!lingering) {
      lingering = true;
      limitLingering();
      socket.config().setAutoRead(true);
      context.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(this::shutOutput);
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    if (lingering) {
      ReferenceCountUtil.release(bytes);
    } else {
      context.fireChannelRead(bytes);
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (!lingering) {
      context.fireUserEventTriggered(event);
    } else if (socket.isShutdown()) {
      abort();
    }
  }

  private void limitLingering() {
    if (lingerLimit == null && socket.isOpen()) {
      // Netty's timer, since an injected clock may stand still while a close is awaited.
      Future<?> limit =
          driver.eventLoop().schedule(this::abort, LINGER_MILLIS, TimeUnit.MILLISECONDS);
      socket.closeFuture().addListener(closed -> limit.cancel(false));
      lingerLimit = limit;
    }
  }

  private void shutOutput(Future<?> lastWrite) {
    if (!lastWrite.isSuccess() || socket.isInputShutdown()) {
      abort();
      return;
    }
    socket
        .shutdownOutput()
        .addListener(
            shut -> {
              if (!shut.isSuccess()) {
                abort();
              }
            });
  }
}
