package io.ringcall.tcp.internal;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.ringcall.internal.loop.Driver;
import java.net.InetAddress;
import java.util.function.BooleanSupplier;

/**
 * A Netty event loop on the thread of a Ringcall loop, and the sockets that it takes. Each socket
 * is of its address's family. All but {@link #wake} is called on that thread.
 */
interface Poller {
  EventLoopGroup eventLoop();

  SocketChannel newSocket(InetAddress peer);

  ServerSocketChannel newServerSocket(InetAddress local);

  /** Keeps few unsent bytes in the kernel, where a small frame cannot pass them, if it can. */
  default void limitUnsent(SocketChannel socket) {}

  /** Lets Netty read its sockets and run its tasks, now or before the next step. */
  int poll();

  /** As {@link Driver#await}. */
  void await(long timeoutNanos);

  /** As {@link Driver#wake}. */
  void wake();

  /** As {@link Driver#host}. */
  void host(BooleanSupplier step);

  /** Closes every socket, and then runs {@code onClosed}, before {@link #host} returns. */
  void close(Runnable onClosed);
}
