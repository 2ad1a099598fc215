package io.ringcall.internal.shm;

import io.ringcall.Dialect;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.config.Scheme.Trait;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Acceptor;
import io.ringcall.internal.link.Admission;
import io.ringcall.internal.link.Attempt;
import io.ringcall.internal.link.Dialer;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Listener;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.link.RefusedException;
import io.ringcall.internal.link.Rejection;
import io.ringcall.internal.link.SharedMemory;
import io.ringcall.internal.link.Transport;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.loop.Loops;
import io.ringcall.internal.wire.NativeFrame;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** {@code local://name}: the rings of shared memory inside one JVM, with no file or socket. */
public final class LocalTransport implements Transport {
  private static final Scheme SCHEME = new Scheme("local", List.of(), Trait.NATIVE);

  private final Map<Address, LocalListener> listeners = new ConcurrentHashMap<>();
  private final SharedMemory buffers = new LocalMemory();

  @Override
  public List<Scheme> schemes() {
    return List.of(SCHEME);
  }

  @Override
  public EventLoop acquireLoop(Settings settings, int index) {
    return Loops.acquire(
        settings.loopSpec(SCHEME.name(), index),
        (loop, thread) -> new RingDriver(loop, new ParkDriver(thread)));
  }

  @Override
  public SharedMemory sharedMemory(Settings settings) {
    return buffers;
  }

  @Override
  public Attempt connect(EventLoop loop, Endpoint endpoint, Dialer dialer) {
    LocalAttempt attempt = new LocalAttempt(loop, endpoint, dialer);
    LocalListener listener = listeners.get(endpoint.address());
    if (listener == null || !listener.loop.post(() -> listener.accept(attempt))) {
      attempt.failUnserved();
    }
    return attempt;
  }

  @Override
  public void listen(EventLoop loop, Endpoint endpoint, Acceptor acceptor) {
    LocalListener listener = new LocalListener(loop, endpoint, acceptor);
    loop.post(
        () -> {
          if (listeners.putIfAbsent(endpoint.address(), listener) == null) {
            acceptor.onListening(listener);
          } else {
            acceptor.onFailed(
                new BindException(
                    endpoint.address() + " is already in use by another server in this JVM"));
          }
        });
  }

  /** Owned by its loop. */
  private final class LocalListener implements Listener {
    private final EventLoop loop;
    private final Endpoint endpoint;
    private final Acceptor acceptor;

    private boolean closed;
    private long callers;

    LocalListener(EventLoop loop, Endpoint endpoint, Acceptor acceptor) {
      this.loop = loop;
      this.endpoint = endpoint;
      this.acceptor = acceptor;
    }

    @Override
    public Address address() {
      return endpoint.address();
    }

    @Override
    public void close(Runnable onClosed) {
      closed = true;
      listeners.remove(address(), this);
      loop.post(onClosed);
    }

    void accept(LocalAttempt attempt) {
      if (closed) {
        attempt.failUnserved();
        return;
      }
      try {
        join(attempt, acceptor.admit(null));
      } catch (RefusedException refusal) {
        ByteBuffer frame =
            NativeFrame.reject(refusal.status(), String.valueOf(refusal.getMessage()));
        attempt.fail(Rejection.read(frame, 0, frame.limit()));
      }
    }

    private void join(LocalAttempt attempt, Admission admission) {
      RingLayout layout = RingLayout.of(Math.min(slotSize(endpoint), slotSize(attempt.endpoint)));
      RingMemory region;
      try {
        region = RingMemory.allocate(layout.totalLength());
      } catch (IOException | OutOfMemoryError e) {
        admission.cancel();
        attempt.fail(
            new IOException(
                "%s could not allocate %d bytes of direct memory for a connection: %s"
                    .formatted(address(), layout.totalLength(), e.getMessage()),
                e));
        return;
      }
      LocalPipe pipe = new LocalPipe(region, layout, attempt.loop, admission.loop());
      Peer caller = new Peer(address() + "#" + ++callers, SCHEME.name());
      admission.loop().post(() -> pipe.service().open(caller, admission::open));
      attempt.complete(pipe.caller());
    }
  }

  /** Owned by the caller's loop, to which the listener's hands the outcome. */
  private static final class LocalAttempt implements Attempt {
    private final EventLoop loop;
    private final Endpoint endpoint;
    private final Dialer dialer;

    private boolean cancelled;

    LocalAttempt(EventLoop loop, Endpoint endpoint, Dialer dialer) {
      this.loop = loop;
      this.endpoint = endpoint;
      this.dialer = dialer;
    }

    @Override
    public String step() {
      return "waiting for the service's loop to accept the connection";
    }

    @Override
    public void cancel() {
      cancelled = true;
    }

    void complete(LocalPipe.PipeEnd end) {
      Runnable open =
          () -> {
            if (cancelled) {
              end.release();
            } else {
              end.open(new Peer(endpoint.address().toString(), SCHEME.name()), dialer::onConnected);
            }
          };
      if (!loop.post(open)) {
        end.release();
      }
    }

    void failUnserved() {
      fail(new ConnectException("no server in this JVM listens on " + endpoint.address()));
    }

    void fail(Throwable cause) {
      loop.post(
          () -> {
            if (!cancelled) {
              dialer.onFailed(cause);
            }
          });
    }
  }

  private static int slotSize(Endpoint endpoint) {
    return endpoint.settings().slotSize(Dialect.NATIVE);
  }
}
