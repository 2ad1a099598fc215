package io.ringcall.grpc;

import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.Marshaller;
import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import java.io.InputStream;

/** A gRPC method as the function of the same name and shape. Immutable. */
final class MethodFunction<Q, R> {
  /**
   * The function that reaches any method of a gRPC server, as a two-way stream whose argument holds
   * the method's name and the headers. It is for what a method's own function cannot carry: a
   * method of the fallback registry, one that the ends give different shapes, and large headers.
   */
  private static final String BY_NAME = "ringcall.grpc/CallByName";

  /** Leaves each message as its bytes. */
  static final Marshaller<InputStream> UNPARSED =
      new Marshaller<>() {
        @Override
        public InputStream stream(InputStream value) {
          return value;
        }

        @Override
        public InputStream parse(InputStream stream) {
          return stream;
        }
      };

  final MethodDescriptor<Q, R> method;
  final MessageCodec<Q> requests;
  final MessageCodec<R> responses;

  MethodFunction(MethodDescriptor<Q, R> method, int maxRequestSize) {
    this.method = method;
    this.requests = new MessageCodec<>(method.getRequestMarshaller(), maxRequestSize);
    this.responses = new MessageCodec<>(method.getResponseMarshaller(), Integer.MAX_VALUE);
  }

  static DeviceFunction.WithItems<byte[], Parcel, Parcel> byName(int maxInboundSize) {
    Codec<Parcel> messages = new MessageCodec<>(UNPARSED, maxInboundSize);
    return DeviceFunction.of(BY_NAME, Codec.bytes(), messages).asStream().withItems(messages);
  }

  String name() {
    return method.getFullMethodName();
  }

  boolean hasOneRequest() {
    return method.getType().clientSendsOneMessage();
  }

  boolean hasOneResponse() {
    return method.getType().serverSendsOneMessage();
  }

  /** Makes the function of a method that {@link #hasOneRequest}. */
  DeviceFunction<Parcel, Parcel> withArgument() {
    return taking(requests);
  }

  /** Makes the function of any other method. */
  DeviceFunction.WithItems<Void, Parcel, Parcel> withItems() {
    return taking(Codec.none()).withItems(requests);
  }

  private <A> DeviceFunction<A, Parcel> taking(Codec<A> argument) {
    DeviceFunction<A, Parcel> function = DeviceFunction.of(name(), argument, responses);
    return hasOneResponse() ? function : function.asStream();
  }
}
