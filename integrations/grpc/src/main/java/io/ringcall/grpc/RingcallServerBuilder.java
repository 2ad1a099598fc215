package io.ringcall.grpc;

import io.grpc.BindableService;
import io.grpc.CompressorRegistry;
import io.grpc.DecompressorRegistry;
import io.grpc.HandlerRegistry;
import io.grpc.Server;
import io.grpc.ServerBuilder;
import io.grpc.ServerCallExecutorSupplier;
import io.grpc.ServerInterceptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.ServerStreamTracer;
import io.grpc.ServerTransportFilter;
import io.ringcall.Options;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.server.Service;
import java.io.File;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Builds a gRPC server that listens on Ringcall.
 *
 * <pre>{@code
 * Server server = RingcallServerBuilder.forAddress("shm://orders").addService(orders).build().start();
 * }</pre>
 *
 * <p>The address alone decides whether calls are encrypted. The settings of compression and
 * keep-alive are accepted and have no effect.
 */
public final class RingcallServerBuilder extends ServerBuilder<RingcallServerBuilder> {
  private static final String STAYS_OPEN = "a connection stays open while its caller lives";
  private static final String LONGEST_GRACE = "30d";

  /** As in gRPC. Headers are decoded before any interceptor can refuse their caller. */
  private static final int DEFAULT_MAX_INBOUND_METADATA = 8 * 1024;

  private final EndOptions end;
  private final Map<String, ServerServiceDefinition> services = new LinkedHashMap<>();
  private final List<Service> natives = new ArrayList<>();
  private final List<ServerInterceptor> interceptors = new ArrayList<>();
  private final List<ServerTransportFilter> filters = new ArrayList<>();
  private final List<ServerStreamTracer.Factory> tracers = new ArrayList<>();
  private Executor executor = CallExecutors.SHARED;
  private @Nullable ServerCallExecutorSupplier callExecutors;
  private @Nullable HandlerRegistry fallback;

  private RingcallServerBuilder(String address) {
    this.end = new EndOptions(address);
    end.maxInboundMetadata = DEFAULT_MAX_INBOUND_METADATA;
    // gRPC's shutdown waits for as long as its calls take.
    end.derived.put(Option.GRACE.name(), LONGEST_GRACE);
  }

  /**
   * Starts a server at a native address, with its options.
   *
   * @param address such as {@code shm://orders}, or {@code tcp://127.0.0.1:0} for any free port
   * @throws IllegalArgumentException for a bad address or option
   */
  public static RingcallServerBuilder forAddress(String address) {
    return new RingcallServerBuilder(address);
  }

  /**
   * Refuses, since a port does not say which transport to use.
   *
   * @deprecated use {@link #forAddress}
   */
  @Deprecated
  @SuppressWarnings("DoNotCallSuggester") // It hides a method that would build an HTTP/2 server.
  public static RingcallServerBuilder forPort(int port) {
    throw new UnsupportedOperationException(
        "name the transport: forAddress(\"tcp://0.0.0.0:%d\")".formatted(port));
  }

  /** Options that the address may override. */
  public RingcallServerBuilder options(Options options) {
    end.given = Objects.requireNonNull(options, "options");
    return this;
  }

  /** Runs handlers on the event loop, where they must not block. */
  @Override
  public RingcallServerBuilder directExecutor() {
    return executor(CallExecutors.DIRECT);
  }

  @Override
  public RingcallServerBuilder executor(@Nullable Executor executor) {
    this.executor = Objects.requireNonNullElse(executor, CallExecutors.SHARED);
    return this;
  }

  @Override
  public RingcallServerBuilder callExecutor(ServerCallExecutorSupplier supplier) {
    this.callExecutors = Objects.requireNonNull(supplier, "supplier");
    return this;
  }

  @Override
  public RingcallServerBuilder addService(ServerServiceDefinition service) {
    services.put(service.getServiceDescriptor().getName(), service);
    return this;
  }

  @Override
  public RingcallServerBuilder addService(BindableService service) {
    return addService(service.bindService());
  }

  /**
   * Serves a Ringcall service at the same address. Its calls would pass gRPC's interceptors by, so
   * {@link #build} refuses a server that has both.
   */
  public RingcallServerBuilder addService(Service service) {
    natives.add(Objects.requireNonNull(service, "service"));
    return this;
  }

  @Override
  public RingcallServerBuilder intercept(ServerInterceptor interceptor) {
    interceptors.add(Objects.requireNonNull(interceptor, "interceptor"));
    return this;
  }

  @Override
  public RingcallServerBuilder addTransportFilter(ServerTransportFilter filter) {
    filters.add(Objects.requireNonNull(filter, "filter"));
    return this;
  }

  @Override
  public RingcallServerBuilder addStreamTracerFactory(ServerStreamTracer.Factory factory) {
    tracers.add(Objects.requireNonNull(factory, "factory"));
    return this;
  }

  @Override
  public RingcallServerBuilder fallbackHandlerRegistry(@Nullable HandlerRegistry registry) {
    this.fallback = registry;
    return this;
  }

  /** Throws {@link IllegalStateException} unless the address is {@code tls://}. */
  @Override
  public RingcallServerBuilder useTransportSecurity(File certificates, File privateKey) {
    end.requireTls();
    end.derived.put("tls-cert", certificates.getPath());
    end.derived.put("tls-key", privateKey.getPath());
    return this;
  }

  /** Refuses: give the files, or an {@code SSLContext} in the {@link #options}. */
  @Override
  public RingcallServerBuilder useTransportSecurity(
      InputStream certificates, InputStream privateKey) {
    throw new UnsupportedOperationException(
        "Ringcall reads keys from files: give those, or an SSLContext in options(...)");
  }

  @Override
  public RingcallServerBuilder handshakeTimeout(long time, TimeUnit unit) {
    end.derived.put(
        Option.HANDSHAKE_TIMEOUT.name(), Duration.ofNanos(unit.toNanos(time)).toString());
    return this;
  }

  @Override
  public RingcallServerBuilder maxInboundMessageSize(int bytes) {
    end.maxInboundMessage = EndOptions.checkedSize(bytes);
    return this;
  }

  @Override
  public RingcallServerBuilder maxInboundMetadataSize(int bytes) {
    end.maxInboundMetadata = EndOptions.checkedSize(bytes);
    return this;
  }

  /** Has no effect, and logs a warning. */
  @Override
  public RingcallServerBuilder maxConnectionIdle(long time, TimeUnit unit) {
    EndOptions.warnIgnored("maxConnectionIdle", STAYS_OPEN);
    return this;
  }

  /** Has no effect, and logs a warning. */
  @Override
  public RingcallServerBuilder maxConnectionAge(long time, TimeUnit unit) {
    EndOptions.warnIgnored("maxConnectionAge", STAYS_OPEN);
    return this;
  }

  @Override
  public RingcallServerBuilder maxConnectionAgeGrace(long time, TimeUnit unit) {
    return this;
  }

  @Override
  public RingcallServerBuilder decompressorRegistry(@Nullable DecompressorRegistry registry) {
    return this;
  }

  @Override
  public RingcallServerBuilder compressorRegistry(@Nullable CompressorRegistry registry) {
    return this;
  }

  @Override
  public RingcallServerBuilder keepAliveTime(long time, TimeUnit unit) {
    return this;
  }

  @Override
  public RingcallServerBuilder keepAliveTimeout(long time, TimeUnit unit) {
    return this;
  }

  @Override
  public RingcallServerBuilder permitKeepAliveTime(long time, TimeUnit unit) {
    return this;
  }

  @Override
  public RingcallServerBuilder permitKeepAliveWithoutCalls(boolean permit) {
    return this;
  }

  /**
   * Makes the server, which listens once it is started.
   *
   * @throws IllegalArgumentException for an option that does not suit the address
   */
  @Override
  public Server build() {
    return newServer();
  }

  /**
   * The gRPC methods as a service, for a Ringcall server that is bound elsewhere and whose own
   * interceptors then see each call. The address, the options and the fallback registry have no
   * part in it, and a request's metadata is limited to 8 KiB.
   */
  public Service buildService() {
    return newServer().service().build();
  }

  private GrpcServer newServer() {
    if (!natives.isEmpty() && !interceptors.isEmpty()) {
      throw new IllegalStateException(
          "gRPC's interceptors would not see the calls of a Ringcall service: put them around"
              + " each gRPC service, with ServerInterceptors.intercept");
    }
    Options options = end.merged(Settings::forServer);
    return new GrpcServer(
        io.ringcall.server.Server.builder(end.address).options(options),
        new ServerSettings(
            List.copyOf(services.values()),
            fallback,
            List.copyOf(interceptors),
            List.copyOf(filters),
            List.copyOf(tracers),
            executor,
            callExecutors,
            end.maxInboundMessage,
            end.maxInboundMetadata),
        List.copyOf(natives));
  }
}
