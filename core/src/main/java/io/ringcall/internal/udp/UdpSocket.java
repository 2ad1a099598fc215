package io.ringcall.internal.udp;

import io.ringcall.Dialect;
import io.ringcall.internal.Log;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.select.SelectorDriver;
import io.ringcall.internal.wire.PlainFrame;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.net.SocketOption;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.util.ArrayDeque;
import java.util.Queue;

/** A datagram socket, and the links that wait for room in it. Owned by its loop. */
final class UdpSocket {
  /** The caller or the listener. */
  interface Receiver {
    /** Takes a frame that starts at 0, and has a whole header. The buffer is only lent. */
    void onFrame(InetSocketAddress source, ByteBuffer buffer, int length);

    void onFailure(IOException cause);

    /** The link has closed, and is about to tell its handler. */
    void onLinkClosed(UdpLink link);
  }

  private static final int MAX_DATAGRAMS_PER_POLL = 64;
  // Linux charges a buffer for its own bookkeeping too.
  private static final int KERNEL_BYTES_PER_DATAGRAM = 1024;

  private final EventLoop loop;
  private final SelectorDriver selector;
  private final DatagramChannel channel;
  private final Receiver owner;
  private final int slotSize;
  private final ByteBuffer received;
  private final Queue<UdpLink> awaitingRoom = new ArrayDeque<>();

  private UdpSocket(EventLoop loop, DatagramChannel channel, int slotSize, Receiver owner) {
    this.loop = loop;
    this.selector = (SelectorDriver) loop.driver();
    this.channel = channel;
    this.owner = owner;
    this.slotSize = slotSize;
    // One byte more shows that a datagram was longer than a slot.
    this.received = ByteBuffer.allocate(slotSize + 1).order(ByteOrder.LITTLE_ENDIAN);
  }

  /**
   * Binds a server's socket, or connects a caller's.
   *
   * @param rings how many full rings its buffers should hold
   */
  static UdpSocket open(EventLoop loop, Endpoint endpoint, int rings, Receiver owner)
      throws IOException {
    int slotSize = endpoint.settings().slotSize(Dialect.PLAIN);
    long datagrams = (long) rings * endpoint.settings().slots(Dialect.PLAIN);
    int bufferBytes =
        (int) Math.min(datagrams * (slotSize + KERNEL_BYTES_PER_DATAGRAM), Integer.MAX_VALUE / 2);
    DatagramChannel channel =
        DatagramChannel.open(
            endpoint.ip() instanceof Inet4Address
                ? StandardProtocolFamily.INET
                : StandardProtocolFamily.INET6);
    UdpSocket socket = new UdpSocket(loop, channel, slotSize, owner);
    try {
      socket.grow(StandardSocketOptions.SO_RCVBUF, bufferBytes);
      socket.grow(StandardSocketOptions.SO_SNDBUF, bufferBytes);
      if (endpoint.settings().isServer()) {
        channel.bind(endpoint.socketAddress());
      } else {
        channel.connect(endpoint.socketAddress());
      }
      socket.selector.register(channel, SelectionKey.OP_READ, socket::onReady);
      return socket;
    } catch (IOException | RuntimeException e) {
      socket.close();
      throw e;
    }
  }

  EventLoop loop() {
    return loop;
  }

  Receiver owner() {
    return owner;
  }

  int slotSize() {
    return slotSize;
  }

  int port() {
    return channel.socket().getLocalPort();
  }

  /** Returns false if the socket is full. */
  boolean send(ByteBuffer datagram, InetSocketAddress target) throws IOException {
    channel.send(datagram, target);
    return !datagram.hasRemaining();
  }

  /** Calls {@link UdpLink#onRoom} when sending is worth trying again. */
  void awaitRoom(UdpLink link) {
    awaitingRoom.add(link);
    selector.watchFor(channel, SelectionKey.OP_READ | SelectionKey.OP_WRITE);
  }

  void close() {
    awaitingRoom.clear();
    selector.close(channel);
  }

  private int onReady() {
    return (awaitingRoom.isEmpty() ? 0 : offerRoom()) + receive();
  }

  private int offerRoom() {
    selector.watchFor(channel, SelectionKey.OP_READ);
    int count = awaitingRoom.size();
    for (int i = 0; i < count; i++) {
      awaitingRoom.remove().onRoom();
    }
    return count;
  }

  private int receive() {
    int count = 0;
    try {
      for (; count < MAX_DATAGRAMS_PER_POLL && channel.isOpen(); count++) {
        if (!(channel.receive(received.clear()) instanceof InetSocketAddress source)) {
          break;
        }
        int length = received.position();
        if (length >= PlainFrame.HEADER_LENGTH) {
          // The header alone is enough to tell the sender that it was too long.
          owner.onFrame(source, received, length > slotSize ? PlainFrame.HEADER_LENGTH : length);
        }
      }
    } catch (IOException e) {
      owner.onFailure(e);
    }
    return count;
  }

  // Linux grants what it can, and other systems refuse what they cannot.
  private void grow(SocketOption<Integer> buffer, int wantedBytes) throws IOException {
    int current = channel.getOption(buffer);
    for (int bytes = wantedBytes; bytes > current; bytes /= 2) {
      try {
        channel.setOption(buffer, bytes);
        return;
      } catch (IOException e) {
        Log.debug("udp:// was refused " + bytes + " bytes of " + buffer + ", and asks for half");
      }
    }
  }
}
