package io.ringcall.internal.link;

import java.security.cert.X509Certificate;
import java.util.List;

/**
 * The other end of a link.
 *
 * @param address such as {@code tcp://10.0.0.7:41234}
 * @param transport the scheme that really carries the frames: {@code tcp} after a fallback
 * @param certificates the verified chain, the peer's own first; empty if it showed none
 */
public record Peer(String address, String transport, List<X509Certificate> certificates) {
  public Peer(String address, String transport) {
    this(address, transport, List.of());
  }
}
