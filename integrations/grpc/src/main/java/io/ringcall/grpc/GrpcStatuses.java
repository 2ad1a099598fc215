package io.ringcall.grpc;

import io.grpc.Status;
import io.ringcall.DeviceCallException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** gRPC's statuses and Ringcall's failures. A gRPC code travels as a handler's own status. */
final class GrpcStatuses {
  private GrpcStatuses() {}

  /** How a handler fails with a status that is not OK. */
  static DeviceCallException toFailure(Status status) {
    return DeviceCallException.withStatus(
        status.getCode().value(), Objects.requireNonNullElse(status.getDescription(), ""));
  }

  /** {@code description} is the whole one from the trailers, which a failure's text may not be. */
  static Status of(@Nullable Throwable error, @Nullable String description) {
    if (error == null) {
      return Status.OK.withDescription(description);
    }
    if (!(error instanceof DeviceCallException failure)) {
      return Status.INTERNAL.withDescription(error.toString()).withCause(error);
    }
    if (failure.status() > 0) {
      Status status = Status.fromCodeValue(failure.status());
      String text = description != null || failure.text().isEmpty() ? description : failure.text();
      return text == null ? status : status.withDescription(text);
    }
    return codeOf(failure).withDescription(failure.getMessage()).withCause(failure);
  }

  static Status tooLarge(String what, long size, int limit, String setting) {
    return Status.RESOURCE_EXHAUSTED.withDescription(
        "%s exceeds maximum size %d (%s): %d".formatted(what, limit, setting, size));
  }

  private static Status codeOf(DeviceCallException failure) {
    return switch (failure.reason()) {
      case TIMEOUT -> Status.DEADLINE_EXCEEDED;
      case OVERLOADED, TOO_LARGE -> Status.RESOURCE_EXHAUSTED;
      case UNAVAILABLE, CLOSED -> Status.UNAVAILABLE;
      case UNKNOWN_FUNCTION -> Status.UNIMPLEMENTED;
      case BAD_ARGUMENTS -> failure.status() == 0 ? Status.INTERNAL : Status.INVALID_ARGUMENT;
      case HANDLER_FAILED -> Status.UNKNOWN;
      // A failed handshake is the connection's fault, and new call credentials would not mend it.
      case UNAUTHENTICATED -> failure.status() == 0 ? Status.UNAVAILABLE : Status.UNAUTHENTICATED;
      case DENIED -> Status.PERMISSION_DENIED;
      case PROTOCOL -> Status.INTERNAL;
    };
  }
}
