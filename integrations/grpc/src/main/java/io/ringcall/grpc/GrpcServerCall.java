package io.ringcall.grpc;

import static io.ringcall.internal.wire.Metadata.MAX_BULK_LENGTH;

import io.grpc.Attributes;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.SecurityLevel;
import io.grpc.ServerCall;
import io.grpc.ServerCallExecutorSupplier;
import io.grpc.ServerStreamTracer;
import io.grpc.Status;
import io.ringcall.DeviceCallException;
import io.ringcall.internal.Log;
import io.ringcall.server.IncomingCall;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;

/**
 * One gRPC call at the service. The loop makes it and gives it the requests, its inbox runs the
 * application's listener, and the application answers from one thread at a time.
 */
final class GrpcServerCall<Q, R> extends ServerCall<Q, R> implements CallInbox.CallEvents {
  private final ServerSettings settings;
  private final ServedMethod<Q, R> method;
  private final IncomingCall incoming;
  private final Attributes attributes;
  private final @Nullable String authority;
  private final Metadata headers;
  private final CallTracers<ServerStreamTracer> tracers;
  private final Context.CancellableContext context;
  private final CallInbox inbox;
  private final AtomicBoolean ended = new AtomicBoolean();

  // One of these two is set.
  private final @Nullable Parcel request;
  private final @Nullable Flux<Parcel> requests;

  @SuppressWarnings("NullAway.Init") // Set by start, before anything can use it.
  private Answer answer;

  /** Null until the handler has started, and if that failed. The inbox's. */
  private @Nullable Listener<Q> listener;

  private volatile boolean cancelled;

  // The application's.
  private boolean headersSent;
  private boolean responded;
  private boolean closed;

  /** Published by the answer's queue. */
  private Map<String, String> trailers = Map.of();

  /** Throws a failure for the caller if the headers are not acceptable. */
  GrpcServerCall(
      GrpcHandlers server,
      ServedMethod<Q, R> method,
      IncomingCall incoming,
      Attributes attributes,
      Map<String, String> entries,
      @Nullable Parcel request,
      @Nullable Flux<Parcel> requests) {
    this.settings = server.settings;
    this.method = method;
    this.incoming = incoming;
    this.attributes = attributes;
    this.request = request;
    this.requests = requests;
    this.authority = entries.get(MetadataEntries.AUTHORITY);
    this.headers = readHeaders(entries, settings.maxInboundMetadata());
    Deadline deadline = CallDeadlines.of(incoming, headers);
    this.tracers = new CallTracers<>(newTracers(settings, method.shape().name(), headers));
    Context parent = server.root;
    for (ServerStreamTracer tracer : tracers.all) {
      parent = tracer.filterContext(parent);
    }
    this.context = CallDeadlines.bound(parent, deadline);
    this.inbox = new CallInbox(this, context);
  }

  private static Metadata readHeaders(Map<String, String> entries, int limit) {
    MetadataEntries.checkInbound(MetadataEntries.length(entries), limit);
    try {
      return MetadataEntries.toMetadata(entries);
    } catch (IllegalArgumentException e) {
      throw DeviceCallException.badArguments("a header whose name ends in -bin is not Base64");
    }
  }

  private static List<ServerStreamTracer> newTracers(
      ServerSettings settings, String name, Metadata headers) {
    return settings.tracers().isEmpty()
        ? List.of()
        : settings.tracers().stream()
            .map(factory -> factory.newServerStreamTracer(name, headers))
            .toList();
  }

  void start(Answer responses) {
    answer = responses;
    if (requests != null) {
      requests.subscribe(new RequestSubscriber());
    } else {
      onRequest(Objects.requireNonNull(request));
      onHalfClosed();
    }
    ServerCallExecutorSupplier supplier = settings.callExecutors();
    if (supplier == null) {
      inbox.open(settings.executor(), this::startHandler);
      return;
    }
    try {
      settings.executor().execute(() -> openOn(supplier));
    } catch (RuntimeException refused) {
      onListenerFailed(refused);
    }
  }

  private void openOn(ServerCallExecutorSupplier supplier) {
    try {
      Executor chosen = supplier.getExecutor(this, headers);
      inbox.open(Objects.requireNonNullElse(chosen, settings.executor()), this::startHandler);
    } catch (RuntimeException e) {
      onListenerFailed(e);
    }
  }

  private void startHandler() {
    if (!cancelled) {
      for (ServerStreamTracer tracer : tracers.all) {
        tracer.serverCallStarted(new StartedCall<>(this));
      }
      listener = Objects.requireNonNull(method.handler().startCall(this, headers), "listener");
    }
  }

  private void onRequest(Parcel message) {
    int limit = settings.maxInboundMessage();
    if (message.size() > limit) {
      abort(GrpcStatuses.tooLarge("gRPC message", message.size(), limit, "maxInboundMessageSize"));
    } else {
      tracers.onReceived(message);
      inbox.add(message);
      inbox.wake();
    }
  }

  private void onHalfClosed() {
    inbox.add(() -> Objects.requireNonNull(listener).onHalfClose());
    inbox.wake();
  }

  void signalReady() {
    inbox.signalReady();
  }

  @Override
  public void onMessage(Parcel message) {
    Q parsed;
    try {
      parsed = method.shape().requests.unpack(message);
    } catch (RuntimeException e) {
      abort(Status.INTERNAL.withDescription("cannot read a request of " + name()).withCause(e));
      return;
    }
    Objects.requireNonNull(listener).onMessage(parsed);
  }

  @Override
  public void onReady() {
    Objects.requireNonNull(listener).onReady();
  }

  @Override
  public void onListenerFailed(Throwable error) {
    Log.error("the handler of " + incoming + " failed", error);
    abort(Status.UNKNOWN.withDescription("Application error processing RPC").withCause(error));
  }

  @Override
  public void request(int count) {
    inbox.request(count);
  }

  @Override
  public void sendHeaders(Metadata metadata) {
    check(!headersSent, "its headers have been sent");
    check(!closed, "it is closed");
    headersSent = true;
    Map<String, String> entries = MetadataEntries.of(metadata);
    // A caller makes up empty headers itself, so only a stream, which may be silent, sends them.
    if (!ended.get() && (!entries.isEmpty() || incoming.kind().streams())) {
      Map<String, String> folded = fold(entries, "headers");
      Status refusal = put(folded, incoming::putReplyHeader);
      if (refusal == null) {
        incoming.sendReplyHeaders();
      } else {
        abort(refusal);
      }
    }
  }

  @Override
  public void sendMessage(R message) {
    check(headersSent, "its headers have not been sent");
    check(!closed, "it is closed");
    if (responded && method.shape().hasOneResponse()) {
      abortForMisuse("Too many responses");
    } else if (!ended.get()) {
      responded = true;
      Parcel parcel = method.shape().responses.pack(message);
      tracers.onSent(parcel);
      answer.send(parcel);
    }
  }

  @Override
  public void close(Status status, Metadata metadata) {
    check(!closed, "it is closed");
    closed = true;
    if (status.isOk() && !responded && method.shape().hasOneResponse()) {
      abortForMisuse("Completed without a response");
      return;
    }
    Map<String, String> entries = MetadataEntries.of(metadata);
    if (status.getDescription() != null) {
      entries.put(MetadataEntries.DESCRIPTION, status.getDescription());
    }
    trailers = fold(entries, "trailers");
    answer.close(status);
  }

  /** Aborts the call if the entries are too large even so. */
  private Map<String, String> fold(Map<String, String> entries, String what) {
    Map<String, String> folded = MetadataEntries.fold(entries);
    long length = MetadataEntries.length(folded);
    if (length <= MAX_BULK_LENGTH) {
      return folded;
    }
    abort(GrpcStatuses.tooLarge("gRPC metadata", length, MAX_BULK_LENGTH, "a reply's " + what));
    return Map.of();
  }

  /** Returns how to end the call if Ringcall's interceptors have left too little room. */
  private static @Nullable Status put(
      Map<String, String> entries, BiConsumer<String, String> reply) {
    try {
      entries.forEach(reply);
      return null;
    } catch (IllegalStateException tooLate) {
      return null;
    } catch (IllegalArgumentException full) {
      return Status.RESOURCE_EXHAUSTED.withDescription(full.getMessage());
    }
  }

  /** Returns true if the answer is to end with this status, and then call {@link #onAnswered}. */
  boolean claimEnd(Status status) {
    if (!ended.compareAndSet(false, true)) {
      return false;
    }
    Status refusal = trailers.isEmpty() ? null : put(trailers, incoming::putReplyTrailer);
    tracers.onClosed(refusal == null ? status : refusal);
    if (refusal != null) {
      answer.abort(refusal);
      onAnswered();
    }
    return refusal == null;
  }

  void onAnswered() {
    inbox.interrupt(() -> finish(true));
  }

  /** The caller cancelled or went away, the deadline passed, or the server closed. */
  void onCancelled() {
    Deadline deadline = context.getDeadline();
    boolean late = deadline != null && deadline.timeRemaining(CallDeadlines.PRECISION) <= 0;
    cancel(late ? Status.DEADLINE_EXCEEDED : Status.CANCELLED.withDescription("RPC cancelled"));
  }

  private void abortForMisuse(String what) {
    if (!ended.get()) {
      Log.warn("the handler of " + incoming + " broke gRPC's rules: " + what);
      abort(Status.INTERNAL.withDescription(what));
    }
  }

  private void abort(Status status) {
    if (cancel(status)) {
      answer.abort(status);
    }
  }

  private boolean cancel(Status status) {
    if (!ended.compareAndSet(false, true)) {
      return false;
    }
    cancelled = true;
    tracers.onClosed(status);
    Throwable cause =
        status.getCode() == Status.Code.DEADLINE_EXCEEDED
            ? new TimeoutException("the deadline of " + name() + " passed")
            : status.asRuntimeException();
    // Not by the inbox: a handler that blocks there may be waiting for just this.
    boolean direct = settings.executor() == CallExecutors.DIRECT;
    (direct ? CallExecutors.DIRECT : CallExecutors.SHARED).execute(() -> context.cancel(cause));
    inbox.interrupt(
        () -> {
          context.cancel(cause);
          finish(false);
        });
    return true;
  }

  private void finish(boolean answered) {
    try {
      if (listener != null && answered) {
        listener.onComplete();
      } else if (listener != null) {
        listener.onCancel();
      }
    } finally {
      context.cancel(null);
    }
  }

  @Override
  public boolean isReady() {
    return !closed && !cancelled && answer.isReady();
  }

  @Override
  public void setOnReadyThreshold(int bytes) {
    super.setOnReadyThreshold(bytes);
    answer.setReadyThreshold(bytes);
  }

  @Override
  public boolean isCancelled() {
    return cancelled;
  }

  @Override
  public Attributes getAttributes() {
    return attributes;
  }

  @Override
  public String getAuthority() {
    return authority != null
        ? authority
        : PeerAttributes.authorityOf(incoming.caller().localAddress());
  }

  @Override
  public SecurityLevel getSecurityLevel() {
    return PeerAttributes.securityOf(incoming.caller().transport());
  }

  @Override
  public MethodDescriptor<Q, R> getMethodDescriptor() {
    return method.shape().method;
  }

  private String name() {
    return method.shape().name();
  }

  private void check(boolean allowed, String why) {
    if (!allowed) {
      throw new IllegalStateException("cannot do that with the call of " + name() + ": " + why);
    }
  }

  private final class RequestSubscriber extends BaseSubscriber<Parcel> {
    @Override
    protected void hookOnSubscribe(Subscription subscription) {
      inbox.pullFrom(subscription::request);
      subscription.request(CallInbox.FIRST_AHEAD);
    }

    @Override
    protected void hookOnNext(Parcel message) {
      onRequest(message);
    }

    @Override
    protected void hookOnComplete() {
      onHalfClosed();
    }

    @Override
    protected void hookOnError(Throwable error) {
      abort(Status.CANCELLED.withDescription(error.getMessage()));
    }
  }

  private static final class StartedCall<Q, R> extends ServerStreamTracer.ServerCallInfo<Q, R> {
    private final ServerCall<Q, R> call;

    StartedCall(ServerCall<Q, R> call) {
      this.call = call;
    }

    @Override
    public MethodDescriptor<Q, R> getMethodDescriptor() {
      return call.getMethodDescriptor();
    }

    @Override
    public Attributes getAttributes() {
      return call.getAttributes();
    }

    @Override
    public @Nullable String getAuthority() {
      return call.getAuthority();
    }
  }
}
