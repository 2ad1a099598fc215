package io.ringcall.grpc;

import io.ringcall.Dialect;
import io.ringcall.Options;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Location;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.flow.MemoryBudget;
import io.ringcall.internal.transport.Transports;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;

/** What both builders gather: an address, its options, and gRPC's limits on what comes in. */
final class EndOptions {
  private static final int DEFAULT_MAX_INBOUND_MESSAGE = 4 << 20;

  // Ringcall has one limit for both directions, and gRPC lets each end choose what it takes. So
  // the connection allows this much if its budget does, and each end checks its own limit.
  private static final int LEAST_MAX_MESSAGE = 64 << 20;
  private static final int GREATEST_MAX_MESSAGE = 1 << 30;
  private static final int MAX_WAITING = 1 << 24;
  private static final int MAX_STREAMS = 8192;

  final String address;
  final Location location;

  /** What gRPC's settings come to. The user's own options go before these. */
  final Map<String, String> derived = new LinkedHashMap<>();

  Options given = Options.defaults();
  int maxInboundMessage = DEFAULT_MAX_INBOUND_MESSAGE;
  int maxInboundMetadata = Integer.MAX_VALUE;

  EndOptions(String address) {
    this.address = Objects.requireNonNull(address, "address");
    this.location = Transports.locate(address);
    // gRPC refuses no call for the number of others, so its programs expect no such limit.
    derived.put(Option.MAX_WAITING.name(), String.valueOf(MAX_WAITING));
    derived.put(Option.MAX_STREAMS.name(), String.valueOf(MAX_STREAMS));
  }

  static int checkedSize(int bytes) {
    if (bytes < 0) {
      throw new IllegalArgumentException("a limit cannot be negative: " + bytes);
    }
    return bytes;
  }

  static void warnIgnored(String setting, String instead) {
    Log.warn("gRPC's " + setting + " has no effect on Ringcall: " + instead);
  }

  boolean isGiven(Option<?> option) {
    return location.options().containsKey(option.name())
        || given.asMap().containsKey(option.name());
  }

  void requireTls() {
    if (!location.scheme().has(Scheme.Trait.ALWAYS_TLS)) {
      throw new IllegalStateException(
          "useTransportSecurity needs a tls:// address, and %s:// does not encrypt calls"
              .formatted(location.scheme()));
    }
  }

  /**
   * All the options together.
   *
   * @param side makes the settings of a device or of a server
   * @throws IllegalArgumentException if they do not suit the address
   */
  Options merged(BiFunction<Location, Options, Settings> side) {
    Options.Builder all = Options.builder();
    derived.forEach(all::set);
    given.asMap().forEach(all::set);
    given.sslContext().ifPresent(all::sslContext);
    given.clock().ifPresent(all::clock);
    given.onLoopStart().ifPresent(all::onLoopStart);
    Settings settings = side.apply(location, all.build());
    if (settings.dialect() != Dialect.NATIVE) {
      throw new IllegalArgumentException(
          "bad address '%s': gRPC needs the native dialect, as the plain one has no streams or metadata"
              .formatted(Location.withoutPasswords(address)));
    }
    if (!isGiven(Option.MAX_MESSAGE)) {
      long least = Math.min(LEAST_MAX_MESSAGE, MemoryBudget.limitOf(settings));
      all.maxMessage((int) Math.min(Math.max(maxInboundMessage, least), GREATEST_MAX_MESSAGE));
    }
    return all.build();
  }
}
