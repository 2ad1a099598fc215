package io.ringcall.internal.udp;

import io.ringcall.internal.Log;
import io.ringcall.internal.link.Attempt;
import io.ringcall.internal.link.Dialer;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.loop.EventLoop;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/**
 * A connected socket with one link. There is no handshake, so it is up at once. Owned by its loop.
 */
final class UdpCaller implements Attempt, UdpSocket.Receiver {
  private final EventLoop loop;
  private final Endpoint endpoint;
  private final Dialer dialer;

  @SuppressWarnings("NullAway.Init") // Set by connect, before the socket can call.
  private UdpSocket socket;

  @SuppressWarnings("NullAway.Init") // Likewise.
  private UdpLink link;

  private boolean cancelled;

  UdpCaller(EventLoop loop, Endpoint endpoint, Dialer dialer) {
    this.loop = loop;
    this.endpoint = endpoint;
    this.dialer = dialer;
  }

  void connect() {
    if (cancelled) {
      return;
    }
    try {
      socket = UdpSocket.open(loop, endpoint, 1, this);
    } catch (IOException | RuntimeException e) {
      dialer.onFailed(
          new IOException(
              "could not open a socket to " + endpoint.address() + ": " + Log.describe(e), e));
      return;
    }
    link = new UdpLink(socket, endpoint.socketAddress(), endpoint.address().toString());
    link.open(dialer::onConnected);
  }

  @Override
  public String step() {
    return "opening a socket";
  }

  @Override
  public void cancel() {
    cancelled = true;
  }

  @Override
  public void onFrame(InetSocketAddress source, ByteBuffer buffer, int length) {
    link.deliver(buffer, length);
  }

  @Override
  public void onFailure(IOException cause) {
    link.fail(cause);
  }

  @Override
  public void onLinkClosed(UdpLink closed) {
    socket.close();
  }
}
