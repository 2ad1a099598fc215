package io.ringcall.internal.replica;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Options;
import io.ringcall.internal.config.Location;
import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.config.Values;
import io.ringcall.internal.link.Acceptor;
import io.ringcall.internal.link.Attempt;
import io.ringcall.internal.link.Dialer;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Hosts;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.Transport;
import io.ringcall.internal.loop.Driver;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.transport.Transports;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The test plays the network, and the clock moves only when told. */
class StaggeredDialTest {
  private final List<Call> dialled = new ArrayList<>();
  private final List<Reachability> seen = new ArrayList<>();
  private long nowNanos;
  private final EventLoop loop = new EventLoop("test", () -> nowNanos, any -> new Still());
  private Replicas<Handshake> replicas;

  @Test
  void aSilentAddressCostsAQuarterOfASecond() {
    connect("127.0.0.1", "127.0.0.2", "127.0.0.3");
    pass(249);
    assertThat(dialled).hasSize(1);
    pass(1);
    onLoop(() -> dialled.get(1).connect().finish());

    assertThat(replicas.isConnected()).isTrue();
    assertThat(dialled.get(0).cancelled).isTrue();
    pass(60_000);
    assertThat(dialled).hasSize(2);
  }

  @Test
  void soDoesOneThatAcceptsAndThenSaysNothing() {
    connect("127.0.0.1", "127.0.0.2");
    onLoop(() -> dialled.get(0).connect());
    pass(250);
    onLoop(() -> dialled.get(1).connect().finish());

    assertThat(replicas.connections()).containsExactly(dialled.get(1).handshake);
    assertThat(dialled.get(0).handshake.closed).isTrue();
  }

  @Test
  void aSlowFirstAddressMayStillWin() {
    connect("127.0.0.1", "127.0.0.2");
    pass(250);
    onLoop(() -> dialled.get(0).connect().finish());

    assertThat(replicas.isConnected()).isTrue();
    assertThat(dialled.get(1).cancelled).isTrue();
  }

  @Test
  void aFailureMovesOnAtOnceAndFamiliesTakeTurns() {
    connect("::1", "::2", "127.0.0.1");
    onLoop(() -> dialled.get(0).dialer.onFailed(new IOException("refused")));

    assertThat(dialled.get(1).ip).isEqualTo("127.0.0.1");
    assertThat(replicas.reachability()).isEqualTo(Reachability.CONNECTING);
  }

  @Test
  void aRefusalIsNotHiddenByAnotherAddressThatFails() {
    DeviceCallException refusal = DeviceCallException.of(Reason.DENIED, false, "not you");
    connect("127.0.0.1", "127.0.0.2");
    onLoop(() -> dialled.get(0).dialer.onFailed(refusal));
    onLoop(() -> dialled.get(1).dialer.onFailed(new IOException("refused")));

    assertThat(replicas.refusal()).isSameAs(refusal);
  }

  @Test
  void reachabilityStaysUnreachableUntilAnAttemptSucceeds() {
    connect("127.0.0.1", "127.0.0.2");
    pass(10_000);
    assertThat(dialled).hasSize(2).allMatch(call -> call.cancelled);
    assertThat(replicas.whyUnreachable()).contains("handshake-timeout");
    pass(20);
    onLoop(() -> dialled.get(2).connect().finish());
    onLoop(() -> dialled.get(2).handshake.close(new IOException("reset")));
    onLoop(replicas::close);

    assertThat(seen)
        .containsExactly(
            Reachability.CONNECTING,
            Reachability.UNREACHABLE,
            Reachability.CONNECTED,
            Reachability.CONNECTING,
            Reachability.CLOSED);
  }

  private void connect(String... ips) {
    Location location = Transports.locate("udp://orders:1");
    Settings settings = Settings.forDevice(location, Options.defaults());
    Hosts hosts = host -> Mono.just(Stream.of(ips).map(Values::ip).toList());
    Network network = new Network();
    replicas = new Replicas<>("orders", loop, settings, network, hosts, network);
    replicas.watchReachability().subscribe(seen::add);
    replicas.follow(Flux.just(Set.of(new Target(location.addresses().get(0), null))));
    loop.runUntilIdle();
  }

  private void pass(long millis) {
    nowNanos += millis * 1_000_000;
    loop.runUntilIdle();
  }

  private void onLoop(Runnable event) {
    loop.post(event);
    loop.runUntilIdle();
  }

  private static final class Call implements Attempt {
    final String ip;
    final Dialer dialer;
    boolean cancelled;
    Handshake handshake;

    Call(String ip, Dialer dialer) {
      this.ip = ip;
      this.dialer = dialer;
    }

    Handshake connect() {
      handshake = (Handshake) dialer.onConnected(null);
      return handshake;
    }

    @Override
    public String step() {
      return "dialling";
    }

    @Override
    public void cancel() {
      cancelled = true;
    }
  }

  private static final class Handshake implements ReplicaConnection {
    final Replica<Handshake> replica;
    boolean closed;

    Handshake(Replica<Handshake> replica) {
      this.replica = replica;
    }

    void finish() {
      replica.onOpen(this);
    }

    @Override
    public void close(Throwable cause) {
      closed = true;
      replica.onEnded(this, cause, false);
    }

    @Override
    public void start() {}

    @Override
    public void drain() {}

    @Override
    public void onFrame(ByteBuffer buffer, int offset, int length) {}

    @Override
    public void onWritable() {}

    @Override
    public void onEndOfInput() {}

    @Override
    public void onClosed(Throwable cause) {}
  }

  private final class Network implements Transport, Replicas.Listener<Handshake> {
    @Override
    public Attempt connect(EventLoop on, Endpoint endpoint, Dialer dialer) {
      Call call = new Call(endpoint.ip().getHostAddress(), dialer);
      dialled.add(call);
      return call;
    }

    @Override
    public Handshake newConnection(Replica<Handshake> replica, Link link, int lastId) {
      return new Handshake(replica);
    }

    @Override
    public List<Scheme> schemes() {
      return List.of();
    }

    @Override
    public EventLoop acquireLoop(Settings settings, int index) {
      return loop;
    }

    @Override
    public void listen(EventLoop on, Endpoint endpoint, Acceptor acceptor) {}

    @Override
    public void onOpen(Handshake connection, boolean replacement) {}

    @Override
    public void onEnded(Handshake connection) {}

    @Override
    public void onChange() {}
  }

  private static final class Still implements Driver {
    @Override
    public int poll() {
      return 0;
    }

    @Override
    public void await(long nanos) {}

    @Override
    public void wake() {}

    @Override
    public void close() {}
  }
}
