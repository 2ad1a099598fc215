package io.ringcall.tcp.internal;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.unix.IntegerUnixChannelOption;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Epoll, on a Netty loop that Ringcall turns by hand, so that a poll delivers frames from where the
 * socket put them. Only this class, {@link EpollHandler} and {@link Watch} need Netty 4.2.13.
 */
final class EpollPoller implements Poller {
  private static final long MAX_TASK_NANOS_PER_POLL = TimeUnit.MILLISECONDS.toNanos(1);
  private static final int IPPROTO_IPV6 = 41;
  private static final int IPV6_V6ONLY = 26;

  private final ManualIoEventLoop netty;

  private volatile boolean woken;

  EpollPoller(Thread thread) {
    netty =
        new ManualIoEventLoop(thread, EpollHandler::new) {
          // Netty asks again after announcing that it sleeps, so no wake falls in between.
          @Override
          protected boolean canBlock() {
            return !woken;
          }
        };
  }

  Watch watch(int fd, Runnable onReadable) {
    return new Watch(netty, fd, onReadable);
  }

  @Override
  public EventLoopGroup eventLoop() {
    return netty;
  }

  @Override
  public SocketChannel newSocket(InetAddress peer) {
    return new EpollSocketChannel(family(peer));
  }

  @Override
  public ServerSocketChannel newServerSocket(InetAddress local) {
    ServerSocketChannel socket = new EpollServerSocketChannel(family(local));
    if (family(local) == SocketProtocolFamily.INET6) {
      socket
          .config()
          .setOption(new IntegerUnixChannelOption("IPV6_V6ONLY", IPPROTO_IPV6, IPV6_V6ONLY), 1);
    }
    return socket;
  }

  @Override
  public int poll() {
    return netty.runNow(MAX_TASK_NANOS_PER_POLL);
  }

  @Override
  public void await(long timeoutNanos) {
    netty.run(timeoutNanos, MAX_TASK_NANOS_PER_POLL);
    if (woken) {
      woken = false;
    }
  }

  @Override
  public void wake() {
    woken = true;
    netty.wakeup();
  }

  @Override
  public void host(BooleanSupplier step) {
    FastThreadLocalThread.runWithFastThreadLocal(
        () -> {
          while (step.getAsBoolean()) {
            // The condition does the work.
          }
        });
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // This thread does the shutting down.
  public void close(Runnable onClosed) {
    netty.shutdownGracefully(0, 0, TimeUnit.NANOSECONDS);
    while (!netty.isTerminated()) {
      netty.runNow();
    }
    onClosed.run();
  }

  private static SocketProtocolFamily family(InetAddress ip) {
    return ip instanceof Inet4Address ? SocketProtocolFamily.INET : SocketProtocolFamily.INET6;
  }
}
