package io.ringcall.system.faults;

import static io.ringcall.contract.Ends.HELD;
import static io.ringcall.contract.Ends.PATIENCE;
import static io.ringcall.contract.Ends.SAME;
import static io.ringcall.system.faults.Exercises.CHUNKS;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.ringcall.DeviceCallException;
import io.ringcall.client.Device;
import io.ringcall.server.Server;
import io.ringcall.server.ServerStats;
import io.ringcall.server.Service;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A program that serves and calls as {@link Child} tells it to. It answers each line of its input
 * with a line, and exits when a command fails or the input ends.
 */
public final class Puppet {
  private static final String DONE = "done";
  private static final int HELD_CALLS = 4;
  private static final int MAX_RETRIES = 100;

  private final Service service = Exercises.service();
  private final List<Server> servers = new ArrayList<>();
  private final List<Device> devices = new ArrayList<>();

  private Puppet() {}

  public static void main(String[] args) {
    Puppet puppet = new Puppet();
    new BufferedReader(new InputStreamReader(System.in, UTF_8))
        .lines()
        .map(line -> line.split(" ", 2))
        .forEach(words -> System.out.println(puppet.obey(words[0], words[words.length - 1])));
  }

  private Object obey(String command, String address) {
    return switch (command) {
      case "serve" -> serve(address);
      case "dial" -> dial(address);
      case "call" -> onEveryDevice(Puppet::call);
      case "first" -> devices.get(devices.size() - 1).call(SAME, 1).block(PATIENCE);
      case "hold" -> onEveryDevice(Puppet::holdCalls);
      case "attempt" -> attempt(address);
      case "close" -> closeServers();
      case "usage" -> Usage.measure().format();
      case "connections" -> sum(ServerStats::connections);
      case "running" -> sum(ServerStats::runningCalls);
      case "held" -> sum(ServerStats::heldBytes);
      default -> throw new IllegalArgumentException("no command " + command);
    };
  }

  private String serve(String address) {
    Server server = Server.bind(address, service).block(PATIENCE);
    servers.add(server);
    return server.address();
  }

  private String dial(String address) {
    Device device = Device.at(address);
    devices.add(device);
    device.ready().block(PATIENCE);
    return DONE;
  }

  /** One call on a device of its own. Returns the result or the error. */
  private static String attempt(String address) {
    try (Device device = Device.at(address)) {
      return device
          .call(SAME, 1)
          .map(String::valueOf)
          .onErrorResume(DeviceCallException.class, e -> Mono.just(e.reason() + " " + e))
          .block(PATIENCE);
    }
  }

  private String closeServers() {
    servers.forEach(server -> server.closeGracefully().block(PATIENCE));
    return DONE;
  }

  private String onEveryDevice(Consumer<Device> action) {
    devices.forEach(action);
    return DONE;
  }

  private long sum(ToLongFunction<ServerStats> figure) {
    return servers.stream().map(Server::stats).mapToLong(figure).sum();
  }

  private static void call(Device device) {
    int sent = ThreadLocalRandom.current().nextInt();
    int answer = device.call(SAME, sent).retry(MAX_RETRIES).block(PATIENCE);
    if (answer != sent) {
      throw new AssertionError(device + " answered " + sent + " with " + answer);
    }
  }

  private static void holdCalls(Device device) {
    Flux.range(0, HELD_CALLS).flatMap(n -> device.call(HELD, n)).onErrorComplete().subscribe();
    device.stream(CHUNKS, 1000).concatMap(chunk -> Mono.never()).onErrorComplete().subscribe();
  }
}
