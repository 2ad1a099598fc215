package io.ringcall.benchmarks.gateway;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.StreamObserver;
import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.benchmarks.GrpcPeer;
import io.ringcall.client.Device;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** The gateway's client of an echo peer's server: all that differs between the gateways. */
interface Backend {
  Mono<byte[]> echo(byte[] request);

  static Backend ringcall(Device device) {
    DeviceFunction<byte[], byte[]> echo = DeviceFunction.of("echo", Codec.bytes(), Codec.bytes());
    return request -> device.call(echo, request);
  }

  static Backend grpc(String port) {
    ManagedChannel channel = new GrpcPeer().channel(port);
    return request ->
        Mono.create(
            sink -> {
              ClientCall<byte[], byte[]> call = channel.newCall(GrpcPeer.ECHO, CallOptions.DEFAULT);
              ClientCalls.asyncUnaryCall(call, request, new Reply(sink));
            });
  }

  /** Passes a unary call's outcome to a {@code Mono}. */
  record Reply(MonoSink<byte[]> sink) implements StreamObserver<byte[]> {
    @Override
    public void onNext(byte[] value) {
      sink.success(value);
    }

    @Override
    public void onError(Throwable error) {
      sink.error(error);
    }

    @Override
    public void onCompleted() {
      sink.success();
    }
  }
}
