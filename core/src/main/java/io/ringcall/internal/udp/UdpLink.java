package io.ringcall.internal.udp;

import io.ringcall.Dialect;
import io.ringcall.internal.Log;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.loop.Alarm;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.PortUnreachableException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The datagrams to and from one address. Owned by its socket's loop. A frame leaves as it is
 * committed; one that finds the socket full is held, and there is no room until it has left.
 */
final class UdpLink implements Link {
  private static final int NONE = -1;
  private static final long LINGER_NANOS = TimeUnit.SECONDS.toNanos(1);

  private enum State {
    OPEN,
    LINGERING,
    CLOSED
  }

  private final UdpSocket socket;
  private final InetSocketAddress remote;
  private final Peer peer;
  private final ByteBuffer outgoing;
  private final Alarm linger;

  @SuppressWarnings("NullAway.Init") // Set by open, before anything is delivered.
  private LinkHandler handler;

  private State state = State.OPEN;
  private int heldLength = NONE;
  private boolean claimRefused;

  UdpLink(UdpSocket socket, InetSocketAddress remote, String address) {
    this.socket = socket;
    this.remote = remote;
    this.peer = new Peer(address, UdpTransport.SCHEME.name());
    this.outgoing = ByteBuffer.allocate(socket.slotSize()).order(ByteOrder.LITTLE_ENDIAN);
    this.linger = socket.loop().newAlarm(() -> end(null));
  }

  void open(Function<Link, LinkHandler> opener) {
    handler = opener.apply(this);
  }

  InetSocketAddress remote() {
    return remote;
  }

  boolean isOpen() {
    return state == State.OPEN;
  }

  @Override
  public Dialect dialect() {
    return Dialect.PLAIN;
  }

  @Override
  public Peer peer() {
    return peer;
  }

  @Override
  public int maxFrameLength() {
    return outgoing.capacity();
  }

  @Override
  public int claim(int maxLength) {
    assert socket.loop().inLoop() && maxLength <= maxFrameLength();
    if (isOpen() && heldLength == NONE) {
      return 0;
    }
    claimRefused = true;
    return NO_ROOM;
  }

  @Override
  public ByteBuffer sendBuffer() {
    return outgoing;
  }

  @Override
  public void commit(int length) {
    if (isOpen()) {
      send(length);
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    if (isOpen() && heldLength != NONE) {
      state = State.LINGERING;
      linger.setAfter(LINGER_NANOS);
    } else if (isOpen()) {
      end(null);
    }
  }

  void deliver(ByteBuffer buffer, int length) {
    if (isOpen()) {
      handler.onFrame(buffer, 0, length);
    }
  }

  void onRoom() {
    if (state == State.CLOSED || !send(heldLength)) {
      return;
    }
    if (state == State.LINGERING) {
      end(null);
    } else if (claimRefused) {
      claimRefused = false;
      handler.onWritable();
    }
  }

  void fail(IOException cause) {
    IOException explained =
        cause instanceof PortUnreachableException
            ? new ConnectException("nothing listens on " + peer.address() + ": port unreachable")
            : new IOException(peer.address() + " failed: " + Log.describe(cause));
    explained.initCause(cause);
    end(isOpen() ? explained : null);
  }

  private boolean send(int length) {
    try {
      boolean sent = socket.send(outgoing.limit(length), remote);
      heldLength = sent ? NONE : length;
      if (!sent) {
        socket.awaitRoom(this);
      }
      return sent;
    } catch (IOException e) {
      fail(e);
      return false;
    } finally {
      outgoing.clear();
    }
  }

  private void end(@Nullable Throwable cause) {
    if (state != State.CLOSED) {
      state = State.CLOSED;
      linger.cancel();
      socket
          .loop()
          .post(
              () -> {
                socket.owner().onLinkClosed(this);
                handler.onClosed(cause);
              });
    }
  }
}
