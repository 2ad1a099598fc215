package io.ringcall.grpc;

import io.grpc.MethodDescriptor;
import io.ringcall.DeviceFunction;

/** A method that a channel calls. A connection checks each function once, so it is made once. */
record ClientMethod<Q, R>(MethodFunction<Q, R> shape, DeviceFunction<?, Parcel> function) {
  static <Q, R> ClientMethod<Q, R> of(MethodDescriptor<Q, R> method) {
    MethodFunction<Q, R> shape = new MethodFunction<>(method, Integer.MAX_VALUE);
    return new ClientMethod<>(
        shape, shape.hasOneRequest() ? shape.withArgument() : shape.withItems().function());
  }
}
