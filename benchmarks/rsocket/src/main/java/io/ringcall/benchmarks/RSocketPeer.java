package io.ringcall.benchmarks;

import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.epoll.EpollEventLoopGroup;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.resolver.NoopAddressResolverGroup;
import io.rsocket.Payload;
import io.rsocket.RSocket;
import io.rsocket.SocketAcceptor;
import io.rsocket.core.RSocketConnector;
import io.rsocket.core.RSocketServer;
import io.rsocket.frame.decoder.PayloadDecoder;
import io.rsocket.transport.netty.client.TcpClientTransport;
import io.rsocket.transport.netty.server.TcpServerTransport;
import io.rsocket.util.ByteBufPayload;
import java.util.Objects;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.tcp.TcpClient;
import reactor.netty.tcp.TcpServer;

/**
 * rsocket-java's requestResponse over TCP, on the Reactor and Netty versions that it declares. The
 * variants are {@code block}, from another thread, {@code stream} and {@code tls}.
 */
public final class RSocketPeer implements Peer {
  private final EventLoopGroup loop = new EpollEventLoopGroup(1);

  @Override
  public String serve(Setup setup) throws SSLException {
    TcpServer tcp =
        TcpServer.create()
            .bindAddress(() -> Peer.loopback("0"))
            .runOn(loop)
            .childOption(ChannelOption.TCP_NODELAY, true);
    if (setup.variant().equals("tls")) {
      SslContext tls =
          SslContextBuilder.forServer(setup.certificate().toFile(), setup.key().toFile()).build();
      tcp = tcp.secure(spec -> spec.sslContext(tls));
    }
    SocketAcceptor service =
        setup.variant().equals("stream")
            ? SocketAcceptor.forRequestStream(RSocketPeer::repeat)
            : SocketAcceptor.forRequestResponse(Mono::just);
    return Integer.toString(
        RSocketServer.create(service)
            .payloadDecoder(PayloadDecoder.ZERO_COPY)
            .bindNow(TcpServerTransport.create(tcp))
            .address()
            .getPort());
  }

  @Override
  public Client connect(Setup setup, String address, Load load) throws SSLException {
    TcpClient tcp =
        TcpClient.newConnection()
            .remoteAddress(() -> Peer.loopback(address))
            .resolver(NoopAddressResolverGroup.INSTANCE)
            .runOn(loop)
            .option(ChannelOption.TCP_NODELAY, true);
    if (setup.variant().equals("tls")) {
      SslContext tls =
          SslContextBuilder.forClient().trustManager(setup.certificate().toFile()).build();
      tcp = tcp.secure(spec -> spec.sslContext(tls));
    }
    RSocket socket =
        RSocketConnector.create()
            .payloadDecoder(PayloadDecoder.ZERO_COPY)
            .connect(TcpClientTransport.create(tcp))
            .block();
    Objects.requireNonNull(socket);
    if (setup.variant().equals("block")) {
      return BlockingCaller.of(
          load, request -> bytesOf(socket.requestResponse(ByteBufPayload.create(request)).block()));
    }
    if (setup.variant().equals("stream")) {
      return new Client(
          loop,
          request ->
              socket
                  .requestStream(ByteBufPayload.create(request))
                  .map(RSocketPeer::bytesOf)
                  .subscribe(load.newStream(), Main::fail));
    }
    Consumer<Payload> onReply =
        payload -> {
          int length = payload.data().readableBytes();
          payload.data().readBytes(load.reply, 0, Math.min(length, load.reply.length));
          payload.release();
          load.onReply(length);
        };
    return new Client(
        loop,
        request ->
            socket.requestResponse(ByteBufPayload.create(request)).subscribe(onReply, Main::fail));
  }

  private static Flux<Payload> repeat(Payload request) {
    byte[] bytes = bytesOf(request);
    return Flux.range(0, STREAM_ITEMS).map(i -> ByteBufPayload.create(bytes));
  }

  private static byte[] bytesOf(@Nullable Payload payload) {
    byte[] bytes = ByteBufUtil.getBytes(Objects.requireNonNull(payload).data());
    payload.release();
    return bytes;
  }
}
