package io.ringcall.benchmarks;

import io.grpc.CallOptions;
import io.grpc.Drainable;
import io.grpc.KnownLength;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.GrpcSslContexts;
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
import java.util.function.Consumer;
import javax.net.ssl.SSLException;

/**
 * grpc-java's unary calls, tuned: direct executors, no retries and a fixed flow-control window. The
 * variant {@code tls} adds TLS, and {@code default} leaves every option as it comes.
 */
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
    NettyServerBuilder builder =
        setup.variant().equals("default")
            ? NettyServerBuilder.forAddress(Peer.loopback("0"))
            : serverBuilder().directExecutor();
    if (setup.variant().equals("tls")) {
      builder.useTransportSecurity(setup.certificate().toFile(), setup.key().toFile());
    }
    return Integer.toString(builder.addService(echoing(ECHO)).build().start().getPort());
  }

  static <T> ServerServiceDefinition echoing(MethodDescriptor<T, T> method) {
    return ServerServiceDefinition.builder("p")
        .addMethod(
            method,
            ServerCalls.asyncUnaryCall(
                (request, response) -> {
                  response.onNext(request);
                  response.onCompleted();
                }))
        .build();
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
    return connected(channelBuilder(address).directExecutor());
  }

  @Override
  public Client connect(Setup setup, String address, Load load) throws SSLException {
    if (setup.variant().equals("default")) {
      // Replies come on a pool's threads, which take turns at the load by its lock.
      return client(
          connected(NettyChannelBuilder.forAddress(Peer.loopback(address)).usePlaintext()),
          bytes -> {
            synchronized (load) {
              load.onReply(bytes);
            }
          });
    }
    NettyChannelBuilder builder = channelBuilder(address).directExecutor();
    if (setup.variant().equals("tls")) {
      builder
          .useTransportSecurity()
          .sslContext(
              GrpcSslContexts.forClient().trustManager(setup.certificate().toFile()).build());
    }
    return client(connected(builder), load::onReply);
  }

  private static ManagedChannel connected(NettyChannelBuilder builder) {
    ManagedChannel channel = builder.build();
    ClientCalls.blockingUnaryCall(channel, ECHO, CallOptions.DEFAULT, new byte[1]);
    return channel;
  }

  private Client client(ManagedChannel channel, Consumer<byte[]> onReply) {
    return new Client(
        loop,
        request ->
            ClientCalls.asyncUnaryCall(
                channel.newCall(ECHO, CallOptions.DEFAULT), request, new Reply(onReply)));
  }

  private static final class Reply implements StreamObserver<byte[]> {
    private static final byte[] NONE = {};

    private final Consumer<byte[]> onReply;
    private byte[] bytes = NONE;

    Reply(Consumer<byte[]> onReply) {
      this.onReply = onReply;
    }

    @Override
    public void onNext(byte[] value) {
      bytes = value;
    }

    @Override
    public void onCompleted() {
      onReply.accept(bytes);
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
