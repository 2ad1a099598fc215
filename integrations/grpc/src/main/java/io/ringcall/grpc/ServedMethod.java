package io.ringcall.grpc;

import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerMethodDefinition;
import io.grpc.Status;
import java.io.InputStream;

/** A method of a server, with the server's interceptors around its handler. */
record ServedMethod<Q, R>(MethodFunction<Q, R> shape, ServerCallHandler<Q, R> handler) {
  static <Q, R> ServedMethod<Q, R> of(ServerMethodDefinition<Q, R> method, ServerSettings server) {
    ServerCallHandler<Q, R> handler = method.getServerCallHandler();
    for (ServerInterceptor interceptor : server.interceptors()) {
      ServerCallHandler<Q, R> next = handler;
      handler = (call, headers) -> interceptor.interceptCall(call, headers, next);
    }
    return new ServedMethod<>(
        new MethodFunction<>(method.getMethodDescriptor(), server.maxInboundMessage()), handler);
  }

  /** Stands in for a method that the server lacks, so that its tracers see the call. */
  static ServedMethod<InputStream, InputStream> missing(String name) {
    MethodDescriptor<InputStream, InputStream> method =
        MethodDescriptor.newBuilder(MethodFunction.UNPARSED, MethodFunction.UNPARSED)
            .setType(MethodDescriptor.MethodType.UNKNOWN)
            .setFullMethodName(name)
            .build();
    return new ServedMethod<>(
        new MethodFunction<>(method, 0),
        (call, headers) -> {
          call.close(
              Status.UNIMPLEMENTED.withDescription("Method not found: " + name), new Metadata());
          return new ServerCall.Listener<>() {};
        });
  }
}
