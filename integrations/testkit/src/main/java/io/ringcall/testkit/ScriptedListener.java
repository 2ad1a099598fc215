package io.ringcall.testkit;

import io.ringcall.Dialect;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.config.Values;
import io.ringcall.internal.link.Acceptor;
import io.ringcall.internal.link.Admission;
import io.ringcall.internal.link.Attempt;
import io.ringcall.internal.link.Dialer;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Listener;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.link.RefusedException;
import io.ringcall.internal.loop.EventLoop;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The loop of one scripted device, and the connections to it. Owned by that loop. */
final class ScriptedListener implements Listener {
  final EventLoop loop;

  private final Address address;
  private final List<ScriptedConnection> pipes = new ArrayList<>();
  private @Nullable Acceptor acceptor;

  ScriptedListener(String name, LongSupplier clock) {
    this.address = new Address(ScriptedTransport.SCHEME, name, Address.NO_PORT);
    this.loop = new EventLoop("ringcall-" + name, clock, InlineDriver::new);
  }

  /**
   * The address for both ends. It names the loop, which is all that a transport is told when it is
   * asked for one, and makes heartbeats so rare that a jump of days crosses only a few.
   */
  String fullAddress() {
    return "%s?loop=%s&liveness=%dd"
        .formatted(address, address.host(), Values.MAX_DURATION.toDays());
  }

  @Override
  public Address address() {
    return address;
  }

  void listen(Acceptor server) {
    acceptor = server;
    loop.post(() -> server.onListening(this));
  }

  @Override
  public void close(Runnable onClosed) {
    acceptor = null;
    loop.post(onClosed);
  }

  Attempt connect(Endpoint endpoint, Dialer dialer) {
    Dialling dialling = new Dialling(endpoint, dialer);
    loop.post(dialling);
    return dialling;
  }

  /** Any thread. */
  void dropConnections() {
    loop.post(() -> pipes.forEach(ScriptedConnection::cut));
  }

  private final class Dialling implements Attempt, Runnable {
    private final Endpoint endpoint;
    private final Dialer dialer;
    private boolean cancelled;

    Dialling(Endpoint endpoint, Dialer dialer) {
      this.endpoint = endpoint;
      this.dialer = dialer;
    }

    @Override
    public void run() {
      if (cancelled) {
        return;
      }
      if (acceptor == null) {
        dialer.onFailed(new ConnectException("the scripted device has been closed"));
        return;
      }
      try {
        join(acceptor.admit(null));
      } catch (RefusedException refusal) {
        dialer.onFailed(refusal);
      }
    }

    private void join(Admission admission) {
      Dialect dialect = endpoint.settings().dialect();
      Peer peer = new Peer(address.toString(), ScriptedTransport.SCHEME.name());
      ScriptedConnection pipe =
          new ScriptedConnection(loop, dialect, endpoint.settings().slotSize(dialect), peer);
      pipes.removeIf(ScriptedConnection::isClosed);
      pipes.add(pipe);
      pipe.open(admission::open, dialer::onConnected);
    }

    @Override
    public String step() {
      return "waiting for the scripted device's loop";
    }

    @Override
    public void cancel() {
      cancelled = true;
    }
  }
}
