package io.ringcall.spring.internal;

import io.ringcall.Dialect;
import io.ringcall.Idle;
import java.time.Duration;
import java.util.Map;
import org.springframework.util.unit.DataSize;

/**
 * The keys under {@code ringcall.devices.<name>}, for IDEs. Configuration metadata cannot list the
 * keys of a map's values, so it names this type, from which an IDE completes them. {@link
 * io.ringcall.Options.Builder} says what each option means.
 *
 * @param address such as {@code tcp://host:7000}
 * @param replicas the name of a bean that publishes lists of replicas
 * @param relayToken whether calls carry the current user's bearer token
 * @param timeouts by function, in place of {@code timeout}
 */
public record DeviceKeys(
    String address,
    String replicas,
    Boolean relayToken,
    Ssl ssl,
    Map<String, Duration> timeouts,
    Integer slots,
    DataSize slotSize,
    Duration timeout,
    Boolean wholeRing,
    Integer maxWaiting,
    DataSize maxMessage,
    DataSize messageBudget,
    Integer maxStreams,
    Duration liveness,
    Duration handshakeTimeout,
    Duration grace,
    Idle idle,
    String loop,
    Dialect dialect,
    Boolean matchInterface,
    Duration dnsRefresh,
    Integer retries,
    Duration hedgeAfter,
    Boolean failFast,
    Integer connections,
    String dir,
    String group,
    Boolean tls,
    String tlsCert,
    String tlsKey,
    String tlsTrust,
    String tlsPassword,
    String tlsTrustPassword,
    String tlsName,
    Boolean tlsVerifyName,
    String fallback,
    String ibDevice,
    Integer ibPort,
    String localIp,
    Integer gidIndex,
    Integer mtu,
    Integer dscp,
    Boolean ecn,
    Integer serviceLevel,
    Integer pkey,
    Duration firstCallDelay) {
  /**
   * The keys under {@code ssl}.
   *
   * @param bundle the SSL bundle that holds this end's keys and trust
   */
  public record Ssl(String bundle) {}
}
