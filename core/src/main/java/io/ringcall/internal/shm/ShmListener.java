package io.ringcall.internal.shm;

import io.ringcall.internal.Log;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Acceptor;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Listener;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.loop.Alarm;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.select.Quietly;
import io.ringcall.internal.select.SelectorDriver;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.FileSystemException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** A served name: its lock, its socket, and the callers being set up. Owned by its loop. */
final class ShmListener implements Listener {
  private static final int MAX_ACCEPTS_PER_POLL = 16;
  private static final int MIN_BACKLOG = 128;
  private static final long ACCEPT_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final EventLoop loop;
  private final SelectorDriver selector;
  private final Endpoint endpoint;
  private final Acceptor acceptor;
  private final Bound bound;
  private final Alarm resume;
  private final Set<ShmArrival> arrivals = new HashSet<>();

  private long callers;
  private boolean acceptFailing;
  // Owned by the file thread.
  private boolean ringsFailing;

  private record Bound(
      ServiceFiles files, FileAccess access, NameLock lock, ServerSocketChannel socket) {}

  private ShmListener(EventLoop loop, Endpoint endpoint, Acceptor acceptor, Bound bound) {
    this.loop = loop;
    this.selector = ShmTransport.selectorOf(loop);
    this.endpoint = endpoint;
    this.acceptor = acceptor;
    this.bound = bound;
    this.resume = loop.newAlarm(() -> watchFor(SelectionKey.OP_ACCEPT));
  }

  /** Runs on the file thread. */
  static ShmListener bind(EventLoop loop, Endpoint endpoint, Acceptor acceptor) throws IOException {
    try {
      ServiceFiles files = ServiceFiles.of(endpoint);
      FileAccess access = FileAccess.of(endpoint.settings());
      ServiceFolder.prepare(files.folder(), endpoint.settings());
      int backlog = Math.max(MIN_BACKLOG, endpoint.settings().get(Option.MAX_CONNECTIONS));
      return new ShmListener(loop, endpoint, acceptor, bind(files, access, backlog));
    } catch (FileSystemException e) {
      // The JDK's own message is often a bare path.
      throw new IOException("could not use the folder: " + e + "; change option dir", e);
    }
  }

  private static Bound bind(ServiceFiles files, FileAccess access, int backlog) throws IOException {
    NameLock lock = NameLock.acquire(files);
    ServerSocketChannel socket = null;
    try {
      files.deleteSocketAndRings();
      socket = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
      socket.bind(UnixDomainSocketAddress.of(files.socket()), backlog);
      // A user who connects before the socket has its mode still cannot open the ring file.
      access.grant(files.socket());
      return new Bound(files, access, lock, socket);
    } catch (IOException | RuntimeException e) {
      Quietly.close(socket);
      lock.release();
      throw e;
    }
  }

  void start() {
    try {
      selector.register(bound.socket, SelectionKey.OP_ACCEPT, this::acceptSome);
    } catch (IOException e) {
      close(() -> acceptor.onFailed(e));
      return;
    }
    acceptor.onListening(this);
  }

  @Override
  public Address address() {
    return endpoint.address();
  }

  @Override
  public void close(Runnable onClosed) {
    resume.cancel();
    selector.close(bound.socket);
    List.copyOf(arrivals).forEach(ShmArrival::abandon);
    FileExecutor.run(loop, bound.lock::release, onClosed);
  }

  Settings settings() {
    return endpoint.settings();
  }

  /** Runs on the file thread. */
  RingFile createRings(RingLayout layout) throws IOException {
    try {
      RingFile file = RingFile.create(bound.files, bound.access, layout);
      ringsFailing = false;
      return file;
    } catch (IOException e) {
      if (!ringsFailing) {
        ringsFailing = true;
        Log.warn(address() + " is turning callers away: it " + Log.describe(e));
      }
      throw e;
    }
  }

  void forget(ShmArrival arrival) {
    arrivals.remove(arrival);
  }

  private int acceptSome() {
    int count = 0;
    try {
      while (count < MAX_ACCEPTS_PER_POLL && bound.socket.isOpen()) {
        SocketChannel socket = bound.socket.accept();
        if (socket == null) {
          break;
        }
        count++;
        acceptFailing = false;
        Peer caller = new Peer(address() + "#" + ++callers, ShmTransport.SCHEME.name());
        ShmArrival arrival = new ShmArrival(loop, this, socket, caller);
        arrivals.add(arrival);
        arrival.start(acceptor);
      }
    } catch (IOException e) {
      pauseAfter(e);
    }
    return count;
  }

  // Out of descriptors, the socket stays ready, and the loop would spin on it.
  private void pauseAfter(IOException failure) {
    if (!acceptFailing) {
      acceptFailing = true;
      Log.warn(address() + " cannot accept callers, and keeps trying: " + Log.describe(failure));
    }
    watchFor(0);
    resume.setAfter(ACCEPT_PAUSE_NANOS);
  }

  private void watchFor(int operations) {
    selector.watchFor(bound.socket, operations);
  }
}
