package io.ringcall.tcp.internal;

import io.netty.channel.socket.SocketChannel;
import io.netty.util.concurrent.Future;
import io.ringcall.internal.link.Attempt;
import io.ringcall.internal.link.Dialer;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A caller's set-up: TCP, then TLS if it is asked for. */
final class TcpDial extends SocketSetUp implements Attempt {
  private final Endpoint endpoint;
  private final @Nullable Tls tls;
  private final Dialer dialer;

  private boolean connected;

  private TcpDial(SocketHandler connection, Endpoint endpoint, @Nullable Tls tls, Dialer dialer) {
    super(connection);
    this.endpoint = endpoint;
    this.tls = tls;
    this.dialer = dialer;
  }

  static TcpDial start(NettyDriver driver, Endpoint endpoint, Dialer dialer) {
    Tls tls = Tls.of(endpoint.settings());
    InetSocketAddress remote = endpoint.socketAddress();
    SocketChannel socket = driver.newSocket(remote.getAddress());
    SocketHandler connection = new SocketHandler(driver, socket, remote, endpoint.settings());
    TcpDial dial = new TcpDial(connection, endpoint, tls, dialer);
    connection.register(dial).addListener(dial::onRegistered);
    return dial;
  }

  @Override
  public String step() {
    return connected
        ? "waiting for the TLS handshake; if the service does not use TLS, call it without"
        : "opening the TCP connection";
  }

  @Override
  public void cancel() {
    if (giveUp()) {
      connection.abort();
    }
  }

  @Override
  void onSecured() {
    succeed(endpoint.settings().dialect());
  }

  @Override
  LinkHandler onLink(Link link) {
    return dialer.onConnected(link);
  }

  @Override
  void onFailure(Throwable cause) {
    dialer.onFailed(cause);
  }

  private void onRegistered(Future<?> registration) {
    if (registration.isSuccess()) {
      connection.socket().connect(endpoint.socketAddress()).addListener(this::onConnected);
    } else {
      fail(registration.cause());
    }
  }

  private void onConnected(Future<?> connect) {
    if (!connect.isSuccess()) {
      fail(connect.cause());
    } else if (endpoint.socketAddress().equals(connection.socket().localAddress())) {
      // Dialling a free local port for long enough makes the kernel connect it to itself.
      fail(new ConnectException("nothing listens at " + endpoint.address()));
    } else if (tls == null) {
      succeed(endpoint.settings().dialect());
    } else {
      connected = true;
      secure(tls, endpoint.address());
    }
  }
}
