package io.ringcall.grpc;

import io.grpc.Attributes;
import io.grpc.CallCredentials;
import io.grpc.CallOptions;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.SecurityLevel;
import io.grpc.Status;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** Asks a call's credentials for their headers, before the call has a connection. */
final class CredentialsRequest extends CallCredentials.RequestInfo {
  /** gRPC keeps these codes for services, so that a caller can trust where they came from. */
  private static final Set<Status.Code> NOT_FOR_CREDENTIALS =
      EnumSet.of(
          Status.Code.OK,
          Status.Code.INVALID_ARGUMENT,
          Status.Code.NOT_FOUND,
          Status.Code.ALREADY_EXISTS,
          Status.Code.FAILED_PRECONDITION,
          Status.Code.ABORTED,
          Status.Code.OUT_OF_RANGE,
          Status.Code.DATA_LOSS);

  private final ChannelSettings channel;
  private final MethodDescriptor<?, ?> method;
  private final CallOptions options;

  CredentialsRequest(ChannelSettings channel, MethodDescriptor<?, ?> method, CallOptions options) {
    this.channel = channel;
    this.method = method;
    this.options = options;
  }

  /** Fails with an exception that has the call's status. */
  Mono<Metadata> headersFrom(CallCredentials credentials) {
    return Mono.create(
        sink -> {
          try {
            credentials.applyRequestMetadata(this, channel.offloadExecutor(), new Applier(sink));
          } catch (RuntimeException e) {
            Status status = Status.UNAUTHENTICATED.withDescription("the call's credentials threw");
            sink.error(status.withCause(e).asException());
          }
        });
  }

  @Override
  public MethodDescriptor<?, ?> getMethodDescriptor() {
    return method;
  }

  @Override
  public CallOptions getCallOptions() {
    return options;
  }

  @Override
  public SecurityLevel getSecurityLevel() {
    return channel.security();
  }

  @Override
  public String getAuthority() {
    return Objects.requireNonNullElse(options.getAuthority(), channel.authority());
  }

  @Override
  public Attributes getTransportAttrs() {
    return Attributes.EMPTY;
  }

  private static final class Applier extends CallCredentials.MetadataApplier {
    private final MonoSink<Metadata> sink;

    Applier(MonoSink<Metadata> sink) {
      this.sink = sink;
    }

    @Override
    public void apply(Metadata headers) {
      sink.success(Objects.requireNonNull(headers, "headers"));
    }

    @Override
    public void fail(Status status) {
      Status allowed =
          NOT_FOR_CREDENTIALS.contains(status.getCode())
              ? Status.INTERNAL.withDescription("the call's credentials failed with " + status)
              : status;
      sink.error(allowed.asException());
    }
  }
}
