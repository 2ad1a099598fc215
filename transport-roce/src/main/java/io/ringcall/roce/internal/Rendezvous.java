package io.ringcall.roce.internal;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.jni.internal.Gid;
import io.ringcall.jni.internal.PeerPath;
import java.io.EOFException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/**
 * What each end of {@code cpu-roce://} tells the other over TCP, the caller first. Big-endian, with
 * no version.
 *
 * <pre>
 * 0  u32 queue pair
 * 4  u32 key of the sender's ring
 * 8  u32 its RoCE IPv4 address
 * </pre>
 */
record Rendezvous(int pair, int key, Gid gid) {
  static final int LENGTH = 12;

  private static final int MAX_PAIR = 0xFFFFFF;

  static Rendezvous of(QueueLink link, LocalEnd end) {
    return new Rendezvous(link.pair.number(), link.pair.remoteKey(), end.gid());
  }

  static Rendezvous parse(ByteBuffer bytes) throws ProtocolException {
    Rendezvous message =
        new Rendezvous(bytes.getInt(0), bytes.getInt(4), Gid.ofIpv4(bytes.getInt(8)));
    InetAddress ip = message.gid.ip();
    if (message.pair < 1
        || message.pair > MAX_PAIR
        || ip.isAnyLocalAddress()
        || ip.isMulticastAddress()) {
      throw new ProtocolException(
          "the bytes %016x%08x are not a cpu_roce rendezvous; check the port and the scheme"
              .formatted(bytes.getLong(0), bytes.getInt(8)));
    }
    return message;
  }

  ByteBuf toBytes() {
    return Unpooled.buffer(LENGTH).writeInt(pair).writeInt(key).writeInt((int) gid.low());
  }

  PeerPath routeFrom(LocalEnd end, Settings settings) {
    return end.route(settings, gid, pair, key);
  }

  /** Reads one message from a socket, and tells one outcome, later, on the socket's loop. */
  static final class MessageReader extends ChannelInboundHandlerAdapter {
    private final EventLoop loop;
    private final Consumer<Rendezvous> onMessage;
    private final Consumer<Throwable> onFailure;
    private final ByteBuffer bytes = ByteBuffer.allocate(LENGTH);

    private boolean told;

    MessageReader(EventLoop loop, Consumer<Rendezvous> onMessage, Consumer<Throwable> onFailure) {
      this.loop = loop;
      this.onMessage = onMessage;
      this.onFailure = onFailure;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message)
        throws ProtocolException {
      ByteBuf read = (ByteBuf) message;
      while (read.isReadable() && bytes.hasRemaining()) {
        bytes.put(read.readByte());
      }
      read.release();
      if (!bytes.hasRemaining() && !told) {
        context.channel().config().setAutoRead(false);
        Rendezvous parsed = parse(bytes);
        told = true;
        loop.post(() -> onMessage.accept(parsed));
      }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
      if (event instanceof ChannelInputShutdownEvent) {
        channelInactive(context);
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      String text = "the peer closed the connection after %d of the %d bytes";
      exceptionCaught(context, new EOFException(text.formatted(bytes.position(), LENGTH)));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      if (!told) {
        told = true;
        loop.post(() -> onFailure.accept(cause));
      }
    }
  }
}
