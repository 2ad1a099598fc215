package io.ringcall.client;

import io.ringcall.DeviceFunction;
import io.ringcall.internal.wire.Body;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Status;
import io.ringcall.internal.wire.WireException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;

/**
 * An exchange with many results. The service sends no more than was asked for, so each item is
 * emitted as it arrives and nothing is queued here.
 */
final class Stream<A extends @Nullable Object, R> extends Exchange<A, R> {
  /** Demand that the loop has not yet seen. Any thread adds to it. */
  private final AtomicLong newDemand = new AtomicLong();

  /** Demand that has not been met. This field and the next are the loop's. */
  private long demand;

  private long bytesToReturn;

  Stream(Route route, DeviceFunction<A, R> function, A argument, CoreSubscriber<? super R> actual) {
    super(route, function, argument, actual);
  }

  @Override
  public void request(long n) {
    if (!Operators.validate(n)) {
      return;
    }
    boolean first = newDemand.getAndAccumulate(n, Operators::addCap) == 0;
    if (markStarted()) {
      route.dispatcher().submit(this);
    } else if (first && !hasEnded()) {
      route.dispatcher().loop.post(this::sendCredit);
    }
  }

  @Override
  boolean isStream() {
    return true;
  }

  /** All the demand so far, for the request that opens the stream. */
  long openingDemand() {
    demand = Operators.addCap(demand, newDemand.getAndSet(0));
    return demand;
  }

  @Override
  void onSent() {}

  void onItem(Connection from, int window, ByteBuffer buffer, int body, int length) {
    if (demand == 0) {
      throw new WireException("the stream " + function.name() + " sent more than was asked for");
    }
    if (demand != Long.MAX_VALUE) {
      demand--;
    }
    if (hasEnded()) {
      return;
    }
    R item;
    try {
      item = decode(from.reader(), buffer, body, length);
    } catch (Throwable e) {
      from.cancel(this);
      fail(unreadable(from, e));
      return;
    }
    emit(item);
    bytesToReturn += NativeFrame.HEADER_LENGTH + (long) length;
    if (bytesToReturn >= window / 2) {
      sendCredit();
    }
  }

  @Override
  void onReply(Connection from, int status, ByteBuffer buffer, int body, int length) {
    from.release(this);
    if (status == Status.OK) {
      complete(null);
    } else {
      fail(remoteFailure(from, status, Body.text(buffer, body, length)));
    }
  }

  private void sendCredit() {
    if (connection instanceof NativeConnection open && !hasEnded()) {
      long items = newDemand.getAndSet(0);
      demand = Operators.addCap(demand, items);
      open.credit(this, items, (int) bytesToReturn);
      bytesToReturn = 0;
    }
  }
}
