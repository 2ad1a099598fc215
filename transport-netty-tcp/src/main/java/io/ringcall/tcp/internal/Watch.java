package io.ringcall.tcp.internal;

import io.netty.channel.IoEvent;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoHandle;
import io.netty.channel.epoll.EpollIoOps;
import io.netty.channel.unix.FileDescriptor;
import io.ringcall.internal.Log;

/**
 * A descriptor that is not Netty's, such as an RDMA device's, in a driver's epoll set. Owned by the
 * loop.
 */
public final class Watch {
  private final IoRegistration registration;

  Watch(IoEventLoop netty, int fd, Runnable onReadable) {
    // On the loop's own thread, registering is done when it returns.
    registration = netty.register(new Handle(new FileDescriptor(fd), onReadable)).getNow();
    try {
      registration.submit(EpollIoOps.EPOLLIN);
    } catch (RuntimeException e) {
      registration.cancel();
      throw e;
    }
  }

  /** Stops watching, which must come before the owner closes the descriptor. */
  public void cancel() {
    registration.cancel();
  }

  private record Handle(FileDescriptor fd, Runnable onReadable) implements EpollIoHandle {
    @Override
    public void handle(IoRegistration registration, IoEvent event) {
      try {
        onReadable.run();
      } catch (RuntimeException e) {
        // If this escaped, Netty would sleep for a second on the loop.
        Log.error("reading descriptor " + fd.intValue() + " failed; the loop carries on", e);
      }
    }

    @Override
    public void close() {
      // The descriptor is its owner's to close.
    }
  }
}
