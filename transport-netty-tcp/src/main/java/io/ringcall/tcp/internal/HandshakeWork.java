package io.ringcall.tcp.internal;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.socket.SocketChannel;
import io.ringcall.internal.Threads;
import java.util.Comparator;
import java.util.concurrent.Executor;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Runs the steps of one socket's TLS handshake off the loop, and keeps the socket unread meanwhile,
 * so that neither its bytes pile up nor its end overtakes them. Owned by the loop.
 *
 * <p>All sockets share a few threads. In a storm, taking turns would bring every handshake to its
 * deadline half done. So the furthest goes first, and of equals the newest, which has most time.
 */
final class HandshakeWork extends ChannelOutboundHandlerAdapter implements Executor {
  private static final int THREADS = Math.max(2, Runtime.getRuntime().availableProcessors() / 2);
  private static final AtomicLong ARRIVALS = new AtomicLong();
  private static final ThreadPoolExecutor WORKERS = newWorkers();

  private final SocketChannel socket;
  private final long arrival = ARRIVALS.incrementAndGet();

  private @Nullable Step latest;
  private int stepsTaken;
  private int stepsInHand;

  HandshakeWork(SocketChannel socket) {
    this.socket = socket;
    // A step that others keep overtaking must not outstay its socket.
    socket.closeFuture().addListener(closed -> withdraw());
  }

  /** Runs a task on a worker, unless the socket closes before its turn. */
  void prepare(Runnable task) {
    latest = new Step(stepsTaken++, arrival, task);
    WORKERS.execute(latest);
  }

  @Override
  public void execute(Runnable task) {
    stepsInHand++;
    socket.config().setAutoRead(false);
    prepare(
        () -> {
          task.run();
          socket.eventLoop().execute(this::resume);
        });
  }

  @Override
  public void read(ChannelHandlerContext context) {
    if (stepsInHand == 0) {
      context.read();
    }
  }

  private void withdraw() {
    if (latest != null) {
      WORKERS.remove(latest);
    }
  }

  private void resume() {
    if (--stepsInHand == 0) {
      socket.config().setAutoRead(true);
      socket.read();
    }
  }

  private static ThreadPoolExecutor newWorkers() {
    Comparator<Step> progress =
        Comparator.comparingInt(Step::number).thenComparingLong(Step::arrival);
    ThreadPoolExecutor workers =
        new ThreadPoolExecutor(
            THREADS,
            THREADS,
            1,
            TimeUnit.SECONDS,
            new PriorityBlockingQueue<>(THREADS, (a, b) -> progress.compare((Step) b, (Step) a)),
            work -> Threads.daemon("ringcall-tls", work));
    workers.allowCoreThreadTimeOut(true);
    return workers;
  }

  private record Step(int number, long arrival, Runnable task) implements Runnable {
    @Override
    public void run() {
      try {
        task.run();
      } catch (RejectedExecutionException loopHasEnded) {
        // The socket closed with it.
      }
    }
  }
}
