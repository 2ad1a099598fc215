package io.ringcall.internal.cudaq;

import io.ringcall.internal.config.Values;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The bare {@code key=value} and {@code key.ID=value} arguments. The first of a key wins. */
final class LaunchArguments {
  private static final int MAX_PORT = 65535;
  private static final Pattern TOKEN =
      Pattern.compile("([a-z-]+)(?:\\.(\\d{1,10}))?=(.*)", Pattern.DOTALL);

  private final Map<String, String> values = new HashMap<>();
  private final Set<Integer> deviceIds = new TreeSet<>();

  /** Ignores an argument that is no channel's token. */
  void offer(String argument) {
    Matcher token = TOKEN.matcher(argument);
    if (!token.matches()
        || Arrays.stream(Channel.values()).noneMatch(c -> c.keys.contains(token.group(1)))) {
      return;
    }
    String key = token.group(1);
    if (token.group(2) != null) {
      int id = (int) Decimal.parse("the id in " + argument, token.group(2), 0, Integer.MAX_VALUE);
      deviceIds.add(id);
      key += "." + id;
    }
    values.putIfAbsent(key, token.group(3));
  }

  Set<Integer> deviceIds() {
    return deviceIds;
  }

  boolean hasOwn(Channel channel, int deviceId) {
    return channel.keys.stream().anyMatch(key -> values.containsKey(key + "." + deviceId));
  }

  /** Refuses a channel that lacks any of its tokens, naming all that it lacks. */
  void requireAll(ChannelChoice choice, int deviceId) {
    String missing =
        choice.channel().keys.stream()
            .filter(key -> !values.containsKey(nameFor(key, deviceId)))
            .map(key -> key + "=<" + validValues(key) + ">")
            .collect(Collectors.joining(" "));
    if (!missing.isEmpty()) {
      throw choice.refusal(
          "device %d lacks %s; the channel needs the arguments %s, each as KEY=VALUE or KEY.%d=VALUE"
              .formatted(deviceId, missing, String.join(", ", choice.channel().keys), deviceId));
    }
  }

  /** The checked value of a token that is there. */
  String get(ChannelChoice choice, String key, int deviceId) {
    String name = nameFor(key, deviceId);
    String value = values.getOrDefault(name, "");
    if (!isValid(key, value)) {
      throw choice.refusal(
          "%s cannot be '%s': it takes %s".formatted(name, value, validValues(key)));
    }
    return value;
  }

  private String nameFor(String key, int deviceId) {
    String own = key + "." + deviceId;
    return values.containsKey(own) ? own : key;
  }

  private static boolean isValid(String key, String value) {
    if (key.endsWith("-port")) {
      return Decimal.parse(value) >= 1 && Decimal.parse(value) <= MAX_PORT;
    }
    return key.equals("local-ip")
        ? Values.isNumericHost(value) && !value.contains(":")
        : value.matches("[\\w.-]+");
  }

  private static String validValues(String key) {
    return switch (key) {
      case "ib-device" -> "an RDMA device such as mlx5_0";
      case "local-ip" -> "a numeric IPv4 address";
      case "udp-host", "rendezvous-host" -> "an IPv4 address or a host name";
      default -> "a port from 1 to " + MAX_PORT;
    };
  }
}
