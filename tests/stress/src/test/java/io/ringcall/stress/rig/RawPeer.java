package io.ringcall.stress.rig;

import io.ringcall.Dialect;
import io.ringcall.internal.link.Acceptor;
import io.ringcall.internal.link.Admission;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.link.Listener;
import io.ringcall.internal.link.RefusedException;
import io.ringcall.internal.loop.EventLoop;
import java.net.InetAddress;
import java.nio.ByteBuffer;

/** An end with no dialect: it reads and drops everything, and a test speaks for it. */
public final class RawPeer implements LinkHandler, Acceptor, Admission {
  private final World world;
  private MemoryLink link;

  private RawPeer(World world) {
    this.world = world;
  }

  /** Connects to a server. */
  public static RawPeer calling(World world, String name, Dialect dialect, int slotSize)
      throws RefusedException {
    RawPeer peer = new RawPeer(world);
    MemoryLink link = MemoryLink.connect(world, dialect, slotSize);
    link.open(peer::open);
    Admission admission = world.acceptors.get(name).admit(null);
    world.serviceLoop.post(() -> link.peer.open(admission::open));
    return peer;
  }

  /** Takes a device's connections. */
  public static RawPeer listening(World world, String name) {
    RawPeer peer = new RawPeer(world);
    world.acceptors.put(name, peer);
    return peer;
  }

  /** The real end of its latest connection. */
  public MemoryLink victim() {
    return link.peer;
  }

  @Override
  public LinkHandler open(Link opened) {
    link = (MemoryLink) opened;
    return this;
  }

  @Override
  public Admission admit(InetAddress ip) {
    return this;
  }

  @Override
  public EventLoop loop() {
    return world.serviceLoop;
  }

  @Override
  public void onEndOfInput() {
    // By the time that it hears of an old connection's end, it may have a new one.
    world.links.stream()
        .filter(end -> end.isHandledBy(this) && end.peer.isClosed())
        .forEach(MemoryLink::close);
  }

  @Override
  public void onFrame(ByteBuffer buffer, int offset, int length) {}

  @Override
  public void onWritable() {}

  @Override
  public void onClosed(Throwable cause) {}

  @Override
  public void onListening(Listener listener) {}

  @Override
  public void onFailed(Throwable cause) {}

  @Override
  public void cancel() {}
}
