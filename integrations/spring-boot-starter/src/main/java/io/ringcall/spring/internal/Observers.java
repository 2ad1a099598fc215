package io.ringcall.spring.internal;

import io.ringcall.client.Device;
import io.ringcall.server.Server;

/** What Micrometer adds to the devices and the server, so that they need none of its classes. */
interface Observers {
  Observers NONE = new Observers() {};

  default void beforeBuild(String name, Device.Builder device) {}

  default void beforeBind(Server.Builder server) {}

  default void afterBind(Server server) {}
}
