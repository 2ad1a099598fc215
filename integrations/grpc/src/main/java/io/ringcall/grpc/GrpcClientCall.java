package io.ringcall.grpc;

import io.grpc.Attributes;
import io.grpc.CallCredentials;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ClientStreamTracer;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.Status;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.internal.Log;
import io.ringcall.internal.caller.Route;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.wire.NativeFrame;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One gRPC call at the caller. It becomes an exchange once it has its headers and, if it has only
 * one request, that request. The application calls it from one thread at a time, the loop tells it
 * of the reply, and its inbox runs the listener.
 */
final class GrpcClientCall<Q, R> extends ClientCall<Q, R>
    implements CallInbox.CallEvents, Route.ReplyListener, Context.CancellationListener {
  private static final DeviceFunction<byte[], Parcel> BY_NAME =
      MethodFunction.byName(Integer.MAX_VALUE).function();
  private static final byte[] NO_METADATA = {};

  private final GrpcChannel channel;
  private final ClientMethod<Q, R> method;
  private final CallOptions options;
  private final Context context = Context.current();
  private final CallInbox inbox = new CallInbox(this, context);
  private final AtomicBoolean ended = new AtomicBoolean();

  /** Null if the method has one request. */
  private final @Nullable SendQueue requests;

  /** How many of the headers and the one request the exchange still waits for. */
  private final AtomicInteger missing;

  // Set by the application's thread, before the exchange or the listener can see them.
  private @Nullable Listener<R> listener;
  private @Nullable ChannelDevice device;
  private @Nullable ClientDeadline deadline;
  private CallTracers<ClientStreamTracer> tracers = new CallTracers<>(List.of());
  private Map<String, String> headers = Map.of();
  private @Nullable Parcel request;
  private boolean halfClosed;
  private boolean cancelled;

  // The loop's.
  private volatile @Nullable GrpcExchange exchange;
  private volatile @Nullable Peer peer;
  private boolean hasReplyHeaders;
  private @Nullable Metadata trailers;
  private @Nullable String description;

  /** Why the method's own function could not take the call. Set once it has gone by name. */
  private @Nullable Status unfit;

  GrpcClientCall(GrpcChannel channel, ClientMethod<Q, R> method, CallOptions options) {
    this.channel = channel;
    this.method = method;
    this.options = options;
    this.requests = method.shape().hasOneRequest() ? null : new SendQueue(inbox::signalReady);
    this.missing = new AtomicInteger(requests == null ? 2 : 1);
    if (requests != null && options.getOnReadyThreshold() != null) {
      requests.setReadyThreshold(options.getOnReadyThreshold());
    }
  }

  @Override
  public void start(Listener<R> responses, Metadata metadata) {
    check(listener == null, "it has already started");
    check(!cancelled, "it was cancelled");
    listener = Objects.requireNonNull(responses, "listener");
    deadline = ClientDeadline.of(options, context);
    trace(metadata);
    inbox.open(
        Objects.requireNonNullElse(options.getExecutor(), channel.settings.executor()), null);
    if (context.isCancelled()) {
      cancelled(context);
      return;
    }
    if (deadline != null && deadline.allowedNanos() <= 0) {
      abort(deadline.passedBeforeStart());
      return;
    }
    ChannelDevice acquired = channel.acquire();
    if (acquired == null) {
      abort(Status.UNAVAILABLE.withDescription(channel + " is shut down"));
      return;
    }
    device = acquired;
    context.addListener(this, CallExecutors.DIRECT);
    if (deadline != null) {
      channel.unsent.add(this);
    }
    CallCredentials credentials = options.getCredentials();
    if (credentials == null) {
      setHeaders(metadata);
    } else {
      awaitCredentials(credentials, metadata, acquired);
    }
  }

  @Override
  public void request(int count) {
    check(listener != null, "it has not started");
    inbox.request(count);
  }

  @Override
  public void sendMessage(Q message) {
    checkOpen();
    if (hasEnded()) {
      return;
    }
    Parcel parcel;
    try {
      parcel = pack(message);
    } catch (RuntimeException e) {
      abort(Status.CANCELLED.withDescription("Failed to stream message").withCause(e));
      return;
    }
    tracers.onSent(parcel);
    if (requests != null) {
      requests.add(parcel);
    } else if (request == null) {
      request = parcel;
      sendIfComplete();
    } else {
      abort(Status.INTERNAL.withDescription(name() + " takes one request, and was given more"));
    }
  }

  @Override
  public void halfClose() {
    checkOpen();
    halfClosed = true;
    if (requests != null) {
      requests.complete();
    } else if (request == null) {
      abort(Status.INTERNAL.withDescription(name() + " takes one request, and was given none"));
    }
  }

  @Override
  public void cancel(@Nullable String message, @Nullable Throwable cause) {
    cancelled = true;
    if (listener != null) {
      String text = Objects.requireNonNullElse(message, "Call cancelled without message");
      abort(Status.CANCELLED.withDescription(text).withCause(cause));
    }
  }

  @Override
  public boolean isReady() {
    return requests != null ? requests.isReady() : listener != null && !halfClosed && !hasEnded();
  }

  @Override
  public Attributes getAttributes() {
    Peer to = peer;
    return to == null
        ? Attributes.EMPTY
        : PeerAttributes.of(to.address(), to.localAddress(), to.sslSession());
  }

  @Override
  public void cancelled(Context cancelledContext) {
    abort(Objects.requireNonNull(Contexts.statusFromCancelled(cancelledContext)));
  }

  private void trace(Metadata metadata) {
    if (options.getStreamTracerFactories().isEmpty()) {
      return;
    }
    ClientStreamTracer.StreamInfo info =
        ClientStreamTracer.StreamInfo.newBuilder().setCallOptions(options).build();
    tracers =
        new CallTracers<>(
            options.getStreamTracerFactories().stream()
                .map(factory -> factory.newClientStreamTracer(info, metadata))
                .toList());
    tracers.all.forEach(tracer -> tracer.streamCreated(Attributes.EMPTY, metadata));
  }

  // There is no exchange yet to hear of shutdownNow.
  private void awaitCredentials(CallCredentials credentials, Metadata metadata, ChannelDevice on) {
    new CredentialsRequest(channel.settings, method.shape().method, options)
        .headersFrom(credentials)
        .takeUntilOther(on.onClose())
        .defaultIfEmpty(new Metadata())
        .subscribe(
            extra -> {
              metadata.merge(extra);
              setHeaders(metadata);
            },
            error -> abort(Status.fromThrowable(error)));
  }

  /** For a call that has a deadline and no exchange. Returns whether it has ended. Any thread. */
  boolean endIfLate() {
    ClientDeadline limit = Objects.requireNonNull(deadline);
    if (!hasEnded() && limit.deadline().isExpired()) {
      abort(limit.passed("the call still lacked its request or its credentials"));
    }
    return hasEnded();
  }

  private void setHeaders(Metadata metadata) {
    ChannelSettings settings = channel.settings;
    headers = MetadataEntries.of(metadata);
    if (settings.userAgent() != null) {
      headers.put("user-agent", settings.userAgent());
    }
    if (options.getAuthority() != null || settings.authorityOverridden()) {
      headers.put(
          MetadataEntries.AUTHORITY,
          Objects.requireNonNullElse(options.getAuthority(), settings.authority()));
    }
    tracers.all.forEach(ClientStreamTracer::outboundHeaders);
    sendIfComplete();
  }

  private Parcel pack(Q message) {
    Parcel parcel = method.shape().requests.pack(message);
    Integer limit = options.getMaxOutboundMessageSize();
    if (limit != null && parcel.size() > limit) {
      throw Status.RESOURCE_EXHAUSTED
          .withDescription(
              "message too large %d > %d (withMaxOutboundMessageSize)"
                  .formatted(parcel.size(), limit))
          .asRuntimeException();
    }
    return parcel;
  }

  private void sendIfComplete() {
    if (missing.decrementAndGet() != 0) {
      return;
    }
    if (MetadataEntries.fit(headers)) {
      byte[] encoded =
          headers.isEmpty() ? NO_METADATA : io.ringcall.internal.wire.Metadata.encode(headers);
      send(method.function(), encoded, request, requests);
    } else {
      sendByName(
          GrpcStatuses.tooLarge(
              "the metadata of " + name(),
              MetadataEntries.length(headers),
              NativeFrame.MAX_METADATA_LENGTH,
              "only a RingcallServerBuilder takes more"));
    }
  }

  private void sendByName(Status why) {
    unfit = why;
    SendQueue items = requests;
    if (items == null) {
      items = new SendQueue(() -> {});
      items.add(Objects.requireNonNull(request));
      items.complete();
    }
    headers.put(MetadataEntries.METHOD, name());
    send(BY_NAME, NO_METADATA, MetadataEntries.toBytes(headers), items);
  }

  private void send(
      DeviceFunction<?, Parcel> function,
      byte[] metadata,
      @Nullable Object argument,
      @Nullable SendQueue items) {
    Route route = Objects.requireNonNull(device).route(options.isWaitForReady());
    if (deadline != null) {
      channel.unsent.remove(this);
      long leftNanos = CallDeadlines.nanosLeft(deadline.deadline());
      route = route.withTimeouts(leftNanos, leftNanos);
    }
    GrpcExchange next =
        new GrpcExchange(
            this, route.afterInterceptors(0, metadata, this), function, argument, items);
    exchange = next;
    next.begin(inbox);
  }

  boolean hasEnded() {
    return ended.get();
  }

  @Override
  public void onSent(String replica) {
    peer = Objects.requireNonNull(exchange).service();
    trailers = null;
    description = null;
  }

  @Override
  public void onMetadata(Map<String, String> folded, boolean isTrailers) {
    try {
      Map<String, String> entries = MetadataEntries.unfold(folded);
      long length = MetadataEntries.length(entries);
      int limit = channel.settings.maxInboundMetadata();
      if (length > limit) {
        abort(GrpcStatuses.tooLarge("gRPC metadata", length, limit, "maxInboundMetadataSize"));
      } else if (isTrailers) {
        description = entries.get(MetadataEntries.DESCRIPTION);
        trailers = MetadataEntries.toMetadata(entries);
      } else {
        addHeaders(MetadataEntries.toMetadata(entries));
        inbox.wake();
      }
    } catch (RuntimeException e) {
      abort(Status.INTERNAL.withDescription("cannot read the reply's metadata").withCause(e));
    }
  }

  void onResponse(Parcel response) {
    addResponse(response);
    inbox.wake();
  }

  void onExchangeEnded(@Nullable Parcel response, @Nullable Throwable error) {
    if (response != null) {
      addResponse(response);
    }
    Status status = GrpcStatuses.of(error, description);
    if (error instanceof DeviceCallException failure) {
      if (isForAnotherFunction(failure)) {
        if (unfit == null) {
          sendByName(status);
          return;
        }
        status = unfit;
      } else if (failure.reason() == Reason.TIMEOUT || failure.reason() == Reason.CLOSED) {
        boolean late = deadline != null && failure.reason() == Reason.TIMEOUT;
        abort(late ? Objects.requireNonNull(deadline).passed(failure.getMessage()) : status);
        return;
      }
    }
    Status closing = status;
    Metadata last = trailers == null ? new Metadata() : trailers;
    tracers.all.forEach(tracer -> tracer.inboundTrailers(last));
    if (end(closing)) {
      inbox.add(() -> close(closing, last));
      inbox.wake();
    }
  }

  /** Whether the service lacks the function, or has it in another shape. */
  private static boolean isForAnotherFunction(DeviceCallException failure) {
    return failure.reason() == Reason.UNKNOWN_FUNCTION
        || (failure.reason() == Reason.BAD_ARGUMENTS
            && failure.status() == 0
            && failure.getCause() == null);
  }

  private void addHeaders(Metadata replyHeaders) {
    if (!hasReplyHeaders) {
      hasReplyHeaders = true;
      tracers.all.forEach(tracer -> tracer.inboundHeaders(replyHeaders));
      inbox.add(() -> Objects.requireNonNull(listener).onHeaders(replyHeaders));
    }
  }

  private void addResponse(Parcel response) {
    Integer own = options.getMaxInboundMessageSize();
    int limit = own == null ? channel.settings.maxInboundMessage() : own;
    if (response.size() > limit) {
      abort(GrpcStatuses.tooLarge("gRPC message", response.size(), limit, "maxInboundMessageSize"));
      return;
    }
    if (!hasReplyHeaders) {
      addHeaders(new Metadata());
    }
    tracers.onReceived(response);
    inbox.add(response);
  }

  @Override
  public void onMessage(Parcel message) {
    Objects.requireNonNull(listener).onMessage(method.shape().responses.unpack(message));
  }

  @Override
  public void onReady() {
    Objects.requireNonNull(listener).onReady();
  }

  @Override
  public void onListenerFailed(Throwable error) {
    abort(Status.CANCELLED.withDescription("Failed to read message.").withCause(error));
  }

  /** Ends the call from this side, ahead of whatever the listener has not had. Any thread. */
  private void abort(Status status) {
    if (end(status)) {
      GrpcExchange unfinished = exchange;
      if (unfinished != null) {
        unfinished.cancel();
      }
    }
    inbox.interrupt(() -> close(status, new Metadata()));
  }

  /** Returns true once. */
  private boolean end(Status status) {
    if (!ended.compareAndSet(false, true)) {
      return false;
    }
    if (requests != null) {
      requests.discard();
    }
    if (device != null) {
      device.release();
    }
    tracers.onClosed(status);
    return true;
  }

  private void close(Status status, Metadata last) {
    inbox.close();
    context.removeListener(this);
    try {
      Objects.requireNonNull(listener).onClose(status, last);
    } catch (RuntimeException e) {
      Log.error("the listener of " + name() + " threw in onClose", e);
    }
  }

  private String name() {
    return method.shape().name();
  }

  private void checkOpen() {
    check(listener != null, "it has not started");
    check(!cancelled, "it was cancelled");
    check(!halfClosed, "it was half-closed");
  }

  private void check(boolean allowed, String why) {
    if (!allowed) {
      throw new IllegalStateException("cannot do that with the call of " + name() + ": " + why);
    }
  }
}
