package io.ringcall.grpc;

import io.grpc.Attributes;
import io.grpc.Grpc;
import io.grpc.SecurityLevel;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.transport.Transports;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** A connection, as gRPC's attributes describe it. */
final class PeerAttributes {
  private PeerAttributes() {}

  static Attributes of(String remote, String local, @Nullable SSLSession session) {
    Attributes.Builder attributes =
        Attributes.newBuilder()
            .set(Grpc.TRANSPORT_ATTR_REMOTE_ADDR, socketAddress(remote))
            .set(Grpc.TRANSPORT_ATTR_LOCAL_ADDR, socketAddress(local));
    if (session != null) {
      attributes.set(Grpc.TRANSPORT_ATTR_SSL_SESSION, session);
    }
    return attributes.build();
  }

  /** Only {@code tls://} encrypts calls: on RDMA, TLS covers the set-up alone. */
  static SecurityLevel securityOf(String scheme) {
    return scheme.equals("tls") ? SecurityLevel.PRIVACY_AND_INTEGRITY : SecurityLevel.NONE;
  }

  /** What follows the scheme. */
  static String authorityOf(String address) {
    return address.substring(address.indexOf("://") + "://".length());
  }

  /** A connection's address holds no host name, so this looks nothing up. */
  static SocketAddress socketAddress(String address) {
    if (!authorityOf(address).contains(":")) {
      return new NamedAddress(address);
    }
    Address parsed = Transports.locate(address).addresses().get(0);
    return new InetSocketAddress(parsed.host(), parsed.port());
  }

  /** An end that has a name in place of a host and a port. */
  private static final class NamedAddress extends SocketAddress {
    private static final long serialVersionUID = 1L;

    private final String address;

    NamedAddress(String address) {
      this.address = address;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof NamedAddress named && named.address.equals(address);
    }

    @Override
    public int hashCode() {
      return address.hashCode();
    }

    @Override
    public String toString() {
      return address;
    }
  }
}
