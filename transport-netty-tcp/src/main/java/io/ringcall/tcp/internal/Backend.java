package io.ringcall.tcp.internal;

import io.netty.channel.IoHandlerFactory;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.channel.unix.IntegerUnixChannelOption;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.nio.channels.spi.SelectorProvider;

/** Netty's two ways to a socket. Each socket is of its address's family, never dual-stack. */
enum Backend {
  EPOLL,
  NIO;

  /** Set to {@code true}, it makes new loops use NIO although there is epoll. */
  static final String FORCE_NIO_PROPERTY = "ringcall.tcp.nio";

  private static final int IPPROTO_IPV6 = 41;
  private static final int IPV6_V6ONLY = 26;

  static Backend current() {
    return !Boolean.getBoolean(FORCE_NIO_PROPERTY) && Epoll.isAvailable() ? EPOLL : NIO;
  }

  IoHandlerFactory ioHandlers() {
    return this == EPOLL ? EpollHandler::new : NioIoHandler.newFactory();
  }

  SocketChannel newSocket(InetAddress peer) {
    return this == EPOLL
        ? new EpollSocketChannel(family(peer))
        : new NioSocketChannel(SelectorProvider.provider(), family(peer));
  }

  ServerSocketChannel newServerSocket(InetAddress local) {
    if (this == NIO) {
      return new NioServerSocketChannel(SelectorProvider.provider(), family(local));
    }
    ServerSocketChannel socket = new EpollServerSocketChannel(family(local));
    if (family(local) == SocketProtocolFamily.INET6) {
      socket
          .config()
          .setOption(new IntegerUnixChannelOption("IPV6_V6ONLY", IPPROTO_IPV6, IPV6_V6ONLY), 1);
    }
    return socket;
  }

  private static SocketProtocolFamily family(InetAddress ip) {
    return ip instanceof Inet4Address ? SocketProtocolFamily.INET : SocketProtocolFamily.INET6;
  }
}
