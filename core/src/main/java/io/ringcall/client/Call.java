package io.ringcall.client;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceFunction;
import io.ringcall.DeviceFunction.Kind;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.Status;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;

/** An exchange with at most one result. It leases a slot. */
final class Call<A extends @Nullable Object, R> extends Exchange<A, R> {
  /** The subscriber completed when the request was sent, which is not the same as giving up. */
  private boolean forgotten;

  Call(Route route, DeviceFunction<A, R> function, A argument, CoreSubscriber<? super R> actual) {
    super(route, function, argument, actual);
  }

  @Override
  public void request(long n) {
    if (Operators.validate(n) && markStarted()) {
      route.dispatcher().submit(this);
    }
  }

  @Override
  boolean isStream() {
    return false;
  }

  @Override
  void onSent() {
    if (function.kind() == Kind.FIRE_AND_FORGET) {
      forgotten = complete(null);
    }
  }

  @Override
  void onReply(Connection from, int status, ByteBuffer buffer, int body, int length) {
    R result = null;
    DeviceCallException error = null;
    if (status != Status.OK && status != Status.EMPTY) {
      error = remoteFailure(from, status, Body.text(buffer, body, length));
    } else if (status == Status.OK && !hasEnded()) {
      try {
        result = decode(from.reader(), buffer, body, length);
      } catch (Throwable e) {
        error = unreadable(from, e);
      }
    }
    // Counted before the slot is free, so that whoever sees the slot sees the count.
    boolean abandoned = hasEnded();
    if (abandoned) {
      onUnheard(error);
    }
    from.release(this);
    if (!abandoned && !(error == null ? complete(result) : fail(error))) {
      onUnheard(error);
    }
  }

  private void onUnheard(@Nullable DeviceCallException error) {
    if (!forgotten) {
      route.dispatcher().counters.countStaleReply();
    } else if (error != null) {
      route.dispatcher().reportForgotten(function, error);
    }
  }
}
