package app;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.server.Server;
import io.ringcall.server.Service;

/**
 * Prints 42 if, in an uber-jar that has kept only TCP's service file, the built-in transports work
 * and the error for RoCE says what was found and what to do. Its argument is a folder for shm://.
 */
public final class Unmerged {
  private static final DeviceFunction<Void, Integer> THIRD =
      DeviceFunction.of("third", Codec.none(), Codec.of(Integer.class));
  private static final Service SERVICE = Service.builder().handleNow(THIRD, none -> 14).build();

  public static void main(String[] args) {
    try {
      Server.bind("roce://127.0.0.1:0", SERVICE).block();
      throw new AssertionError("roce:// was found, so the service files have been merged");
    } catch (IllegalArgumentException e) {
      if (!e.getMessage().matches(".*local, shm, tcp.*merge.*META-INF/services.*")) {
        throw e;
      }
    }
    System.out.println(
        call("local://app", "")
            + call("shm://app", "&dir=" + args[0])
            + call("tcp://127.0.0.1:0", ""));
  }

  private static int call(String address, String option) {
    String query = "?timeout=1m" + option;
    try (Server server = Server.bind(address + query, SERVICE).block();
        Device device = Device.at(server.address() + query)) {
      return device.call(THIRD).block();
    }
  }
}
