package io.ringcall.internal.link;

import io.ringcall.internal.config.Address;
import io.ringcall.internal.config.Settings;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where to connect or listen, and how.
 *
 * @param ip the address's host, already looked up off the loop; null for a scheme that takes a name
 */
public record Endpoint(Address address, @Nullable InetAddress ip, Settings settings) {
  public InetSocketAddress socketAddress() {
    return new InetSocketAddress(Objects.requireNonNull(ip, "no host"), address.port());
  }
}
