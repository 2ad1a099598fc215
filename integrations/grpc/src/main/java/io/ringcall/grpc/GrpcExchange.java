package io.ringcall.grpc;

import io.ringcall.DeviceFunction;
import io.ringcall.internal.caller.Exchange;
import io.ringcall.internal.caller.Route;
import io.ringcall.internal.flow.ItemSender;
import io.ringcall.internal.link.Peer;
import org.jspecify.annotations.Nullable;

/** gRPC's adapter over an exchange: it passes what the loop hears on to a client call. */
final class GrpcExchange extends Exchange<@Nullable Object, Parcel> {
  private final GrpcClientCall<?, ?> call;

  /** Null unless the function streams its argument. */
  private final @Nullable SendQueue requests;

  /** The loop's, as is the exchange. */
  private boolean answered;

  // The call gives each function the argument that it takes, which is null for none.
  @SuppressWarnings({"unchecked", "NullAway"})
  GrpcExchange(
      GrpcClientCall<?, ?> call,
      Route route,
      DeviceFunction<?, Parcel> function,
      @Nullable Object argument,
      @Nullable SendQueue requests) {
    super(route, (DeviceFunction<@Nullable Object, Parcel>) function, argument);
    this.call = call;
    this.requests = requests;
  }

  void begin(CallInbox inbox) {
    if (function.kind().streamsResults()) {
      inbox.pullFrom(this::requestResults);
    }
    submit(CallInbox.FIRST_AHEAD, Route.UNBOUNDED);
  }

  /** The call has ended before its exchange. Any thread. */
  void cancel() {
    route
        .dispatcher()
        .loop
        .post(
            () -> {
              if (!answered) {
                abandon();
              }
            });
  }

  /** The service that it has just been sent to. On the loop. */
  @Nullable Peer service() {
    return peer();
  }

  @Override
  protected boolean hasEnded() {
    return answered || call.hasEnded();
  }

  @Override
  protected void onItem(Parcel item) {
    call.onResponse(item);
  }

  @Override
  protected void onEnd(@Nullable Parcel result, @Nullable Throwable error) {
    answered = true;
    call.onExchangeEnded(result, error);
  }

  @Override
  protected void openSource(ItemSender<Object> sender) {
    if (requests != null) {
      requests.attach(
          new SendQueue.Sink() {
            @Override
            public void onNext(Parcel message) {
              sender.offer(message);
            }

            @Override
            public void onDrained() {
              sender.finish(null);
            }
          });
      sender.onSource(requests::request);
    }
  }
}
