package io.ringcall.tcp.internal;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.concurrent.Future;
import io.ringcall.DeviceCallException;
import io.ringcall.internal.Heap;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.link.Acceptor;
import io.ringcall.internal.link.Admission;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Listener;
import io.ringcall.internal.link.RefusedException;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.loop.RepeatLog;
import java.net.BindException;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A listening socket. Owned by its loop; the callers that it accepts may be set up on others. */
@SuppressWarnings("FutureReturnValueIgnored") // Closing and timers here have nothing to report.
final class TcpListener extends ChannelInboundHandlerAdapter implements Listener {
  private static final long ACCEPT_RETRY_MILLIS = 100;

  private final NettyDriver driver;
  private final Endpoint endpoint;
  private final @Nullable Tls tls;
  private final Acceptor acceptor;
  private final ServerSocketChannel socket;
  private final Set<TcpArrival> arrivals = ConcurrentHashMap.newKeySet();
  private final RepeatLog log;

  private volatile Address address;

  private TcpListener(NettyDriver driver, Endpoint endpoint, Acceptor acceptor) {
    this.driver = driver;
    this.log = driver.loop().log();
    this.endpoint = endpoint;
    this.tls = Tls.of(endpoint.settings());
    this.acceptor = acceptor;
    this.address = endpoint.address();
    this.socket = driver.newServerSocket(endpoint.socketAddress().getAddress());
  }

  static void start(NettyDriver driver, Endpoint endpoint, Acceptor acceptor) {
    TcpListener listener;
    try {
      listener = new TcpListener(driver, endpoint, acceptor);
    } catch (RuntimeException e) {
      driver.defer(() -> acceptor.onFailed(cannotListen(e)));
      return;
    }
    listener.socket.config().setAutoRead(false);
    listener.socket.pipeline().addLast(listener);
    driver.register(listener.socket).addListener(listener::onRegistered);
  }

  @Override
  public Address address() {
    return address;
  }

  @Override
  public void close(Runnable onClosed) {
    for (TcpArrival arrival : arrivals) {
      onLoopOf(arrival, arrival::abandon);
    }
    socket.close().addListener(closed -> driver.deferUntilSocketsAreFree(onClosed));
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object accepted) {
    SocketChannel caller = (SocketChannel) accepted;
    InetSocketAddress remote = caller.remoteAddress();
    if (remote == null || !socket.isOpen() || isOfOtherFamily(remote)) {
      caller.unsafe().closeForcibly();
      return;
    }
    Admission admission = null;
    RefusedException refusal = null;
    try {
      admission = acceptor.admit(remote.getAddress());
    } catch (RefusedException e) {
      refusal = e;
    }
    NettyDriver owner = admission == null ? driver : NettyDriver.of(admission.loop());
    TcpArrival arrival =
        new TcpArrival(
            this,
            new SocketHandler(owner, caller, remote, endpoint.settings()),
            admission,
            refusal);
    arrivals.add(arrival);
    onLoopOf(arrival, arrival::start);
  }

  // Out of descriptors, say. The caller stays in the backlog, and would make the loop spin.
  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    Heap.awaitRoomAfter(cause);
    String kind = address + ": accepting a caller failed, and will be tried again";
    log.warn(kind, kind + ": " + Log.describe(cause));
    socket.config().setAutoRead(false);
    driver.eventLoop().schedule(this::startAccepting, ACCEPT_RETRY_MILLIS, TimeUnit.MILLISECONDS);
  }

  @Nullable Tls tls() {
    return tls;
  }

  /** Any thread. */
  void forget(TcpArrival arrival) {
    arrivals.remove(arrival);
  }

  /** Any thread. A probe that connects and leaves is not worth a warning. */
  void logFailure(SocketHandler caller, Throwable cause) {
    String text =
        "%s: closed the connection from %s: %s"
            .formatted(address, caller.remoteAddress(), Log.describe(cause));
    if (cause instanceof DeviceCallException failure) {
      log.warn(address + ": closed a connection in its set-up (" + failure.reason() + ")", text);
    } else {
      Log.debug(text);
    }
  }

  private void onRegistered(Future<?> registration) {
    if (registration.isSuccess()) {
      socket.bind(endpoint.socketAddress()).addListener(this::onBound);
    } else {
      driver.defer(() -> acceptor.onFailed(cannotListen(registration.cause())));
    }
  }

  private void onBound(Future<?> bind) {
    if (!bind.isSuccess()) {
      close(() -> acceptor.onFailed(cannotListen(bind.cause())));
      return;
    }
    address = endpoint.address().withPort(socket.localAddress().getPort());
    driver.defer(
        () -> {
          acceptor.onListening(this);
          startAccepting();
        });
  }

  private void startAccepting() {
    if (socket.isOpen()) {
      socket.config().setAutoRead(true);
    }
  }

  // NIO cannot keep an IPv6 wildcard from taking IPv4 callers.
  private boolean isOfOtherFamily(InetSocketAddress remote) {
    return remote.getAddress() instanceof Inet4Address && !(endpoint.ip() instanceof Inet4Address);
  }

  private static void onLoopOf(TcpArrival arrival, Runnable task) {
    EventLoop loop = arrival.connection.driver().loop();
    if (loop.inLoop()) {
      task.run();
    } else {
      // The post may be refused: each arrival keeps its loop alive, so a stopped loop has none to
      // tell.
      loop.post(task);
    }
  }

  private static BindException cannotListen(Throwable cause) {
    BindException failure = new BindException(Log.describe(cause));
    failure.initCause(cause);
    return failure;
  }
}
