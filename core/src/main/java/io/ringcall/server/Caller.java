package io.ringcall.server;

import io.ringcall.internal.Closing;
import io.ringcall.internal.link.Peer;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLSession;
import reactor.core.publisher.Mono;

/** One connection to a server. A device that reconnects is a new caller. */
public final class Caller {
  private final Peer peer;
  private final Closing gone = new Closing();

  Caller(Peer peer) {
    this.peer = peer;
  }

  /** Where it calls from, such as {@code tcp://10.0.0.7:41234}. */
  public String address() {
    return peer.address();
  }

  /** Where it reached the server, such as {@code tcp://10.0.0.5:7000}. */
  public String localAddress() {
    return peer.localAddress();
  }

  /** The scheme that carries its calls, such as {@code roce}, or {@code tcp} after a fallback. */
  public String transport() {
    return peer.transport();
  }

  /** The chain that TLS verified, the caller's own certificate first; empty if it showed none. */
  public List<X509Certificate> certificates() {
    return peer.certificates();
  }

  /** The session of the handshake, if TLS made the connection. */
  public Optional<SSLSession> sslSession() {
    return Optional.ofNullable(peer.sslSession());
  }

  /**
   * Completes, on the loop, once the caller is gone and its calls have ended. On {@code
   * cpu-roce://} and {@code udp://}, which have no goodbye, that is when it is evicted or the
   * server closes.
   */
  public Mono<Void> onClose() {
    return gone.asMono();
  }

  void markGone() {
    gone.complete();
  }

  @Override
  public String toString() {
    return address();
  }
}
