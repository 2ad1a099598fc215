package io.ringcall.server;

import io.ringcall.internal.service.HandlerTable;

/** Opens a service to the tests of other packages. */
public final class Services {
  private Services() {}

  public static HandlerTable handlersOf(Service service) {
    return service.handlers();
  }
}
