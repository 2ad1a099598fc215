package io.ringcall.benchmarks.buffers;

import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.ringcall.benchmarks.GrpcPeer;
import io.ringcall.benchmarks.Peer;
import java.io.IOException;
import java.util.function.UnaryOperator;

/** Unary gRPC calls of bare bytes: plaintext, direct executor, and a window that never binds. */
final class GrpcBlocks {
  private static final int LIMIT = 64 << 20;
  private static final MethodDescriptor<byte[], byte[]> CALL = GrpcPeer.ECHO;

  private GrpcBlocks() {}

  /** Returns the port. */
  static int serve(UnaryOperator<byte[]> handler) throws IOException {
    ServerServiceDefinition service =
        ServerServiceDefinition.builder(CALL.getServiceName())
            .addMethod(
                CALL,
                ServerCalls.asyncUnaryCall(
                    (request, response) -> {
                      response.onNext(handler.apply(request));
                      response.onCompleted();
                    }))
            .build();
    return NettyServerBuilder.forAddress(Peer.loopback("0"))
        .flowControlWindow(LIMIT)
        .maxInboundMessageSize(LIMIT)
        .directExecutor()
        .addService(service)
        .build()
        .start()
        .getPort();
  }

  static UnaryOperator<byte[]> connect(int port) {
    ManagedChannel channel =
        NettyChannelBuilder.forAddress(Peer.loopback(Integer.toString(port)))
            .flowControlWindow(LIMIT)
            .maxInboundMessageSize(LIMIT)
            .usePlaintext()
            .disableRetry()
            .directExecutor()
            .build();
    return request -> ClientCalls.blockingUnaryCall(channel, CALL, CallOptions.DEFAULT, request);
  }
}
