import org.jspecify.annotations.NullMarked;

/** The {@code tcp://} and {@code tls://} transport, on Netty. */
@NullMarked
module io.ringcall.tcp {
  requires io.ringcall;
  requires io.netty.buffer;
  requires io.netty.codec;
  requires io.netty.common;
  requires io.netty.handler;
  requires io.netty.transport;
  requires io.netty.transport.classes.epoll;
  requires io.netty.transport.unix.common;
  // Only native libraries, which Netty cannot find on a module path unless they are resolved.
  requires io.netty.transport.epoll.linux.aarch_64;
  requires io.netty.transport.epoll.linux.x86_64;

  exports io.ringcall.tcp.internal to
      io.ringcall.roce;

  provides io.ringcall.internal.link.Transport with
      io.ringcall.tcp.internal.TcpTransport;
}
