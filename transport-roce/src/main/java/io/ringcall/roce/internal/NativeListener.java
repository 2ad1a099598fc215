package io.ringcall.roce.internal;

import io.ringcall.internal.Log;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.link.Acceptor;
import io.ringcall.internal.link.Admission;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.link.Listener;
import io.ringcall.internal.link.RefusedException;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.tcp.internal.TcpTransport;
import java.net.InetAddress;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Takes {@code roce://} and {@code rdma://} callers. It stands between a TCP listener and the
 * server, and holds each socket back until a {@link NativeArrival} has settled what will carry its
 * frames.
 */
final class NativeListener implements Acceptor, Listener {
  private final EventLoop loop;
  private final Endpoint endpoint;
  private final Acceptor server;
  private final Set<NativeArrival> arrivals = ConcurrentHashMap.newKeySet();

  private volatile @Nullable Listener sockets;
  private volatile boolean closed;
  private volatile boolean warnedOfNoRdma;

  NativeListener(EventLoop loop, Endpoint endpoint, Acceptor server) {
    this.loop = loop;
    this.endpoint = endpoint;
    this.server = server;
  }

  void start() {
    OffLoop.run(loop, () -> EndFinder.find(endpoint, null, null), end -> listen(), this::onNoRdma);
  }

  @Override
  public void onListening(Listener listener) {
    sockets = listener;
    server.onListening(this);
  }

  @Override
  public void onFailed(Throwable cause) {
    server.onFailed(cause);
  }

  @Override
  public Admission admit(@Nullable InetAddress ip) throws RefusedException {
    Admission admission = server.admit(ip);
    long deadlineNanos = loop.nanoTime() + endpoint.settings().nanos(Option.HANDSHAKE_TIMEOUT);
    return new Admission() {
      @Override
      public EventLoop loop() {
        return admission.loop();
      }

      @Override
      public LinkHandler open(Link socket) {
        NativeArrival arrival =
            new NativeArrival(NativeListener.this, endpoint, admission, socket, ip, deadlineNanos);
        arrivals.add(arrival);
        arrival.start();
        if (closed) {
          arrival.cancel();
        }
        return arrival.socket;
      }

      @Override
      public void cancel() {
        admission.cancel();
      }
    };
  }

  @Override
  public Address address() {
    return Objects.requireNonNull(sockets).address();
  }

  @Override
  public void close(Runnable onClosed) {
    closed = true;
    arrivals.forEach(arrival -> arrival.loop.post(arrival::cancel));
    Objects.requireNonNull(sockets).close(onClosed);
  }

  /** Any thread. */
  void forget(NativeArrival arrival) {
    arrivals.remove(arrival);
  }

  /** Any thread. */
  void warn(String kind, String text) {
    loop.log().warn(address() + ": " + kind, address() + ": " + text);
  }

  /** Any thread. A listener that began without RDMA has said so once, which is enough. */
  void warnOfDecline(String text) {
    if (!warnedOfNoRdma) {
      warn("no RDMA for a caller", text);
    }
  }

  private void onNoRdma(Throwable cause) {
    if (NativeDial.mayFallBack(endpoint.settings())) {
      warnedOfNoRdma = true;
      Log.warn(
          endpoint.address()
              + ": serving on the socket alone (fallback=tcp), as "
              + Log.describe(cause));
      listen();
    } else {
      server.onFailed(RdmaFailures.cannotListen(endpoint, cause));
    }
  }

  private void listen() {
    try {
      new TcpTransport().listen(loop, endpoint, this);
    } catch (RuntimeException e) {
      server.onFailed(e);
    }
  }
}
