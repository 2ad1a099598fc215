package io.ringcall.internal.udp;

import io.ringcall.internal.Log;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.link.Acceptor;
import io.ringcall.internal.link.Admission;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Listener;
import io.ringcall.internal.link.RefusedException;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.wire.PlainFrame;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A bound socket, with a link for each address that sends it a request. The socket closes with the
 * last of the listener and its links. Owned by its loop.
 *
 * <p>A datagram that the network duplicates runs twice. The wire makes an id opaque, so callers may
 * repeat one, and a repeat that was dropped would never get the reply that its sender counts on.
 */
final class UdpListener implements Listener, UdpSocket.Receiver {
  // Callers share the socket's buffers, and few of them burst at the same moment.
  private static final int MAX_BUFFERED_RINGS = 16;

  private final Acceptor acceptor;
  private final UdpSocket socket;
  private final Address address;
  private final Map<InetSocketAddress, UdpLink> links = new HashMap<>();
  private final InetAddress ip;

  // Counts also closing links that a newer link from the same address has displaced.
  private int linkCount;
  private @Nullable Runnable onClosed;

  private UdpListener(EventLoop loop, Endpoint endpoint, Acceptor acceptor) throws IOException {
    int rings = Math.min(MAX_BUFFERED_RINGS, endpoint.settings().get(Option.MAX_CONNECTIONS));
    this.acceptor = acceptor;
    this.ip = endpoint.socketAddress().getAddress();
    this.socket = UdpSocket.open(loop, endpoint, rings, this);
    this.address = endpoint.address().withPort(socket.port());
  }

  static void bind(EventLoop loop, Endpoint endpoint, Acceptor acceptor) {
    UdpListener listener;
    try {
      listener = new UdpListener(loop, endpoint, acceptor);
    } catch (IOException | RuntimeException e) {
      acceptor.onFailed(e);
      return;
    }
    warnIfWildcard(listener.address, endpoint.socketAddress().getAddress());
    acceptor.onListening(listener);
  }

  static void warnIfWildcard(Address address, InetAddress ip) {
    if (ip.isAnyLocalAddress()) {
      Log.warn(
          address
              + " is a wildcard: on a host with several addresses a reply may leave from one that the caller did not dial, and be dropped; bind the address that callers use");
    }
  }

  // The JDK cannot keep an IPv6 wildcard from receiving IPv4 datagrams.
  static boolean isOfSameFamily(InetAddress caller, InetAddress bound) {
    return caller instanceof Inet4Address == bound instanceof Inet4Address;
  }

  @Override
  public Address address() {
    return address;
  }

  @Override
  public void close(Runnable onClosed) {
    this.onClosed = onClosed;
    closeIfUnused();
  }

  @Override
  public void onFrame(InetSocketAddress source, ByteBuffer buffer, int length) {
    UdpLink link = links.get(source);
    if (link != null && link.isOpen()) {
      link.deliver(buffer, length);
    } else if (onClosed == null
        && PlainFrame.magic(buffer, 0) == PlainFrame.REQUEST_MAGIC
        && isOfSameFamily(source.getAddress(), ip)) {
      admit(source, buffer, length);
    }
  }

  @Override
  public void onFailure(IOException cause) {
    Log.debug(address + " could not receive a datagram, and carries on: " + cause);
  }

  @Override
  public void onLinkClosed(UdpLink link) {
    links.remove(link.remote(), link);
    linkCount--;
    closeIfUnused();
  }

  private void admit(InetSocketAddress source, ByteBuffer buffer, int length) {
    Admission admission;
    try {
      admission = acceptor.admit(source.getAddress());
    } catch (RefusedException refusal) {
      // A source address may be forged, so a stranger is sent nothing.
      return;
    }
    UdpLink link = new UdpLink(socket, source, Address.of(UdpTransport.SCHEME, source).toString());
    links.put(source, link);
    linkCount++;
    link.open(admission::open);
    link.deliver(buffer, length);
  }

  private void closeIfUnused() {
    if (onClosed != null && linkCount == 0) {
      socket.close();
      socket.loop().post(onClosed);
    }
  }
}
