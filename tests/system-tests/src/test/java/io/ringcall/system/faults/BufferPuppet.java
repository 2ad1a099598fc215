package io.ringcall.system.faults;

import static io.ringcall.contract.Ends.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.ringcall.SharedBuffer;
import io.ringcall.client.Device;
import io.ringcall.contract.Store;
import io.ringcall.server.Server;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;

/** As {@link Puppet}, for either end of a {@link Store}. */
public final class BufferPuppet {
  private final Store store = new Store();
  private final List<SharedBuffer> buffers = new ArrayList<>();

  private BufferPuppet() {}

  public static void main(String[] args) {
    BufferPuppet puppet = new BufferPuppet();
    new BufferedReader(new InputStreamReader(System.in, UTF_8))
        .lines()
        .map(line -> line.split(" ", 2))
        .forEach(words -> System.out.println(puppet.obey(words[0], words[words.length - 1])));
  }

  private Object obey(String command, String address) {
    return switch (command) {
      case "serve" -> Server.bind(address, store.service()).block(PATIENCE).address();
      case "allocate" -> allocate(Device.at(address)).size();
      case "lend" -> lend(Device.at(address));
      case "views" -> store.views.size();
      case "fill" -> fill();
      case "sum" -> store.views.stream().mapToLong(view -> Store.sumOf(view.duplicate())).sum();
      case "usage" -> Usage.measure().format();
      default -> throw new IllegalArgumentException("no command " + command);
    };
  }

  private SharedBuffer allocate(Device device) {
    device.ready().block(PATIENCE);
    SharedBuffer buffer = device.allocate(1 << 20);
    buffers.add(buffer);
    return buffer;
  }

  private int lend(Device device) {
    device.proxy(Store.Api.class).keep(allocate(device)).subscribe();
    return buffers.size();
  }

  /** Writes through every view that a handler has kept. */
  private int fill() {
    store.views.forEach(view -> Store.set(view, (byte) 9, view.capacity()));
    return store.views.size();
  }
}
