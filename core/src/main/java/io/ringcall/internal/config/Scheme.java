package io.ringcall.internal.config;

import io.ringcall.Dialect;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;

/** The schemes of an address, and what core must know of each. */
public enum Scheme {
  ROCE,
  SHM,
  LOCAL,
  TCP,
  TLS,
  CPU_ROCE,
  UDP,
  /** A slot-flag ring that a {@code DeviceRuntime} has made. Users do not type it. */
  GPU_DISPATCH,
  /** A device of the test kit. Users do not type it. */
  SCRIPTED;

  static Scheme parse(String text) {
    String wanted = text.toLowerCase(Locale.ROOT).replace('_', '-');
    for (Scheme scheme : values()) {
      if (scheme.toString().equals(wanted)) {
        return scheme;
      }
    }
    throw new IllegalArgumentException(
        "unknown scheme '" + text + "'; the schemes are " + choices());
  }

  static String choices() {
    return Arrays.stream(values())
        .filter(scheme -> scheme != GPU_DISPATCH && scheme != SCRIPTED)
        .map(scheme -> scheme + "://")
        .collect(Collectors.joining(", "));
  }

  /** Whether it takes {@code host:port}, rather than a name. */
  public boolean isNetwork() {
    return switch (this) {
      case ROCE, TCP, TLS, CPU_ROCE, UDP -> true;
      case SHM, LOCAL, GPU_DISPATCH, SCRIPTED -> false;
    };
  }

  /** Whether frames may be lost, and a peer may vanish unnoticed. */
  public boolean isUnreliable() {
    return this == CPU_ROCE || this == UDP;
  }

  public Dialect defaultDialect() {
    return isUnreliable() || this == GPU_DISPATCH ? Dialect.PLAIN : Dialect.NATIVE;
  }

  public boolean carries(Dialect dialect) {
    return dialect == defaultDialect() || this == TCP || this == TLS || this == SCRIPTED;
  }

  public String artifact() {
    return switch (this) {
      case ROCE, CPU_ROCE -> "ringcall-transport-roce";
      case TCP, TLS -> "ringcall-transport-netty-tcp";
      case SCRIPTED -> "ringcall-testkit";
      case SHM, LOCAL, UDP, GPU_DISPATCH -> "ringcall-core";
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
