package io.ringcall.internal.shm;

import io.ringcall.internal.Log;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.select.SelectorDriver;
import io.ringcall.internal.shm.RingLayout.Side;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Objects;

/** A Unix socket after set-up: any byte is a wake-up, and its end means that the peer has gone. */
final class SocketSideChannel implements SideChannel {
  private static final int MAX_BELLS_PER_READ = 64;

  private final SelectorDriver selector;
  private final SocketChannel socket;
  private final RingFile file;
  private final RingLink link;
  private final ByteBuffer bells = ByteBuffer.allocate(MAX_BELLS_PER_READ);

  private SocketSideChannel(
      EventLoop loop, SocketChannel socket, RingFile file, Peer peer, Side side) {
    this.selector = ShmTransport.selectorOf(loop);
    this.socket = socket;
    this.file = file;
    this.link = new RingLink(loop, peer, this, file.region().buffer(), file.layout(), side);
  }

  /** Makes a link, to be opened at once, that owns the socket and the file unless this throws. */
  static RingLink link(EventLoop loop, SocketChannel socket, RingFile file, Peer peer, Side side)
      throws IOException {
    // Touching a truncated file would fault, and the JVM may report that much later, to anyone on
    // the loop.
    if (file.isTruncated()) {
      throw new IOException("its file was truncated");
    }
    SocketSideChannel sideChannel = new SocketSideChannel(loop, socket, file, peer, side);
    sideChannel.selector.register(socket, SelectionKey.OP_READ, sideChannel::onReadable);
    return sideChannel.link;
  }

  @Override
  public void ring() {
    try {
      // A full socket may drop this byte: the unread ones will wake the peer.
      socket.write(bells.clear().limit(1));
    } catch (IOException e) {
      Log.debug(link.peer().address() + " is gone, as reading will show: " + e);
    }
  }

  @Override
  public boolean isTruncated() {
    return file.isTruncated();
  }

  @Override
  public void release() {
    try {
      selector.close(socket);
    } finally {
      file.close();
      // The peer may have died, and left the socket of its shared buffers behind.
      FileExecutor.run(() -> LenderSockets.sweep(Objects.requireNonNull(file.path().getParent())));
    }
  }

  private int onReadable() {
    if (isPeerGone()) {
      link.onPeerGone();
    } else {
      link.wake();
    }
    return 1;
  }

  private boolean isPeerGone() {
    try {
      return socket.read(bells.clear()) < 0;
    } catch (IOException closedWithBellsUnread) {
      return true;
    }
  }
}
