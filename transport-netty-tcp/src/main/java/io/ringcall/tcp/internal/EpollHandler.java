package io.ringcall.tcp.internal;

import io.netty.channel.DefaultSelectStrategyFactory;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollIoOps;
import io.netty.util.concurrent.ThreadAwareExecutor;

/**
 * Netty's epoll handler, made safe for half-closed sockets.
 *
 * <ul>
 *   <li>On {@code EPOLLRDHUP} Netty reads all that the kernel holds, even from a paused channel. So
 *       that event is not asked for, and the end of input is found by reading, as with NIO.
 *   <li>Netty takes a socket that waits for no event out of the epoll set, and fails when it wants
 *       one again. So such a socket stays in, edge-triggered lest a hang-up be reported for ever.
 * </ul>
 */
final class EpollHandler implements IoHandler {
  private static final int MAX_SOCKETS_PER_POLL = 64;

  private final IoHandler epoll;

  EpollHandler(ThreadAwareExecutor executor) {
    epoll =
        EpollIoHandler.newFactory(MAX_SOCKETS_PER_POLL, DefaultSelectStrategyFactory.INSTANCE)
            .newHandler(executor);
  }

  @Override
  public IoRegistration register(IoHandle handle) throws Exception {
    return new EpollRegistration(epoll.register(handle));
  }

  @Override
  public void initialize() {
    epoll.initialize();
  }

  @Override
  public int run(IoHandlerContext context) {
    return epoll.run(context);
  }

  @Override
  public void wakeup() {
    epoll.wakeup();
  }

  @Override
  public boolean isCompatible(Class<? extends IoHandle> handleType) {
    return epoll.isCompatible(handleType);
  }

  @Override
  public void prepareToDestroy() {
    epoll.prepareToDestroy();
  }

  @Override
  public void destroy() {
    epoll.destroy();
  }

  private record EpollRegistration(IoRegistration inEpoll) implements IoRegistration {
    @Override
    public long submit(IoOps ops) {
      EpollIoOps wanted = ((EpollIoOps) ops).without(EpollIoOps.EPOLLRDHUP);
      return inEpoll.submit(wanted.equals(EpollIoOps.NONE) ? EpollIoOps.EPOLLET : wanted);
    }

    @Override
    @SuppressWarnings("TypeParameterUnusedInFormals") // Netty's signature.
    public <T> T attachment() {
      return inEpoll.attachment();
    }

    @Override
    public boolean isValid() {
      return inEpoll.isValid();
    }

    @Override
    public boolean cancel() {
      return inEpoll.cancel();
    }
  }
}
