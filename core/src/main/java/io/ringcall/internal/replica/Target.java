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
  @Override
  public String toString() {
    return ip == null ? address.toString() : address + " (" + ip.getHostAddress() + ")";
  }
}
