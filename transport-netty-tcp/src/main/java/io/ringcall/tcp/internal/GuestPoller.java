package io.ringcall.tcp.internal;

import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.GenericFutureListener;
import io.netty.util.internal.ThreadExecutorMap;
import io.ringcall.internal.loop.GuestLoop;
import java.net.InetAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One of the application's own Netty loops, in whose tasks a {@link GuestLoop} takes its steps.
 * Netty runs tasks once it has read every ready socket, so the calls that those reads led to leave
 * in one write.
 */
final class GuestPoller implements Poller {
  private static final int MAX_STEPS_PER_TASK = 4;
  private static final Map<EventLoop, GuestPoller> BY_HOST = new ConcurrentHashMap<>();

  private final EventLoop netty;
  private final Backend backend;
  private final GuestLoop guest;
  private final WaitTimer nextSteps;
  private final Runnable takeSteps = this::takeSteps;
  // For a host that ends with no step left to notice. It runs on one of Netty's own threads.
  private final GenericFutureListener<Future<Object>> onHostEnded;

  private boolean asleep = true;

  private GuestPoller(EventLoop netty, Backend backend) {
    this.netty = netty;
    this.backend = backend;
    this.nextSteps = new WaitTimer(netty, takeSteps);
    this.guest = new GuestLoop(loop -> new NettyDriver(loop, this));
    this.onHostEnded = ended -> guest.end();
    netty.terminationFuture().addListener(onHostEnded);
  }

  /** As {@link io.ringcall.internal.link.Transport#acquireGuestLoop}. */
  static io.ringcall.internal.loop.@Nullable EventLoop acquireLoop() {
    if (!(ThreadExecutorMap.currentExecutor() instanceof EventLoop host) || host.isShuttingDown()) {
      return null;
    }
    GuestPoller poller = BY_HOST.get(host);
    if (poller == null || !poller.guest.loop().retain()) {
      Backend backend = Backend.of(host);
      if (backend == null) {
        return null;
      }
      poller = new GuestPoller(host, backend);
      BY_HOST.put(host, poller);
    }
    return poller.guest.loop();
  }

  @Override
  public EventLoopGroup eventLoop() {
    return netty;
  }

  // Of either family, as Netty 4.1 and 4.2 have no way in common to choose one.
  @Override
  public SocketChannel newSocket(InetAddress peer) {
    return backend == Backend.EPOLL ? new EpollSocketChannel() : new NioSocketChannel();
  }

  @Override
  public ServerSocketChannel newServerSocket(InetAddress local) {
    throw new UnsupportedOperationException("a guest loop is for callers");
  }

  /** Netty has read the sockets before this task. */
  @Override
  public int poll() {
    return 0;
  }

  @Override
  public void await(long timeoutNanos) {
    asleep = true;
    nextSteps.setWithin(timeoutNanos);
  }

  @Override
  public void onDeferred() {
    if (asleep) {
      asleep = false;
      wake();
    }
  }

  @Override
  public void wake() {
    try {
      netty.execute(takeSteps);
    } catch (RejectedExecutionException hostHasEnded) {
      // The guest ends with it, and runs its last commands then.
    }
  }

  @Override
  public void host(BooleanSupplier step) {
    throw new UnsupportedOperationException("a guest loop has no thread of its own");
  }

  @Override
  public void close(Runnable onClosed) {
    BY_HOST.remove(netty, this);
    netty.terminationFuture().removeListener(onHostEnded);
    nextSteps.cancel();
    try {
      // Behind the last events of the sockets that have just closed.
      netty.execute(onClosed);
    } catch (RejectedExecutionException hostHasEnded) {
      onClosed.run();
    }
  }

  private void takeSteps() {
    if (netty.isShuttingDown()) {
      guest.end();
    }
    asleep = false;
    for (int i = 0; i < MAX_STEPS_PER_TASK; i++) {
      if (!guest.step() || asleep) {
        return;
      }
    }
    // A timer waits for Netty to read its sockets again, which a task need not.
    nextSteps.setWithin(0);
  }
}
