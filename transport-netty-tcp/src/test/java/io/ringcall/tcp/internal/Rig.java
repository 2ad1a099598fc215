package io.ringcall.tcp.internal;

import static io.ringcall.contract.Ends.until;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Options;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.config.Location;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Acceptor;
import io.ringcall.internal.link.Admission;
import io.ringcall.internal.link.Attempt;
import io.ringcall.internal.link.Dialer;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.link.Listener;
import io.ringcall.internal.link.RefusedException;
import io.ringcall.internal.link.Transport;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.transport.Transports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Listens and dials below the dialects. After a test, it checks that all was given back. */
final class Rig implements AfterEachCallback {
  static final int PATIENCE_SECONDS = 60;

  private final Transport transport = new TcpTransport();
  private final List<EventLoop> loops = new CopyOnWriteArrayList<>();
  private final List<End> ends = new CopyOnWriteArrayList<>();
  private final List<Host> hosts = new CopyOnWriteArrayList<>();
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();

  static <T> T result(CompletableFuture<T> future) {
    return future.orTimeout(PATIENCE_SECONDS, SECONDS).join();
  }

  static <T> T call(EventLoop loop, Supplier<T> task) {
    return result(CompletableFuture.supplyAsync(task, loop::post));
  }

  static void run(EventLoop loop, Runnable task) {
    result(CompletableFuture.runAsync(task, loop::post));
  }

  static long lentBytes(EventLoop loop) {
    return call(loop, () -> NettyDriver.of(loop).blocks().lentBytes());
  }

  Host listen(String address) throws IOException {
    return listen(address, Options.defaults());
  }

  Host listen(String address, Options options) throws IOException {
    Location location = Transports.locate(address);
    Endpoint endpoint = endpoint(location, Settings.forServer(location, options));
    Host host = new Host(endpoint.settings());
    run(host.loop, () -> transport.listen(host.loop, endpoint, host));
    result(host.listener);
    hosts.add(host);
    return host;
  }

  Caller dial(String address) throws IOException {
    return dial(address, Options.defaults());
  }

  Caller dial(String address, Options options) throws IOException {
    Location location = Transports.locate(address);
    Endpoint endpoint = endpoint(location, Settings.forDevice(location, options));
    Caller caller = new Caller(loop(endpoint.settings(), 0));
    caller.attempt = call(caller.loop, () -> transport.connect(caller.loop, endpoint, caller));
    return caller;
  }

  Socket socketTo(Host host) throws IOException {
    Socket socket = new Socket(host.address().host(), host.address().port());
    sockets.add(socket);
    socket.setSoTimeout(PATIENCE_SECONDS * 1000);
    return socket;
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    try {
      for (Socket socket : sockets) {
        socket.close();
      }
      for (Host host : hosts) {
        host.close();
        until(() -> host.admissionsInSetUp.get() == 0);
      }
      ends.forEach(End::close);
      ends.forEach(end -> result(end.closed));
      assertThat(ends).allSatisfy(end -> assertThat(end.violation).isNull());
      assertThat(loops).allSatisfy(loop -> assertThat(lentBytes(loop)).isZero());
    } finally {
      loops.forEach(EventLoop::release);
    }
  }

  private EventLoop loop(Settings settings, int index) {
    EventLoop loop = transport.acquireLoop(settings, index);
    loops.add(loop);
    return loop;
  }

  private End end(EventLoop loop, Link link) {
    End end = new End(loop, link);
    ends.add(end);
    return end;
  }

  private static Endpoint endpoint(Location location, Settings settings) throws IOException {
    Address address = location.addresses().get(0);
    return new Endpoint(address, InetAddress.getByName(address.host()), settings);
  }

  /** One attempt to connect. */
  final class Caller implements Dialer {
    final EventLoop loop;
    final CompletableFuture<End> outcome = new CompletableFuture<>();
    Attempt attempt;

    private Caller(EventLoop loop) {
      this.loop = loop;
    }

    End end() {
      return result(outcome);
    }

    /** Why the attempt failed or, if it did not, why its link closed. */
    Throwable failure() {
      return result(outcome.thenCompose(end -> end.closed).exceptionally(Throwable::getCause));
    }

    @Override
    public LinkHandler onConnected(Link link) {
      End end = Rig.this.end(loop, link);
      outcome.complete(end);
      return end;
    }

    @Override
    public void onFailed(Throwable cause) {
      outcome.completeExceptionally(cause);
    }
  }

  /** A listener, whose links live on a loop other than its own. */
  final class Host implements Acceptor, Admission {
    final EventLoop loop;
    final AtomicInteger admissionsInSetUp = new AtomicInteger();
    final AtomicInteger admissionsCancelled = new AtomicInteger();
    volatile RefusedException refusal;
    volatile boolean pausesAfterEachFrame;
    volatile boolean closesAtEndOfInput = true;

    private final EventLoop linkLoop;
    private final CompletableFuture<Listener> listener = new CompletableFuture<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private final BlockingQueue<End> opened = new LinkedBlockingQueue<>();

    private Host(Settings settings) {
      loop = Rig.this.loop(settings, 0);
      linkLoop = Rig.this.loop(settings, 1);
    }

    Address address() {
      return result(listener).address();
    }

    End take() throws InterruptedException {
      End end = opened.poll(PATIENCE_SECONDS, SECONDS);
      assertThat(end).as("a link").isNotNull();
      return end;
    }

    void close() {
      if (!closed.isDone()) {
        run(loop, () -> result(listener).close(() -> closed.complete(null)));
        result(closed);
      }
    }

    @Override
    public void onListening(Listener bound) {
      listener.complete(bound);
    }

    @Override
    public void onFailed(Throwable cause) {
      listener.completeExceptionally(cause);
    }

    @Override
    public Admission admit(InetAddress ip) throws RefusedException {
      if (refusal != null) {
        throw refusal;
      }
      admissionsInSetUp.incrementAndGet();
      return this;
    }

    @Override
    public EventLoop loop() {
      return linkLoop;
    }

    @Override
    public LinkHandler open(Link link) {
      End end = end(linkLoop, link);
      end.pausesAfterEachFrame = pausesAfterEachFrame;
      end.closesAtEndOfInput = closesAtEndOfInput;
      admissionsInSetUp.decrementAndGet();
      opened.add(end);
      return end;
    }

    @Override
    public void cancel() {
      admissionsInSetUp.decrementAndGet();
      admissionsCancelled.incrementAndGet();
    }
  }
}
