package io.ringcall.roce.internal;

import io.ringcall.DeviceCallException;
import io.ringcall.internal.link.Dialer;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.loop.EventLoop;

/** A caller's set-up, which tells its dialer of a failure unless it has been cancelled since. */
abstract class RoceDial extends LinkSetUp {
  final Dialer dialer;

  RoceDial(EventLoop loop, Endpoint endpoint, Dialer dialer) {
    super(loop, endpoint);
    this.dialer = dialer;
  }

  @Override
  final void report(String text, Throwable cause) {
    if (!isCancelled()) {
      dialer.onFailed(
          cause instanceof DeviceCallException ? cause : RdmaFailures.ofDial(text, cause));
    }
  }
}
