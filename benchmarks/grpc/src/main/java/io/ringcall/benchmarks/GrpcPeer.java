package io.ringcall.benchmarks;

import io.grpc.CallOptions;
import io.grpc.Drainable;
import io.grpc.KnownLength;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.epoll.EpollIoHandler;
import io.grpc.netty.shaded.io.netty.channel.epoll.EpollServerSocketChannel;
import io.grpc.netty.shaded.io.netty.channel.epoll.EpollSocketChannel;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** grpc-java unary calls: plaintext, direct executor, no retries, fixed flow-control window. */
public final class GrpcPeer implements Peer {
  private static final int WINDOW = 16 << 20; // Naming a window also turns off the BDP pings.
  public static final MethodDescriptor<byte[], byte[]> ECHO =
      MethodDescriptor.newBuilder(new Bytes(), new Bytes())
          .setType(MethodDescriptor.MethodType.UNARY)
          .setFullMethodName("p/Echo")
          .build();

  private final EventLoopGroup loop =
      new MultiThreadIoEventLoopGroup(1, EpollIoHandler.newFactory());

  @Override
  public String serve(Setup setup) throws IOException {
    ServerServiceDefinition service =
        ServerServiceDefinition.builder("p")
            .addMethod(
                ECHO,
                ServerCalls.asyncUnaryCall(
                    (request, response) -> {
                      response.onNext(request);
                      response.onCompleted();
                    }))
            .build();
    return Integer.toString(
        serverBuilder().directExecutor().addService(service).build().start().getPort());
  }

  NettyServerBuilder serverBuilder() {
    return NettyServerBuilder.forAddress(Peer.loopback("0"))
        .channelType(EpollServerSocketChannel.class)
        .bossEventLoopGroup(loop)
        .workerEventLoopGroup(loop)
        .withChildOption(ChannelOption.TCP_NODELAY, true)
        .flowControlWindow(WINDOW);
  }

  NettyChannelBuilder channelBuilder(String address) {
    return NettyChannelBuilder.forAddress(Peer.loopback(address))
        .channelType(EpollSocketChannel.class)
        .eventLoopGroup(loop)
        .withOption(ChannelOption.TCP_NODELAY, true)
        .flowControlWindow(WINDOW)
        .usePlaintext()
        .disableRetry();
  }

  /** Connects to the address that {@link #serve} returned. */
  public ManagedChannel channel(String address) {
    ManagedChannel channel = channelBuilder(address).directExecutor().build();
    ClientCalls.blockingUnaryCall(channel, ECHO, CallOptions.DEFAULT, new byte[1]); // Connects.
    return channel;
  }

  @Override
  public Client connect(Setup setup, String address, Load load) {
    ManagedChannel channel = channel(address);
    return new Client(
        loop,
        request ->
            ClientCalls.asyncUnaryCall(
                channel.newCall(ECHO, CallOptions.DEFAULT), request, new Reply(load)));
  }

  private static final class Reply implements StreamObserver<byte[]> {
    private static final byte[] NONE = {};

    private final Load load;
    private byte[] bytes = NONE;

    Reply(Load load) {
      this.load = load;
    }

    @Override
    public void onNext(byte[] value) {
      bytes = value;
    }

    @Override
    public void onCompleted() {
      load.onReply(bytes);
    }

    @Override
    public void onError(Throwable error) {
      Main.fail(error);
    }
  }

  private static final class Bytes implements MethodDescriptor.Marshaller<byte[]> {
    @Override
    public InputStream stream(byte[] value) {
      return new Sized(value);
    }

    @Override
    public byte[] parse(InputStream in) {
      try {
        byte[] value = new byte[in.available()]; // Exact: gRPC's streams are KnownLength.
        in.readNBytes(value, 0, value.length);
        return value;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** The two interfaces put the framer on the fast path that protobuf messages take. */
  private static final class Sized extends ByteArrayInputStream implements KnownLength, Drainable {
    Sized(byte[] value) {
      super(value);
    }

    @Override
    public int drainTo(OutputStream out) throws IOException {
      int length = count - pos;
      out.write(buf, pos, length);
      pos = count;
      return length;
    }
  }
}
