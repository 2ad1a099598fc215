package io.ringcall.benchmarks;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SelectStrategy;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.uring.IoUringIoHandler;
import io.netty.channel.uring.IoUringServerSocketChannel;
import io.netty.channel.uring.IoUringSocketChannel;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.netty.handler.flush.FlushConsolidationHandler;
import java.net.InetSocketAddress;
import java.util.function.BiConsumer;

/** Length-prefixed echo with no RPC layer: the floor for a Netty transport. */
@SuppressWarnings("FutureReturnValueIgnored") // A void promise reports to exceptionCaught.
public final class NettyPeer implements Peer {
  private static final int PREFIX = Integer.BYTES;

  @Override
  public String serve(Setup setup) throws Exception {
    Channel server =
        new ServerBootstrap()
            .group(loop(setup))
            .channel(
                uring(setup) ? IoUringServerSocketChannel.class : EpollServerSocketChannel.class)
            .childOption(ChannelOption.TCP_NODELAY, true)
            .childOption(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT)
            .childHandler(frames((ctx, frame) -> ctx.writeAndFlush(frame, ctx.voidPromise())))
            .bind(Peer.loopback("0"))
            .sync()
            .channel();
    return Integer.toString(((InetSocketAddress) server.localAddress()).getPort());
  }

  @Override
  public Client connect(Setup setup, String address, Load load) throws Exception {
    Channel channel =
        new Bootstrap()
            .group(loop(setup))
            .channel(uring(setup) ? IoUringSocketChannel.class : EpollSocketChannel.class)
            .option(ChannelOption.TCP_NODELAY, true)
            .option(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT)
            .handler(
                frames(
                    (ctx, frame) -> {
                      int length = frame.readInt();
                      frame.readBytes(load.reply, 0, length).release();
                      load.onReply(length);
                    }))
            .connect(Peer.loopback(address))
            .sync()
            .channel();
    return new Client(
        channel.eventLoop(),
        request -> {
          ByteBuf frame = channel.alloc().directBuffer(PREFIX + request.length);
          channel.writeAndFlush(
              frame.writeInt(request.length).writeBytes(request), channel.voidPromise());
        });
  }

  private static boolean uring(Setup setup) {
    return setup.variant().equals("uring");
  }

  private static EventLoopGroup loop(Setup setup) {
    SelectStrategy spin = (selectNow, hasTasks) -> SelectStrategy.BUSY_WAIT;
    return new MultiThreadIoEventLoopGroup(
        1,
        switch (setup.variant()) {
          case "epoll" -> EpollIoHandler.newFactory();
          case "spin" -> EpollIoHandler.newFactory(0, () -> spin);
          case "uring" -> IoUringIoHandler.newFactory();
          default -> throw new IllegalArgumentException(setup.variant());
        });
  }

  /** Hands over each frame as a slice, prefix included, and flushes once per batch read. */
  private static ChannelInitializer<Channel> frames(
      BiConsumer<ChannelHandlerContext, ByteBuf> onFrame) {
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(Channel channel) {
        channel
            .pipeline()
            .addLast(
                new FlushConsolidationHandler(),
                new LengthFieldBasedFrameDecoder(1 << 20, 0, PREFIX),
                new ChannelInboundHandlerAdapter() {
                  @Override
                  public void channelRead(ChannelHandlerContext ctx, Object frame) {
                    onFrame.accept(ctx, (ByteBuf) frame);
                  }

                  @Override
                  public void exceptionCaught(ChannelHandlerContext ctx, Throwable error) {
                    Main.fail(error);
                  }
                });
      }
    };
  }
}
