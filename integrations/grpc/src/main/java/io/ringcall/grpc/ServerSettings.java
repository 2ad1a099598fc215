package io.ringcall.grpc;

import io.grpc.HandlerRegistry;
import io.grpc.ServerCallExecutorSupplier;
import io.grpc.ServerInterceptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.ServerStreamTracer;
import io.grpc.ServerTransportFilter;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * What a server's gRPC services were built with.
 *
 * @param interceptors the last is the outermost
 */
record ServerSettings(
    List<ServerServiceDefinition> services,
    @Nullable HandlerRegistry fallback,
    List<ServerInterceptor> interceptors,
    List<ServerTransportFilter> filters,
    List<ServerStreamTracer.Factory> tracers,
    Executor executor,
    @Nullable ServerCallExecutorSupplier callExecutors,
    int maxInboundMessage,
    int maxInboundMetadata) {}
