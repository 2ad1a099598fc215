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

  /** Lets Netty read its sockets and run its tasks, now or before the next step. */
  int poll();

  /** As {@link Driver#await}. */
  void await(long timeoutNanos);

  /** The driver has work for its next poll, so a wait that is in progress must end. */
  default void onDeferred() {}

  /** As {@link Driver#wake}. */
  void wake();

  /** As {@link Driver#host}. */
  void host(BooleanSupplier step);

  /** Runs {@code onClosed} after the sockets' last events, and before {@link #host} returns. */
  void close(Runnable onClosed);
}
