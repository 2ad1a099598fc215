package io.ringcall.tcp.internal;

import io.netty.channel.ChannelException;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SelectStrategy;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.IntSupplier;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * NIO, on the stock event loop that every Netty has. That loop cannot be turned by hand, so it
 * turns Ringcall's: before each select it asks its strategy what to do, and the strategy takes
 * steps until one of them has asked for a poll or a wait.
 */
final class NioPoller implements Poller {
  private enum Wanted {
    STEP,
    POLL,
    WAIT,
    END
  }

  private final SelectorProvider provider = SelectorProvider.provider();
  // What the host's thread has yet to run: Netty's whole life, and then the owner's last words.
  private final Queue<Runnable> life = new ArrayDeque<>();
  private final EventLoop netty;
  private final WaitTimer endOfWait;

  private BooleanSupplier step = () -> false;
  private Wanted wanted = Wanted.STEP;

  @SuppressWarnings("deprecation") // Netty 4.1 has no other way to make a loop.
  NioPoller() {
    Executor host = life::add;
    // By the interface, whose methods have the same types in every Netty.
    EventLoopGroup group =
        new io.netty.channel.nio.NioEventLoopGroup(1, host, provider, () -> this::steer);
    netty = group.next();
    endOfWait = new WaitTimer(netty, NioPoller::nothing);
    // The first task makes Netty ask for its thread.
    netty.execute(NioPoller::nothing);
  }

  @Override
  public EventLoopGroup eventLoop() {
    return netty;
  }

  @Override
  public SocketChannel newSocket(InetAddress peer) {
    try {
      return new NioSocketChannel(provider.openSocketChannel(family(peer)));
    } catch (IOException e) {
      throw new ChannelException("cannot open a socket: " + e.getMessage(), e);
    }
  }

  @Override
  public ServerSocketChannel newServerSocket(InetAddress local) {
    try {
      return new NioServerSocketChannel(provider.openServerSocketChannel(family(local)));
    } catch (IOException e) {
      throw new ChannelException("cannot open a socket: " + e.getMessage(), e);
    }
  }

  @Override
  public int poll() {
    wanted = Wanted.POLL;
    return 0;
  }

  @Override
  public void await(long timeoutNanos) {
    wanted = Wanted.WAIT;
    endOfWait.setWithin(timeoutNanos);
  }

  @Override
  public void wake() {
    try {
      netty.execute(NioPoller::nothing);
    } catch (RejectedExecutionException closed) {
      // No wait is left to end.
    }
  }

  @Override
  public void host(BooleanSupplier step) {
    this.step = step;
    while (!life.isEmpty()) {
      life.remove().run();
    }
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // This thread does the shutting down.
  public void close(Runnable onClosed) {
    life.add(onClosed);
    netty.shutdownGracefully(0, 0, TimeUnit.NANOSECONDS);
  }

  private int steer(IntSupplier selectNow, boolean hadTasks) throws Exception {
    if (wanted == Wanted.END) {
      return selectNow.get();
    }
    wanted = Wanted.STEP;
    while (wanted == Wanted.STEP) {
      if (!step.getAsBoolean()) {
        wanted = Wanted.END;
      }
    }
    if (wanted == Wanted.WAIT) {
      // Netty looks for tasks, and so for a wake, before it sleeps.
      return SelectStrategy.SELECT;
    }
    // Netty 4.1 takes many rounds with no work for a broken selector.
    netty.execute(NioPoller::nothing);
    return selectNow.get();
  }

  private static void nothing() {}

  private static ProtocolFamily family(InetAddress ip) {
    return ip instanceof Inet4Address ? StandardProtocolFamily.INET : StandardProtocolFamily.INET6;
  }
}
