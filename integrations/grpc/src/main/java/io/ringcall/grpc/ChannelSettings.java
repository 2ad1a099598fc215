package io.ringcall.grpc;

import io.grpc.SecurityLevel;
import io.ringcall.client.Device;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a channel was built with.
 *
 * @param devices makes a device, which starts to connect
 * @param hasTimeout whether the user set the option {@code timeout}, for calls with no deadline
 * @param authorityOverridden whether {@code authority} is not the address's own, and so is sent
 */
record ChannelSettings(
    Supplier<Device> devices,
    boolean hasTimeout,
    SecurityLevel security,
    String authority,
    boolean authorityOverridden,
    @Nullable String userAgent,
    Executor executor,
    Executor offloadExecutor,
    int maxInboundMessage,
    int maxInboundMetadata) {}
