package io.ringcall.tcp.internal;

import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoOps;

/** Netty's two ways to a socket. The application chooses Netty's version, and that chooses here. */
enum Backend {
  EPOLL,
  NIO;

  /** Set to {@code true}, it makes new loops use NIO although there is epoll. */
  static final String FORCE_NIO_PROPERTY = "ringcall.tcp.nio";

  private static final boolean HAS_EPOLL = hasEpoll();

  /**
   * The backend of new loops.
   *
   * @throws IllegalStateException if Netty is too old for either
   */
  static Backend current() {
    NettyVersion.check();
    return HAS_EPOLL && !Boolean.getBoolean(FORCE_NIO_PROPERTY) ? EPOLL : NIO;
  }

  /** {@code thread} is the one that will host it. */
  Poller newPoller(Thread thread) {
    return this == EPOLL ? new EpollPoller(thread) : new NioPoller();
  }

  // Looks for the newest members that it uses, since Netty's jars may be of several versions.
  @SuppressWarnings("ReturnValueIgnored")
  private static boolean hasEpoll() {
    try {
      ManualIoEventLoop.class.getDeclaredMethod("canBlock");
      EpollIoOps.class.getField("NONE");
      return Epoll.isAvailable();
    } catch (LinkageError | ReflectiveOperationException olderNetty) {
      return false;
    }
  }
}
