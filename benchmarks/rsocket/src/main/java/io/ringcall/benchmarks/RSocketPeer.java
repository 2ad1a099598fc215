package io.ringcall.benchmarks;

import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.epoll.EpollEventLoopGroup;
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
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.netty.tcp.TcpClient;
import reactor.netty.tcp.TcpServer;

/** rsocket-java requestResponse over TCP, on the Reactor and Netty versions that it declares. */
public final class RSocketPeer implements Peer {
  private final EventLoopGroup loop = new EpollEventLoopGroup(1);

  @Override
  public String serve(Setup setup) {
    TcpServer tcp =
        TcpServer.create()
            .bindAddress(() -> Peer.loopback("0"))
            .runOn(loop)
            .childOption(ChannelOption.TCP_NODELAY, true);
    return Integer.toString(
        RSocketServer.create(SocketAcceptor.forRequestResponse(Mono::just))
            .payloadDecoder(PayloadDecoder.ZERO_COPY)
            .bindNow(TcpServerTransport.create(tcp))
            .address()
            .getPort());
  }

  @Override
  public Client connect(Setup setup, String address, Load load) {
    TcpClient tcp =
        TcpClient.newConnection()
            .remoteAddress(() -> Peer.loopback(address))
            .resolver(NoopAddressResolverGroup.INSTANCE)
            .runOn(loop)
            .option(ChannelOption.TCP_NODELAY, true);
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

  private static byte[] bytesOf(@Nullable Payload payload) {
    byte[] bytes = ByteBufUtil.getBytes(Objects.requireNonNull(payload).data());
    payload.release();
    return bytes;
  }
}
