package io.ringcall.internal.cudaq;

import static io.ringcall.internal.cudaq.ChannelChoice.ANY_DEVICE;

import io.ringcall.internal.Log;
import io.ringcall.internal.config.Location;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.config.Values;
import io.ringcall.internal.transport.Transports;
import io.ringcall.internal.wire.PlainFrame;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a command line and an environment say of the devices. Flags override the environment, and
 * the last flag wins. Only a value that wins is checked. It touches nothing outside itself.
 */
public final class Launch {
  static final String CHANNEL_FLAG = "--cudaq-device-call";

  private static final String CHANNEL_VARIABLE = "CUDAQ_DEVICE_CALL_CHANNEL";
  private static final ChannelChoice DEFAULT_CHOICE =
      new ChannelChoice("the default " + CHANNEL_FLAG, "device_dispatch");
  private static final int MAX_ROCE_SLOTS = 4096;
  private static final int MIN_IN_PROCESS_SLOTS = 2;
  private static final int IN_PROCESS_ALIGNMENT = 256;
  private static final long MAX_IN_PROCESS_RING_BYTES = 256L << 20;

  /** The settings that all devices share. */
  private enum CommonSetting {
    SLOTS(2, 16384),
    SLOT_SIZE(256, 1 << 20),
    TIMEOUT_MS(5000, Values.MAX_DURATION.toMillis()),
    GRACE_MS(10_000, Values.MAX_DURATION.toMillis());

    final long fallback;
    final long max;

    CommonSetting(long fallback, long max) {
      this.fallback = fallback;
      this.max = max;
    }

    String flag() {
      return CHANNEL_FLAG + "-" + name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    String variable() {
      return "CUDAQ_DEVICE_CALL_" + name();
    }
  }

  private record FlagValue(String source, String text) {}

  private final Map<Integer, ChannelChoice> choices = new TreeMap<>();
  private final Map<CommonSetting, FlagValue> given = new EnumMap<>(CommonSetting.class);
  private final LaunchArguments tokens = new LaunchArguments();

  private Launch() {}

  /**
   * Reads and checks the settings of device 0 and of every device that is named.
   *
   * @throws IllegalArgumentException naming the flag and its valid values
   */
  public static Launch parse(List<String> arguments, Map<String, String> environment) {
    Launch launch = new Launch();
    launch.readEnvironment(environment);
    launch.readArguments(arguments.iterator());
    launch.given.keySet().forEach(setting -> launch.number(setting, 1));
    launch.choices.values().forEach(ChannelChoice::channel);
    launch.check(0);
    launch.choices.keySet().forEach(launch::check);
    launch.tokens.deviceIds().forEach(launch::check);
    return launch;
  }

  /** False if device 0 is off, or if only other devices were given a channel. */
  public boolean startsWithDeviceZero() {
    boolean onlyOthers = !choices.isEmpty() && choiceOf(0).equals(DEFAULT_CHOICE);
    return !onlyOthers && choiceOf(0).channel() != Channel.OFF;
  }

  /**
   * How to open a device.
   *
   * @throws IllegalArgumentException naming the flag and its valid values
   * @throws IllegalStateException if its channel is off
   */
  public DevicePlan plan(int id) {
    if (id < 0) {
      throw new IllegalArgumentException("a device id is 0 or more, not " + id);
    }
    ChannelChoice choice = choiceOf(id);
    Channel channel = choice.channel();
    if (channel == Channel.OFF) {
      throw new IllegalStateException(
          "cannot open device %d: device calls are off (%s); %s"
              .formatted(id, choice, Channel.choices()));
    }
    if (channel.isInProcess()) {
      return inProcess(choice, id);
    }
    if (id == 0 || tokens.hasOwn(channel, id)) {
      return external(choice, id, id);
    }
    if (choice.isSameAs(choiceOf(0))) {
      return plan(0);
    }
    ChannelChoice first =
        choices.values().stream().filter(choice::isSameAs).findFirst().orElseThrow();
    return external(first, id, ANY_DEVICE);
  }

  private void readEnvironment(Map<String, String> environment) {
    String list = environment.getOrDefault(CHANNEL_VARIABLE, "");
    if (!list.isEmpty()) {
      choices.putAll(ChannelChoice.parseList(CHANNEL_VARIABLE, list));
    }
    for (CommonSetting setting : CommonSetting.values()) {
      String text = environment.getOrDefault(setting.variable(), "");
      if (!text.isEmpty()) {
        given.put(setting, new FlagValue(setting.variable() + " (" + setting.flag() + ")", text));
      }
    }
  }

  private void readArguments(Iterator<String> rest) {
    while (rest.hasNext()) {
      String argument = rest.next();
      String[] parts = argument.split("=", 2);
      String flag = parts[0];
      CommonSetting setting = sharedBy(flag);
      if (setting != null) {
        String valid = "it takes a decimal number from 1 to " + setting.max;
        given.put(setting, new FlagValue(flag, valueOf(parts, rest, valid)));
      } else if (flag.equals(CHANNEL_FLAG) || flag.equals(CHANNEL_FLAG + "-channel")) {
        choices.putAll(ChannelChoice.parseList(flag, valueOf(parts, rest, Channel.choices())));
      } else {
        tokens.offer(argument);
      }
    }
  }

  private static @Nullable CommonSetting sharedBy(String flag) {
    for (CommonSetting setting : CommonSetting.values()) {
      if (setting.flag().equals(flag)) {
        return setting;
      }
    }
    return null;
  }

  private static String valueOf(String[] parts, Iterator<String> rest, String valid) {
    if (parts.length == 1 && !rest.hasNext()) {
      throw new IllegalArgumentException(parts[0] + " needs a value: " + valid);
    }
    return parts.length == 1 ? rest.next() : parts[1];
  }

  private void check(int id) {
    if (id != ANY_DEVICE && choiceOf(id).channel() != Channel.OFF) {
      plan(id);
    }
  }

  private ChannelChoice choiceOf(int id) {
    return choices.getOrDefault(id, choices.getOrDefault(ANY_DEVICE, DEFAULT_CHOICE));
  }

  private DevicePlan inProcess(ChannelChoice choice, int id) {
    long slots = Math.max(number(CommonSetting.SLOTS, 1), MIN_IN_PROCESS_SLOTS);
    long size =
        (number(CommonSetting.SLOT_SIZE, 1) + IN_PROCESS_ALIGNMENT - 1) & -IN_PROCESS_ALIGNMENT;
    if (slots * size > MAX_IN_PROCESS_RING_BYTES) {
      throw choice.refusal(
          "%s times %s is %d bytes, and may be up to %d"
              .formatted(
                  CommonSetting.SLOTS.flag(),
                  CommonSetting.SLOT_SIZE.flag(),
                  slots * size,
                  MAX_IN_PROCESS_RING_BYTES));
    }
    Map<String, String> options =
        Map.of(
            Option.SLOTS.name(),
            Long.toString(slots),
            Option.SLOT_SIZE.name(),
            Long.toString(size),
            Option.TIMEOUT.name(),
            number(CommonSetting.TIMEOUT_MS, 1) + "ms",
            Option.GRACE.name(),
            number(CommonSetting.GRACE_MS, 1) + "ms");
    return new DevicePlan(choice, id, "", options);
  }

  private DevicePlan external(ChannelChoice choice, int id, int ownerId) {
    Channel channel = choice.channel();
    tokens.requireAll(choice, id);
    Map<String, String> options = new HashMap<>();
    String address =
        switch (channel) {
          case UDP -> "udp://" + hostAndPort(choice, "udp", id);
          case CPU_ROCE -> "cpu-roce://" + hostAndPort(choice, "rendezvous", id);
          default -> choice.text();
        };
    if (channel == Channel.CPU_ROCE) {
      for (String key : List.of("ib-device", "local-ip")) {
        options.put(key, tokens.get(choice, key, id));
      }
    }
    Location location = locate(choice, address);
    if (applies(CommonSetting.SLOTS, Option.SLOTS, channel, location)) {
      options.put(Option.SLOTS.name(), Long.toString(slotsOn(location.scheme())));
    }
    if (applies(CommonSetting.SLOT_SIZE, Option.SLOT_SIZE, channel, location)) {
      long slotSize = number(CommonSetting.SLOT_SIZE, PlainFrame.HEADER_LENGTH);
      options.put(Option.SLOT_SIZE.name(), Long.toString(slotSize));
    }
    if (applies(CommonSetting.TIMEOUT_MS, Option.TIMEOUT, channel, location)) {
      options.put(Option.TIMEOUT.name(), number(CommonSetting.TIMEOUT_MS, 1) + "ms");
    }
    return new DevicePlan(choice, ownerId, address, Map.copyOf(options));
  }

  private String hostAndPort(ChannelChoice choice, String prefix, int id) {
    return tokens.get(choice, prefix + "-host", id)
        + ":"
        + Decimal.parse(tokens.get(choice, prefix + "-port", id));
  }

  private static Location locate(ChannelChoice choice, String address) {
    try {
      return Transports.locate(address);
    } catch (IllegalArgumentException e) {
      throw choice.refusal(Log.describe(e));
    }
  }

  // An address keeps its own defaults, which are those of the service that it names.
  private boolean applies(
      CommonSetting setting, Option<?> option, Channel channel, Location location) {
    return channel != Channel.ADDRESS
        || (given.containsKey(setting) && !location.options().containsKey(option.name()));
  }

  private long slotsOn(Scheme scheme) {
    long slots = number(CommonSetting.SLOTS, 1);
    if (scheme.name().equals("cpu-roce") && (Long.bitCount(slots) != 1 || slots > MAX_ROCE_SLOTS)) {
      throw new IllegalArgumentException(
          "%s cannot be %d on cpu_roce: it takes a power of two from 1 to %d"
              .formatted(
                  Objects.requireNonNull(given.get(CommonSetting.SLOTS)).source(),
                  slots,
                  MAX_ROCE_SLOTS));
    }
    return slots;
  }

  private long number(CommonSetting setting, long min) {
    FlagValue value = given.get(setting);
    return value == null
        ? setting.fallback
        : Decimal.parse(value.source(), value.text(), min, setting.max);
  }
}
