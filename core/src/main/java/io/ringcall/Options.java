package io.ringcall;

import io.ringcall.internal.hook.OptionCheck;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Options for a device or a server. Each has the same name here, in an address's query string and
 * in Spring's properties; where both give one, the address wins. An option that does not concern an
 * end or its transport is ignored, except that TLS options without TLS are an error. Immutable.
 */
public final class Options {
  private static final Options DEFAULTS = builder().build();

  private final Map<String, String> values;
  private final @Nullable LongSupplier clock;
  private final @Nullable Runnable onLoopStart;
  private final @Nullable Supplier<SSLContext> sslContext;

  private Options(Builder builder) {
    values = Collections.unmodifiableMap(new LinkedHashMap<>(builder.values));
    clock = builder.clock;
    onLoopStart = builder.onLoopStart;
    sslContext = builder.sslContext;
  }

  /** No option set. */
  public static Options defaults() {
    return DEFAULTS;
  }

  /** A builder with no option set. */
  public static Builder builder() {
    return new Builder();
  }

  /** The options that were set and can be written in an address, by name. */
  public Map<String, String> asMap() {
    return values;
  }

  /** See {@link Builder#clock}. */
  public Optional<LongSupplier> clock() {
    return Optional.ofNullable(clock);
  }

  /** See {@link Builder#onLoopStart}. */
  public Optional<Runnable> onLoopStart() {
    return Optional.ofNullable(onLoopStart);
  }

  /** See {@link Builder#sslContext(Supplier)}. */
  public Optional<Supplier<SSLContext>> sslContext() {
    return Optional.ofNullable(sslContext);
  }

  @Override
  public String toString() {
    Map<String, String> shown = new LinkedHashMap<>(values);
    shown.replaceAll((name, value) -> name.endsWith("password") ? "***" : value);
    return shown.toString();
  }

  /**
   * Builds {@link Options}. Each method's comment ends with the default, where there is one, and
   * each throws {@link IllegalArgumentException} for a value out of range. A transport that is not
   * on the class path checks none of its values.
   */
  public static final class Builder {
    private final Map<String, String> values = new LinkedHashMap<>();
    private @Nullable LongSupplier clock;
    private @Nullable Runnable onLoopStart;
    private @Nullable Supplier<SSLContext> sslContext;

    private Builder() {}

    /** Sets an option by name, as an address would: {@code set("timeout", "250ms")}. */
    public Builder set(String name, String value) {
      return put(name, value);
    }

    /**
     * The calls that may be in flight on one connection: 256 native, 64 plain. On a native server
     * it is a ceiling, 4096.
     */
    public Builder slots(int slots) {
      return put("slots", slots);
    }

    /**
     * The bytes in a slot, the 24 of the header included: 2048 native, 384 plain. On a native
     * server it is a ceiling, 64 KiB.
     */
    public Builder slotSize(int slotSize) {
      return put("slot-size", slotSize);
    }

    /**
     * The time from subscription to result, waiting included. On a server it bounds each plain
     * handler. 5 s.
     */
    public Builder timeout(Duration timeout) {
      return put("timeout", timeout);
    }

    /**
     * Says that the service can receive a whole ring of requests at once, as Ringcall's can and
     * CUDA-Q's cannot. Otherwise a {@code cpu-roce://} caller leaves one slot spare, and a {@code
     * udp://} caller sends no more than a socket holds by default. False.
     */
    public Builder wholeRing(boolean wholeRing) {
      return put("whole-ring", wholeRing);
    }

    /** The calls that may wait for a slot. 4096. */
    public Builder maxWaiting(int maxWaiting) {
      return put("max-waiting", maxWaiting);
    }

    /** The bytes in one native call's arguments, result or stream item. 4 MiB. */
    public Builder maxMessage(int maxMessage) {
      return put("max-message", maxMessage);
    }

    /** The streams that may be open on one connection. 1024. */
    public Builder maxStreams(int maxStreams) {
      return put("max-streams", maxStreams);
    }

    /** The callers that a server takes at once. 1024. */
    public Builder maxConnections(int maxConnections) {
      return put("max-connections", maxConnections);
    }

    /**
     * The heap bytes that a server or a device may hold in large messages that have arrived. Unsent
     * ones may take twice as many again. An eighth of the heap, up to 256 MiB for a server and 64
     * MiB for a device.
     */
    public Builder messageBudget(long messageBudget) {
      return put("message-budget", messageBudget);
    }

    /**
     * The bytes that a server may map, register or set aside for callers' shared buffers. 1 GiB.
     */
    public Builder bufferBudget(long bufferBudget) {
      return put("buffer-budget", bufferBudget);
    }

    /** How long a peer may be silent when it should not be. 5 s. */
    public Builder liveness(Duration liveness) {
      return put("liveness", liveness);
    }

    /** How long setting up one connection may take. 10 s. */
    public Builder handshakeTimeout(Duration handshakeTimeout) {
      return put("handshake-timeout", handshakeTimeout);
    }

    /** How long a graceful close lets running calls and streams finish. 10 s. */
    public Builder grace(Duration grace) {
      return put("grace", grace);
    }

    /** What the loop does when it has no work. Adaptive. */
    public Builder idle(Idle idle) {
      return put("idle", idle);
    }

    /** Names a loop. Ends with the same name, transport and idle mode share it. */
    public Builder loop(String loop) {
      return put("loop", loop);
    }

    /** The loops over which a server spreads its connections. 1. */
    public Builder loops(int loops) {
      return put("loops", loops);
    }

    /** A device's connections to each replica, each on a loop of its own. 1. */
    public Builder connections(int connections) {
      return put("connections", connections);
    }

    /** The dialect that a TCP caller speaks. Native. */
    public Builder dialect(Dialect dialect) {
      return put("dialect", dialect);
    }

    /** The blocking handlers that a server runs at once. 64. */
    public Builder blockingThreads(int blockingThreads) {
      return put("blocking-threads", blockingThreads);
    }

    /** The blocking calls that may wait for a thread. 1024. */
    public Builder blockingQueue(int blockingQueue) {
      return put("blocking-queue", blockingQueue);
    }

    /** Whether blocking handlers run on virtual threads, from Java 21 on. False. */
    public Builder virtualThreads(boolean virtualThreads) {
      return put("virtual-threads", virtualThreads);
    }

    /** Whether a device refuses a function that the service has from another interface. False. */
    public Builder matchInterface(boolean matchInterface) {
      return put("match-interface", matchInterface);
    }

    /** The networks, such as {@code 10.0.0.0/8}, from which a server takes callers. All. */
    public Builder allow(String... networks) {
      return put("allow", String.join(",", networks));
    }

    /** Makes every address that DNS gives for the host a replica, and looks again this often. */
    public Builder dnsRefresh(Duration dnsRefresh) {
      return put("dns-refresh", dnsRefresh);
    }

    /**
     * How often a device sends a call again that did not run, or is {@link Idempotent}: to another
     * replica, or after a back-off to the same. Unset, it is twice, and only an idempotent call
     * goes back to the same replica or leaves its key's.
     */
    public Builder retries(int retries) {
      return put("retries", retries);
    }

    /**
     * Sends an {@link Idempotent} call that is unanswered for this long to a second replica too.
     */
    public Builder hedgeAfter(Duration hedgeAfter) {
      return put("hedge-after", hedgeAfter);
    }

    /** Whether calls fail at once, and do not wait, while no replica can be reached. False. */
    public Builder failFast(boolean failFast) {
      return put("fail-fast", failFast);
    }

    /** The folder in which {@code shm://} keeps its socket and rings. */
    public Builder dir(Path dir) {
      return put("dir", dir);
    }

    /** The Unix group whose members may call an {@code shm://} service. Only its own user. */
    public Builder group(String group) {
      return put("group", group);
    }

    /** Whether {@code roce://} is set up over TLS. False. */
    public Builder tls(boolean tls) {
      return put("tls", tls);
    }

    /** A PEM, DER or PKCS#12 file with this end's certificate chain. Read again when it changes. */
    public Builder tlsCert(Path tlsCert) {
      return put("tls-cert", tlsCert);
    }

    /**
     * A file with this end's private key. Read again when it changes. The {@code tls-cert} file.
     */
    public Builder tlsKey(Path tlsKey) {
      return put("tls-key", tlsKey);
    }

    /** A file with the authorities to trust. Read again when it changes. The JDK's. */
    public Builder tlsTrust(Path tlsTrust) {
      return put("tls-trust", tlsTrust);
    }

    /** The password of an encrypted key, or of a key store. */
    public Builder tlsPassword(String tlsPassword) {
      return put("tls-password", tlsPassword);
    }

    /** The password of a key store given as {@code tls-trust}. The {@code tls-password}. */
    public Builder tlsTrustPassword(String tlsTrustPassword) {
      return put("tls-trust-password", tlsTrustPassword);
    }

    /** The name that the service's certificate must bear. The address's host. */
    public Builder tlsName(String tlsName) {
      return put("tls-name", tlsName);
    }

    /** Whether a caller checks the name in the service's certificate. True. */
    public Builder tlsVerifyName(boolean tlsVerifyName) {
      return put("tls-verify-name", tlsVerifyName);
    }

    /** Whether a server asks callers for a certificate. None. */
    public Builder tlsClientAuth(ClientAuth tlsClientAuth) {
      return put("tls-client-auth", tlsClientAuth);
    }

    /**
     * Whether {@code roce://} stays on its socket where RDMA does not work: {@code fallback=tcp}.
     */
    public Builder fallbackToTcp(boolean fallBack) {
      return put("fallback", fallBack ? "tcp" : "none");
    }

    /** The RDMA device. Found by itself where there is one choice. */
    public Builder ibDevice(String ibDevice) {
      return put("ib-device", ibDevice);
    }

    /** The port of the RDMA device. Found by itself. */
    public Builder ibPort(int ibPort) {
      return put("ib-port", ibPort);
    }

    /** This end's numeric RoCE address. Found by itself where there is one choice. */
    public Builder localIp(String localIp) {
      return put("local-ip", localIp);
    }

    /** The entry of the port's GID table. The RoCE v2 entry for the local address. */
    public Builder gidIndex(int gidIndex) {
      return put("gid-index", gidIndex);
    }

    /** The largest RoCE path MTU to use. The ports' own. */
    public Builder mtu(int mtu) {
      return put("mtu", mtu);
    }

    /** The DSCP of RoCE packets, which is the upper six bits of their traffic class. 0. */
    public Builder dscp(int dscp) {
      return put("dscp", dscp);
    }

    /** Whether the traffic class of RoCE packets marks them ECN-capable. False. */
    public Builder ecn(boolean ecn) {
      return put("ecn", ecn);
    }

    /** The RDMA service level, from which a card takes the VLAN priority. 0. */
    public Builder serviceLevel(int serviceLevel) {
      return put("service-level", serviceLevel);
    }

    /** The InfiniBand partition of {@code rdma://}, by its P_Key. The first of the port's table. */
    public Builder pkey(int partitionKey) {
      return put("pkey", partitionKey);
    }

    /**
     * How long a {@code cpu-roce://} caller waits after the rendezvous, which CUDA-Q's service
     * answers before it is ready. 500 ms.
     */
    public Builder firstCallDelay(Duration firstCallDelay) {
      return put("first-call-delay", firstCallDelay);
    }

    /** Makes a {@code cpu-roce://} server serve one FPGA at this address, with no rendezvous. */
    public Builder peerIp(String peerIp) {
      return put("peer-ip", peerIp);
    }

    /** The FPGA's queue pair. 2. */
    public Builder remoteQp(int remoteQp) {
      return put("remote-qp", remoteQp);
    }

    /** The length to which replies to an FPGA are padded. 0, which is the whole slot. */
    public Builder frameSize(int frameSize) {
      return put("frame-size", frameSize);
    }

    /** The TLS keys and trust to use, in place of PEM files. */
    public Builder sslContext(SSLContext context) {
      Objects.requireNonNull(context, "context");
      return sslContext(() -> context);
    }

    /** Gives each new connection its TLS keys and trust. Called on the loop: it must not block. */
    public Builder sslContext(Supplier<SSLContext> contexts) {
      this.sslContext = Objects.requireNonNull(contexts, "contexts");
      return this;
    }

    /**
     * The monotonic clock, in nanoseconds, for deadlines, heartbeats and scheduled tasks. Any
     * thread may read it. Only ends with the same clock share a loop. {@link System#nanoTime}.
     */
    public Builder clock(LongSupplier nanoTime) {
      this.clock = Objects.requireNonNull(nanoTime, "nanoTime");
      return this;
    }

    /**
     * Runs first on the loop's thread, to pin it to a core, say. Only ends with the same hook share
     * a loop.
     */
    public Builder onLoopStart(Runnable hook) {
      this.onLoopStart = Objects.requireNonNull(hook, "hook");
      return this;
    }

    /** The options set so far. */
    public Options build() {
      return new Options(this);
    }

    private Builder put(String name, Object value) {
      String text = Objects.requireNonNull(value, name).toString();
      OptionCheck.check(name, text);
      values.put(name, text);
      return this;
    }
  }
}
