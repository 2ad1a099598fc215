import org.jspecify.annotations.NullMarked;

/** The {@code roce://} and {@code cpu-roce://} transport. It has no public API. */
@NullMarked
module io.ringcall.roce {
  requires io.ringcall;
  requires io.ringcall.jni;
  requires io.ringcall.tcp;
  requires io.netty.buffer;
  requires io.netty.common;
  requires io.netty.transport;

  // Core invokes the interface of WarmUpService.
  opens io.ringcall.roce.internal to
      io.ringcall;

  provides io.ringcall.internal.link.Transport with
      io.ringcall.roce.internal.RoceTransport;
}
