package io.ringcall.grpc;

import io.grpc.ClientInterceptor;
import io.grpc.CompressorRegistry;
import io.grpc.DecompressorRegistry;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.MetricSink;
import io.grpc.NameResolver;
import io.grpc.ProxyDetector;
import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.internal.config.Location;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.config.Settings;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;

/**
 * Builds a gRPC channel whose calls travel by Ringcall.
 *
 * <pre>{@code
 * ManagedChannel channel = RingcallChannelBuilder.forTarget("shm://orders").build();
 * }</pre>
 *
 * <p>The address alone decides whether calls are encrypted. The settings of compression,
 * keep-alive, idleness, retries and balancing are accepted and have no effect. One that would send
 * calls somewhere else, such as a proxy or a name resolver, is refused.
 */
public final class RingcallChannelBuilder extends ManagedChannelBuilder<RingcallChannelBuilder> {
  private final EndOptions end;
  private final List<ClientInterceptor> interceptors = new ArrayList<>();
  private Executor executor = CallExecutors.SHARED;
  private Executor offloadExecutor = CallExecutors.SHARED;
  private @Nullable String userAgent;
  private @Nullable String authority;
  private @Nullable Publisher<? extends Collection<String>> replicas;

  private RingcallChannelBuilder(String address) {
    this.end = new EndOptions(address);
  }

  /**
   * Starts a channel to a native address, with its replicas and options.
   *
   * @param address such as {@code shm://orders} or {@code tcp://a:7000,b:7000?slots=512}
   * @throws IllegalArgumentException for a bad address or option
   */
  public static RingcallChannelBuilder forTarget(String address) {
    return new RingcallChannelBuilder(address);
  }

  /**
   * Refuses, since a host and a port do not say which transport to use.
   *
   * @deprecated use {@link #forTarget}
   */
  @Deprecated
  @SuppressWarnings("DoNotCallSuggester") // It hides a method that would build an HTTP/2 channel.
  public static RingcallChannelBuilder forAddress(String host, int port) {
    throw new UnsupportedOperationException(
        "name the transport: forTarget(\"tcp://%s:%d\")".formatted(host, port));
  }

  /** Options that the address may override. */
  public RingcallChannelBuilder options(Options options) {
    end.given = Objects.requireNonNull(options, "options");
    return this;
  }

  /** Takes the replicas from a feed, as {@link Device.Builder#replicas} does. */
  public RingcallChannelBuilder replicas(Publisher<? extends Collection<String>> feed) {
    this.replicas = Objects.requireNonNull(feed, "feed");
    return this;
  }

  /** Runs listeners on the event loop, where they must not block. */
  @Override
  public RingcallChannelBuilder directExecutor() {
    return executor(CallExecutors.DIRECT);
  }

  @Override
  public RingcallChannelBuilder executor(@Nullable Executor executor) {
    this.executor = Objects.requireNonNullElse(executor, CallExecutors.SHARED);
    return this;
  }

  @Override
  public RingcallChannelBuilder offloadExecutor(@Nullable Executor executor) {
    this.offloadExecutor = Objects.requireNonNullElse(executor, CallExecutors.SHARED);
    return this;
  }

  @Override
  public RingcallChannelBuilder intercept(List<ClientInterceptor> more) {
    interceptors.addAll(List.copyOf(more));
    return this;
  }

  @Override
  public RingcallChannelBuilder intercept(ClientInterceptor... more) {
    return intercept(List.of(more));
  }

  @Override
  protected RingcallChannelBuilder interceptWithTarget(InterceptorFactory factory) {
    return intercept(factory.newInterceptor(Location.withoutPasswords(end.address)));
  }

  @Override
  public RingcallChannelBuilder userAgent(@Nullable String userAgent) {
    this.userAgent = userAgent;
    return this;
  }

  /** Sets what the service sees as the authority and, with TLS, the name on its certificate. */
  @Override
  public RingcallChannelBuilder overrideAuthority(String authority) {
    String host = URI.create("//" + authority).getHost();
    if (host == null) {
      throw new IllegalArgumentException("the authority '" + authority + "' names no host");
    }
    if (end.location.scheme().has(Scheme.Trait.ALWAYS_TLS)) {
      end.derived.put("tls-name", host);
    }
    this.authority = authority;
    return this;
  }

  /** Has no effect: a {@code tls://} address stays encrypted. */
  @Override
  public RingcallChannelBuilder usePlaintext() {
    return this;
  }

  /** Throws {@link IllegalStateException} unless the address is {@code tls://}. */
  @Override
  public RingcallChannelBuilder useTransportSecurity() {
    end.requireTls();
    return this;
  }

  @Override
  public RingcallChannelBuilder maxInboundMessageSize(int bytes) {
    end.maxInboundMessage = EndOptions.checkedSize(bytes);
    return this;
  }

  @Override
  public RingcallChannelBuilder maxInboundMetadataSize(int bytes) {
    end.maxInboundMetadata = EndOptions.checkedSize(bytes);
    return this;
  }

  /**
   * Refuses.
   *
   * @deprecated list the replicas in the address, or give {@link #replicas} a feed
   */
  @Deprecated
  @Override
  public RingcallChannelBuilder nameResolverFactory(NameResolver.Factory factory) {
    throw new UnsupportedOperationException(
        "Ringcall has no gRPC name resolvers: list the replicas in the address, or use replicas(feed)");
  }

  /** Refuses any detector, as calls would pass its proxy by. */
  @Override
  public RingcallChannelBuilder proxyDetector(@Nullable ProxyDetector detector) {
    if (detector != null) {
      throw new UnsupportedOperationException("Ringcall cannot connect through an HTTP proxy");
    }
    return this;
  }

  /** Has no effect, and logs a warning. */
  @Override
  public RingcallChannelBuilder defaultServiceConfig(@Nullable Map<String, ?> config) {
    if (config != null) {
      EndOptions.warnIgnored(
          "defaultServiceConfig", "set deadlines on the stubs, and retry in an interceptor");
    }
    return this;
  }

  @Override
  public RingcallChannelBuilder defaultLoadBalancingPolicy(String policy) {
    return this;
  }

  @Override
  public RingcallChannelBuilder decompressorRegistry(@Nullable DecompressorRegistry registry) {
    return this;
  }

  @Override
  public RingcallChannelBuilder compressorRegistry(@Nullable CompressorRegistry registry) {
    return this;
  }

  @Override
  public RingcallChannelBuilder idleTimeout(long time, TimeUnit unit) {
    return this;
  }

  @Override
  public RingcallChannelBuilder keepAliveTime(long time, TimeUnit unit) {
    return this;
  }

  @Override
  public RingcallChannelBuilder keepAliveTimeout(long time, TimeUnit unit) {
    return this;
  }

  @Override
  public RingcallChannelBuilder keepAliveWithoutCalls(boolean enable) {
    return this;
  }

  @Override
  public RingcallChannelBuilder maxRetryAttempts(int attempts) {
    return this;
  }

  @Override
  public RingcallChannelBuilder maxHedgedAttempts(int attempts) {
    return this;
  }

  @Override
  public RingcallChannelBuilder retryBufferSize(long bytes) {
    return this;
  }

  @Override
  public RingcallChannelBuilder perRpcBufferLimit(long bytes) {
    return this;
  }

  @Override
  public RingcallChannelBuilder disableRetry() {
    return this;
  }

  @Override
  public RingcallChannelBuilder enableRetry() {
    return this;
  }

  @Override
  public RingcallChannelBuilder maxTraceEvents(int events) {
    return this;
  }

  @Override
  public RingcallChannelBuilder disableServiceConfigLookUp() {
    return this;
  }

  @Override
  protected RingcallChannelBuilder addMetricSink(MetricSink sink) {
    return this;
  }

  /**
   * Makes the channel, which connects when it is first used.
   *
   * @throws IllegalArgumentException for an option that does not suit the address
   */
  @Override
  public ManagedChannel build() {
    Options options = end.merged(Settings::forDevice);
    Device.Builder device = Device.builder(end.address).options(options);
    if (replicas != null) {
      device.replicas(replicas);
    }
    String first = end.location.addresses().get(0).toString();
    return new GrpcChannel(
        new ChannelSettings(
            device::build,
            end.isGiven(Option.TIMEOUT),
            PeerAttributes.securityOf(end.location.scheme().name()),
            authority == null ? PeerAttributes.authorityOf(first) : authority,
            authority != null,
            userAgent,
            executor,
            offloadExecutor,
            end.maxInboundMessage,
            end.maxInboundMetadata),
        List.copyOf(interceptors));
  }
}
