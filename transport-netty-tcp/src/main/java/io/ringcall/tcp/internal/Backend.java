package io.ringcall.tcp.internal;

import io.netty.channel.EventLoop;
import io.netty.channel.IoEventLoop;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollIoOps;
import io.netty.channel.nio.NioIoHandler;
import org.jspecify.annotations.Nullable;

/** Netty's two ways to a socket. The application chooses Netty's version, and that chooses here. */
enum Backend {
  EPOLL,
  NIO;

  /** Set to {@code true}, it makes new loops use NIO although there is epoll. */
  static final String FORCE_NIO_PROPERTY = "ringcall.tcp.nio";

  private static final boolean HAS_EPOLL = hasEpoll();

  /** Since Netty 4.2, one class of loop serves every backend. */
  private static final boolean HAS_IO_HANDLERS =
      EventLoop.class.getResource("IoEventLoop.class") != null;

  /**
   * The backend of new loops.
   *
   * @throws IllegalStateException if Netty is too old for either
   */
  static Backend current() {
    NettyVersion.check();
    return HAS_EPOLL && !Boolean.getBoolean(FORCE_NIO_PROPERTY) ? EPOLL : NIO;
  }

  /** The backend whose sockets an application's loop takes, or null for another, such as kqueue. */
  static @Nullable Backend of(EventLoop netty) {
    return switch (netty.getClass().getName()) {
      case "io.netty.channel.epoll.EpollEventLoop" -> EPOLL;
      case "io.netty.channel.nio.NioEventLoop" -> NIO;
      default -> HAS_IO_HANDLERS ? ofHandler(netty) : null;
    };
  }

  private static @Nullable Backend ofHandler(EventLoop netty) {
    if (!(netty instanceof IoEventLoop io)) {
      return null;
    }
    return io.isIoType(NioIoHandler.class) ? NIO : io.isIoType(EpollIoHandler.class) ? EPOLL : null;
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
