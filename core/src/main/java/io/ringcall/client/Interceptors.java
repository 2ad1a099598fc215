package io.ringcall.client;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.internal.wire.Metadata;
import io.ringcall.internal.wire.NativeFrame;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

/** A device's interceptors, the first outermost. */
record Interceptors(List<DeviceInterceptor> chain) {
  boolean isEmpty() {
    return chain.isEmpty();
  }

  <R> Flux<R> around(
      Route route, String function, boolean stream, Function<Route, Publisher<R>> send) {
    return Flux.defer(
        () -> {
          OutgoingCall call = new OutgoingCall(function, route.dispatcher().name, stream);
          return from(0, call, () -> send.apply(route.withMetadata(encodeMetadata(call))));
        });
  }

  private <R> Publisher<R> from(int index, OutgoingCall call, Supplier<Publisher<R>> send) {
    return index == chain.size()
        ? send.get()
        : chain.get(index).intercept(call, Flux.defer(() -> from(index + 1, call, send)));
  }

  private static byte[] encodeMetadata(OutgoingCall call) {
    long length = Metadata.length(call.metadata());
    if (length > NativeFrame.MAX_METADATA_LENGTH) {
      throw DeviceCallException.of(
          Reason.TOO_LARGE,
          false,
          "%s on %s: the metadata takes %d bytes, and the limit is %d"
              .formatted(call.function(), call.address(), length, NativeFrame.MAX_METADATA_LENGTH));
    }
    return Metadata.encode(call.metadata());
  }
}
