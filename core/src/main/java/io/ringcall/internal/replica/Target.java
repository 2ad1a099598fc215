package io.ringcall.internal.replica;

import io.ringcall.internal.config.Address;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/**
 * What identifies a replica.
 *
 * @param ip one of the host's addresses, or null to look the host up for each attempt
 */
public record Target(Address address, @Nullable InetAddress ip) {
  /** Where it is, which is the same for callers that find it by DNS and by its numeric address. */
  String place() {
    return (ip == null ? address.host() : ip.getHostAddress()) + ":" + address.port();
  }

  @Override
  public String toString() {
    return ip == null ? address.toString() : address + " (" + ip.getHostAddress() + ")";
  }
}
