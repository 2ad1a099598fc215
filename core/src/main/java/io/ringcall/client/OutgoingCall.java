package io.ringcall.client;

import io.ringcall.DeviceFunction;
import io.ringcall.DeviceFunction.Kind;
import io.ringcall.internal.caller.Dispatcher;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A call on its way through the {@link DeviceInterceptor}s, which use it one after another. */
public final class OutgoingCall {
  private static final AtomicReferenceFieldUpdater<OutgoingCall, @Nullable String> REPLICA =
      AtomicReferenceFieldUpdater.newUpdater(OutgoingCall.class, String.class, "replica");

  private final DeviceFunction<?, ?> function;
  private final Dispatcher device;

  /** Made on first use. */
  private @Nullable Map<String, String> metadata;

  // Written on the loop, and read wherever the results are handled. Null stands for empty, so that
  // a call with no reply metadata pays for no fence.
  private volatile @Nullable String replica;
  private volatile @Nullable Map<String, String> replyHeaders;
  private volatile @Nullable Map<String, String> replyTrailers;
  private volatile @Nullable Consumer<Map<String, String>> headersListener;

  OutgoingCall(DeviceFunction<?, ?> function, Dispatcher device) {
    this.function = function;
    this.device = device;
  }

  /** The function's name. */
  public String function() {
    return function.name();
  }

  /** The device's address, without options. */
  public String address() {
    return device.name;
  }

  /** The device's name, from {@link Device.Builder#name} or from Spring, or else its address. */
  public String device() {
    return device.alias;
  }

  /**
   * The address of the replica that the call last went to, which by the time of a result or of the
   * service's error is the one that answered. Empty until the call has been sent.
   */
  public Optional<String> replica() {
    return Optional.ofNullable(replica);
  }

  /** What travels in each direction. */
  public Kind kind() {
    return function.kind();
  }

  /** Whether the call may have many results. */
  public boolean isStream() {
    return kind().streamsResults();
  }

  /** A read-only view of the metadata put so far. */
  public Map<String, String> metadata() {
    return Collections.unmodifiableMap(ownEntries());
  }

  /**
   * Sets an entry for the service to read. Keys are case-sensitive. A call with more than 8 KiB of
   * metadata fails, and the plain dialect carries none.
   */
  public void putMetadata(String key, String value) {
    ownEntries().put(Objects.requireNonNull(key, "key"), Objects.requireNonNull(value, "value"));
  }

  /** What the service sent back ahead of its results; empty until it has come. */
  public Map<String, String> replyHeaders() {
    return Objects.requireNonNullElse(replyHeaders, Map.of());
  }

  /**
   * Adds a listener for the reply's headers, which a stream may send long before any result. It
   * runs on the loop and must not block. It is not called if the service sends none.
   */
  public void onReplyHeaders(Consumer<? super Map<String, String>> listener) {
    Objects.requireNonNull(listener, "listener");
    Consumer<Map<String, String>> earlier = headersListener;
    headersListener = earlier == null ? listener::accept : earlier.andThen(listener);
  }

  /**
   * What the service sent back with the end. It is there by the time of a single result, a
   * completion or the service's error, and empty until then.
   */
  public Map<String, String> replyTrailers() {
    return Objects.requireNonNullElse(replyTrailers, Map.of());
  }

  /** An attempt begins, perhaps not the first. {@code to} is null until it has been sent. */
  void onAttempt(@Nullable String to) {
    REPLICA.lazySet(this, to);
    if (replyHeaders != null || replyTrailers != null) {
      replyHeaders = null;
      replyTrailers = null;
    }
  }

  Map<String, String> entries() {
    return metadata == null ? Map.of() : metadata;
  }

  private Map<String, String> ownEntries() {
    if (metadata == null) {
      metadata = new LinkedHashMap<>(4);
    }
    return metadata;
  }

  void onReplyMetadata(Map<String, String> entries, boolean trailers) {
    if (trailers) {
      replyTrailers = entries;
      return;
    }
    replyHeaders = entries;
    Consumer<Map<String, String>> listener = headersListener;
    try {
      if (listener != null) {
        listener.accept(entries);
      }
    } catch (Throwable e) {
      device.loop.log().error("a listener for the reply headers of " + function() + " threw", e);
    }
  }
}
