package io.ringcall.internal.link;

import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * The other end of a link.
 *
 * @param address such as {@code tcp://10.0.0.7:41234}
 * @param transport the scheme that really carries the frames: {@code tcp} after a fallback
 * @param certificates the verified chain, the peer's own first; empty if it showed none
 * @param localAddress this end's own, as the peer reaches it
 * @param sslSession null unless TLS made the connection
 */
public record Peer(
    String address,
    String transport,
    List<X509Certificate> certificates,
    String localAddress,
    @Nullable SSLSession sslSession) {
  /** For a link that has no socket of its own. Both its ends go by the name before any '#'. */
  public Peer(String address, String transport) {
    this(address, transport, List.of(), address.split("#", -1)[0], null);
  }
}
