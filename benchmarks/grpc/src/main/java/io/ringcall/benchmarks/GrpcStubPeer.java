package io.ringcall.benchmarks;

import com.google.protobuf.ByteString;
import com.google.protobuf.BytesValue;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.MethodDescriptor;
import io.grpc.ServerBuilder;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.StreamObserver;
import io.ringcall.grpc.RingcallChannelBuilder;
import io.ringcall.grpc.RingcallServerBuilder;
import java.io.IOException;

/**
 * One protobuf stub and one service, on grpc-netty or on Ringcall. The variant is {@code netty},
 * {@code shm} or {@code tcp}, with direct executors, or with the default ones after {@code +pool}.
 */
public final class GrpcStubPeer implements Peer {
  private static final MethodDescriptor.Marshaller<BytesValue> BYTES =
      ProtoUtils.marshaller(BytesValue.getDefaultInstance());
  private static final MethodDescriptor<BytesValue, BytesValue> ECHO =
      MethodDescriptor.newBuilder(BYTES, BYTES)
          .setType(MethodDescriptor.MethodType.UNARY)
          .setFullMethodName("p/Echo")
          .build();

  @Override
  public String serve(Setup setup) throws IOException {
    ServerBuilder<?> builder =
        setup.variant().startsWith("netty")
            ? new GrpcPeer().serverBuilder()
            : RingcallServerBuilder.forAddress(ringcallAddress(setup, "0"));
    if (!setup.variant().endsWith("+pool")) {
      builder.directExecutor();
    }
    builder.addService(GrpcPeer.echoing(ECHO));
    return Integer.toString(builder.build().start().getPort());
  }

  @Override
  public Client connect(Setup setup, String port, Load load) {
    ManagedChannelBuilder<?> builder =
        setup.variant().startsWith("netty")
            ? new GrpcPeer().channelBuilder(port)
            : RingcallChannelBuilder.forTarget(ringcallAddress(setup, port));
    if (!setup.variant().endsWith("+pool")) {
      builder.directExecutor();
    }
    ManagedChannel channel = builder.build();
    ClientCalls.blockingUnaryCall(
        channel, ECHO, CallOptions.DEFAULT, BytesValue.getDefaultInstance()); // Connects.
    // Replies may come on a pool's threads, so every variant takes turns at the load by its lock.
    return new Client(
        task -> {
          synchronized (load) {
            task.run();
          }
        },
        request ->
            ClientCalls.asyncUnaryCall(
                channel.newCall(ECHO, CallOptions.DEFAULT),
                BytesValue.of(ByteString.copyFrom(request)),
                new ProtobufReply(load)));
  }

  private static String ringcallAddress(Setup setup, String port) {
    return setup.variant().startsWith("shm")
        ? "shm://echo?dir=" + setup.dir()
        : "tcp://" + HOST + ":" + port;
  }

  private static final class ProtobufReply implements StreamObserver<BytesValue> {
    private final Load load;
    private ByteString bytes = ByteString.EMPTY;

    ProtobufReply(Load load) {
      this.load = load;
    }

    @Override
    public void onNext(BytesValue value) {
      bytes = value.getValue();
    }

    @Override
    public void onCompleted() {
      synchronized (load) {
        load.onReply(bytes.toByteArray());
      }
    }

    @Override
    public void onError(Throwable error) {
      Main.fail(error);
    }
  }
}
