package io.ringcall.client;

import io.ringcall.internal.caller.Route;
import org.jspecify.annotations.Nullable;
import reactor.core.Scannable;

/** What Reactor's tools see of a call that has not been made. Its step is the function's name. */
interface ScannableCall extends Scannable {
  Route route();

  @Override
  @SuppressWarnings("rawtypes") // Reactor's signature.
  default @Nullable Object scanUnsafe(Attr key) {
    if (key == Attr.RUN_ON) {
      return route().dispatcher().loop.scheduler();
    }
    return key == Attr.RUN_STYLE ? Attr.RunStyle.ASYNC : null;
  }
}
