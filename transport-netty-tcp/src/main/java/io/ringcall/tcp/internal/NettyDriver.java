package io.ringcall.tcp.internal;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.ringcall.internal.loop.Driver;
import io.ringcall.internal.loop.EventLoop;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Netty, turned by a Ringcall loop. Netty reads sockets while it waits as well as while it polls,
 * so whatever must reach a link's handler from a wait is {@linkplain #defer deferred} to the next
 * poll.
 */
public final class NettyDriver implements Driver {
  /** A driver with a {@code NettyDriver} inside, which it polls, waits on and closes. */
  public interface Wrapper extends Driver {
    NettyDriver netty();
  }

  private static final long MAX_AWAIT_NANOS = TimeUnit.HOURS.toNanos(1);
  private static final long MAX_UNSENT_BYTES = 128 << 10;
  static final int MAX_STRAY_SOCKETS = 128;

  private final EventLoop loop;
  private final Poller poller;
  private final BlockPool blocks = new BlockPool();
  private final Queue<Runnable> deferred = new ArrayDeque<>();
  private final Set<Channel> sockets = new HashSet<>();

  private boolean polling;
  private boolean justAwaited;
  private int straySockets;

  /** Has the shape of a {@code DriverFactory}. */
  public NettyDriver(EventLoop loop, Thread thread) {
    this(loop, Backend.current().newPoller(thread));
  }

  NettyDriver(EventLoop loop, Poller poller) {
    this.loop = loop;
    this.poller = poller;
  }

  /** The driver of a loop, or the one that its {@link Wrapper} holds. */
  public static NettyDriver of(EventLoop loop) {
    return loop.driver() instanceof Wrapper wrapper ? wrapper.netty() : (NettyDriver) loop.driver();
  }

  /** Netty's view of this loop. Its channels' handlers run inside {@link #await} too. */
  public EventLoopGroup eventLoop() {
    return poller.eventLoop();
  }

  /** An unregistered socket of the type that {@link #eventLoop} takes. */
  public SocketChannel newSocket(InetAddress peer) {
    return poller.newSocket(peer);
  }

  /** An unregistered, unbound listening socket, with {@code SO_REUSEADDR}. */
  public ServerSocketChannel newServerSocket(InetAddress local) {
    ServerSocketChannel socket = poller.newServerSocket(local);
    socket.config().setReuseAddress(true);
    return socket;
  }

  /** Puts a socket on this loop. */
  public ChannelFuture register(Channel socket) {
    if (socket instanceof EpollSocketChannel) {
      // In the kernel, a small frame cannot pass the unsent bytes of a large message.
      socket.config().setOption(EpollChannelOption.TCP_NOTSENT_LOWAT, MAX_UNSENT_BYTES);
    }
    sockets.add(socket);
    socket.closeFuture().addListener(closed -> sockets.remove(socket));
    return eventLoop().register(socket);
  }

  /** False on NIO, which cannot wait for another's descriptor. */
  public boolean canWatch() {
    return poller instanceof EpollPoller;
  }

  /**
   * Ends waits while {@code fd} is readable. Called on the loop. The driver never closes it.
   *
   * @param onReadable runs inside each {@link #await} or {@link #poll} until it has read it dry
   * @throws IllegalStateException unless {@link #canWatch}
   */
  public Watch watch(int fd, Runnable onReadable) {
    if (poller instanceof EpollPoller epoll) {
      return epoll.watch(fd, onReadable);
    }
    throw new IllegalStateException(
        "watching descriptor " + fd + " needs epoll, and this loop runs on NIO");
  }

  /** Runs a task in the next {@link #poll}, which no {@link #await} delays. Called on the loop. */
  public void defer(Runnable task) {
    deferred.add(task);
    poller.onDeferred();
  }

  /**
   * Whether {@link #poll} has work whatever the sockets say, so that a wrapper must not skip it.
   */
  public boolean hasDeferredWork() {
    return !deferred.isEmpty();
  }

  @Override
  public int poll() {
    boolean socketsJustRead = justAwaited && hasDeferredWork();
    justAwaited = false;
    polling = true;
    try {
      int work = socketsJustRead ? 0 : poller.poll();
      for (int left = deferred.size(); left > 0; left--, work++) {
        deferred.remove().run();
      }
      return work;
    } finally {
      polling = false;
    }
  }

  @Override
  public void await(long timeoutNanos) {
    if (!hasDeferredWork()) {
      poller.await(Math.min(timeoutNanos, MAX_AWAIT_NANOS));
      justAwaited = true;
    }
  }

  @Override
  public void wake() {
    poller.wake();
  }

  @Override
  public void close() {
    List.copyOf(sockets).forEach(socket -> socket.unsafe().close(socket.voidPromise()));
    poller.close(
        () -> {
          while (hasDeferredWork()) {
            deferred.remove().run();
          }
          blocks.close();
        });
  }

  /** Netty's loop may have died, and then it closes no socket itself. */
  @Override
  public void abandon() {
    List.copyOf(sockets).forEach(socket -> socket.unsafe().closeForcibly());
    deferred.clear();
    poller.close(blocks::close);
  }

  @Override
  public void host(BooleanSupplier step) {
    poller.host(step);
  }

  /**
   * Defers a task until closed sockets have given up their addresses, which NIO's do only in the
   * next select. The task waits for two timers in a row, since Netty selects between them.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // Neither task can fail.
  public void deferUntilSocketsAreFree(Runnable task) {
    Runnable second = () -> eventLoop().schedule(() -> defer(task), 0, TimeUnit.NANOSECONDS);
    eventLoop().schedule(second, 0, TimeUnit.NANOSECONDS);
  }

  EventLoop loop() {
    return loop;
  }

  BlockPool blocks() {
    return blocks;
  }

  /** Whether frames may be delivered now. */
  boolean isPolling() {
    return polling;
  }

  /** Counts a socket that no admission or link accounts for, unless there are too many already. */
  boolean tryKeepStray(SocketChannel socket) {
    if (straySockets == MAX_STRAY_SOCKETS) {
      return false;
    }
    straySockets++;
    socket.closeFuture().addListener(closed -> straySockets--);
    return true;
  }
}
