package io.ringcall.internal.config;

import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One place to call or listen at, without options.
 *
 * @param host a host name, an IP address without brackets, or the name of a local service
 * @param port {@link #NO_PORT} for a scheme that takes a name
 */
public record Address(Scheme scheme, String host, int port) {
  public static final int NO_PORT = -1;

  private static final int MAX_PORT = 65535;
  private static final Pattern HOST_AND_PORT =
      Pattern.compile("(?:\\[([0-9A-Fa-f.]*:[0-9A-Fa-f:.]*(?:%[\\w.-]+)?)]|([\\w.-]+)):(\\d{1,9})");
  private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,63}");

  /** The address of a socket's other end. */
  public static Address of(Scheme scheme, InetSocketAddress socket) {
    return new Address(scheme, socket.getAddress().getHostAddress(), socket.getPort());
  }

  /** Parses what stands between {@code ://} and the options. */
  static Address parse(Scheme scheme, String text) {
    if (!scheme.isNetwork()) {
      if (!NAME.matcher(text).matches()) {
        throw new IllegalArgumentException(
            "%s:// takes a name of 1 to 64 letters, digits, '_', '.' and '-', not '%s'"
                .formatted(scheme, text));
      }
      return new Address(scheme, text, NO_PORT);
    }
    Matcher parts = HOST_AND_PORT.matcher(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "%s:// takes host:port, with an IPv6 host in brackets, not '%s'".formatted(scheme, text));
    }
    int port = Integer.parseInt(parts.group(3));
    if (port > MAX_PORT) {
      throw new IllegalArgumentException("port " + port + " is outside 0 to " + MAX_PORT);
    }
    return new Address(scheme, parts.group(parts.group(1) != null ? 1 : 2), port);
  }

  public Address withPort(int realPort) {
    return new Address(scheme, host, realPort);
  }

  @Override
  public String toString() {
    String shown = host.contains(":") ? "[" + host + "]" : host;
    return scheme + "://" + shown + (port == NO_PORT ? "" : ":" + port);
  }
}
