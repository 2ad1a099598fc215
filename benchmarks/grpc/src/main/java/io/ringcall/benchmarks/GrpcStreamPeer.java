package io.ringcall.benchmarks;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.util.function.Consumer;

/** grpc-java's server streaming, tuned as {@link GrpcPeer} is, and with unbounded demand. */
public final class GrpcStreamPeer implements Peer {
  private static final MethodDescriptor<byte[], byte[]> REPEAT =
      GrpcPeer.ECHO.toBuilder()
          .setType(MethodDescriptor.MethodType.SERVER_STREAMING)
          .setFullMethodName("p/Repeat")
          .build();

  private final GrpcPeer tuned = new GrpcPeer();

  @Override
  public String serve(Setup setup) throws IOException {
    ServerServiceDefinition service =
        ServerServiceDefinition.builder("p")
            .addMethod(REPEAT, ServerCalls.asyncServerStreamingCall(GrpcStreamPeer::repeat))
            .build();
    return Integer.toString(
        tuned.serverBuilder().directExecutor().addService(service).build().start().getPort());
  }

  @Override
  public Client connect(Setup setup, String address, Load load) {
    ManagedChannel channel = tuned.channelBuilder(address).directExecutor().build();
    return new Client(
        Runnable::run,
        request -> {
          ClientCall<byte[], byte[]> call = channel.newCall(REPEAT, CallOptions.DEFAULT);
          call.start(new Items(load.newStream()), new Metadata());
          call.request(STREAM_ITEMS);
          call.sendMessage(request);
          call.halfClose();
        });
  }

  private static void repeat(byte[] request, StreamObserver<byte[]> observer) {
    ServerCallStreamObserver<byte[]> results = (ServerCallStreamObserver<byte[]>) observer;
    results.setOnReadyHandler(
        new Runnable() {
          private int left = STREAM_ITEMS;

          @Override
          public void run() {
            while (left > 0 && results.isReady()) {
              results.onNext(request);
              if (--left == 0) {
                results.onCompleted();
              }
            }
          }
        });
  }

  private static final class Items extends ClientCall.Listener<byte[]> {
    private final Consumer<byte[]> onItem;

    Items(Consumer<byte[]> onItem) {
      this.onItem = onItem;
    }

    @Override
    public void onMessage(byte[] item) {
      onItem.accept(item);
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      if (!status.isOk()) {
        Main.fail(status.asRuntimeException());
      }
    }
  }
}
