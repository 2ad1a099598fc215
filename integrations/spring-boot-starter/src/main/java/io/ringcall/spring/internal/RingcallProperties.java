package io.ringcall.spring.internal;

import io.ringcall.Options;
import io.ringcall.internal.config.Location;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.transport.Transports;
import io.ringcall.spring.internal.PropertyReader.Given;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.env.Environment;

/**
 * All of {@code ringcall.server.*} and {@code ringcall.devices.*}, checked. The options come from
 * core's list, so that each has one name and one parser.
 */
record RingcallProperties(
    boolean serverEnabled,
    boolean takesAnonymous,
    @Nullable EndSettings server,
    List<Remote> devices) {
  static final String SERVER = "ringcall.server";
  static final String DEVICES = "ringcall.devices";

  private static final int FIRST_JDK_WITH_VIRTUAL_THREADS = 21;
  private static final int DEVICE_NAME_INDEX = 2;
  private static final Location ANYWHERE = Transports.locate("local://anywhere");

  /** The variables that Kubernetes gives every pod beside a Service named ringcall-server. */
  private static final Pattern SERVICE_LINK =
      Pattern.compile("ringcall\\.server\\.(port|service)\\b.*");

  /** What a server and a device both have. */
  record EndSettings(String prefix, String address, Options options, @Nullable String sslBundle) {}

  /** One of the devices. */
  record Remote(
      String name,
      EndSettings end,
      Map<String, Duration> timeouts,
      @Nullable String replicasBean,
      boolean relayToken) {
    boolean isNamed(String other) {
      return PropertyReader.relaxed(name).equals(PropertyReader.relaxed(other));
    }
  }

  static RingcallProperties read(Environment environment) {
    PropertyReader reader = new PropertyReader(environment);
    boolean serverEnabled = reader.flag(SERVER + ".enabled", true);
    boolean takesAnonymous = reader.flag(SERVER + ".anonymous", false);
    Options.Builder serverDefaults = Options.builder();
    if (Runtime.version().feature() >= FIRST_JDK_WITH_VIRTUAL_THREADS
        && reader.flag("spring.threads.virtual.enabled", false)) {
      serverDefaults.virtualThreads(true);
    }
    EndSettings server = readEnd(reader, SERVER, serverDefaults);
    List<Remote> devices = new ArrayList<>();
    for (String name : deviceNames(reader)) {
      String prefix = DEVICES + "." + name;
      Map<String, Duration> timeouts = readTimeouts(reader, prefix + ".timeouts");
      String replicasBean = reader.text(prefix + ".replicas");
      boolean relayToken = reader.flag(prefix + ".relay-token", false);
      EndSettings end = readEnd(reader, prefix, Options.builder());
      if (end != null) {
        devices.add(new Remote(name, end, timeouts, replicasBean, relayToken));
      }
    }
    refuseUnread(
        reader.unreadBelow(SERVER).stream().filter(given -> !isServiceLink(given)).toList(),
        "ringcall.server takes address, anonymous, enabled, ssl.bundle");
    refuseUnread(
        reader.unreadBelow(DEVICES),
        "ringcall.devices.<name> needs an address, and takes relay-token, replicas, ssl.bundle, timeouts.<function>");
    // Other variables and system properties, such as ringcall.jni.dir, are not the starter's.
    refuseUnread(
        reader.unreadBelow("ringcall").stream()
            .filter(given -> !given.isVariable() && !given.isSystemProperty())
            .toList(),
        "Properties go under ringcall.server or ringcall.devices.<name>, which take address");
    return new RingcallProperties(serverEnabled, takesAnonymous, server, List.copyOf(devices));
  }

  boolean hasDevice(String name) {
    return devices.stream().anyMatch(device -> device.isNamed(name));
  }

  /** Null if it has no address. */
  private static @Nullable EndSettings readEnd(
      PropertyReader reader, String prefix, Options.Builder options) {
    for (Option<?> option : Transports.catalog().options()) {
      String key = prefix + "." + option.name();
      String text = option == Option.ALLOW ? reader.list(key) : reader.text(key);
      if (text != null) {
        options.set(option.name(), PropertyReader.parse(key, text, given -> valid(option, given)));
      }
    }
    String sslBundle = reader.text(prefix + ".ssl.bundle");
    String address = reader.text(prefix + ".address");
    if (address == null) {
      return null;
    }
    PropertyReader.parse(prefix + ".address", address, Transports::locate);
    return new EndSettings(prefix, address, options.build(), sslBundle);
  }

  private static Map<String, Duration> readTimeouts(PropertyReader reader, String key) {
    Map<String, Duration> timeouts = new LinkedHashMap<>();
    reader
        .map(key)
        .forEach(
            (function, text) -> {
              if (!text.isBlank()) {
                timeouts.put(
                    function,
                    PropertyReader.parse(key + "." + function, text, RingcallProperties::timeout));
              }
            });
    return timeouts;
  }

  private static Duration timeout(String text) {
    Options options =
        Options.builder().set(Option.TIMEOUT.name(), valid(Option.TIMEOUT, text)).build();
    return Settings.forDevice(ANYWHERE, options).get(Option.TIMEOUT);
  }

  /** The text as core takes it. Spring has more forms of a duration, such as bare milliseconds. */
  private static String valid(Option<?> option, String text) {
    try {
      option.check(text);
      return text;
    } catch (IllegalArgumentException refusal) {
      try {
        String duration = DurationStyle.detectAndParse(text).toString();
        option.check(duration);
        return duration;
      } catch (IllegalArgumentException noDurationEither) {
        throw refusal;
      }
    }
  }

  /** Those that have an address. Of two spellings of a name, the one with dashes is kept. */
  private static Collection<String> deviceNames(PropertyReader reader) {
    Map<String, String> names = new TreeMap<>();
    for (Given given : reader.below(DEVICES)) {
      ConfigurationPropertyName key = given.name();
      int last = key.getNumberOfElements() - 1;
      List<String> words =
          IntStream.range(DEVICE_NAME_INDEX, last)
              .mapToObj(index -> key.getElement(index, Form.DASHED))
              .toList();
      boolean oneName =
          words.size() == 1
              || (given.isVariable() && !words.isEmpty() && !words.contains("timeouts"));
      if (oneName && key.getElement(last, Form.UNIFORM).equals("address")) {
        String name = String.join("-", words);
        names.merge(PropertyReader.relaxed(name), name, (a, b) -> a.length() < b.length() ? b : a);
      }
    }
    return names.values();
  }

  private static boolean isServiceLink(Given given) {
    return given.isVariable() && SERVICE_LINK.matcher(given.name().toString()).matches();
  }

  private static void refuseUnread(List<Given> unread, String otherKeys) {
    if (!unread.isEmpty()) {
      throw new InvalidConfigurationPropertyValueException(
          unread.get(0).name().toString(),
          PropertyReader.shown(
              unread.get(0).name().toString(), unread.get(0).property().getValue()),
          "Ringcall does not know %s. %s and the options %s"
              .formatted(
                  unread.stream()
                      .map(given -> given.name().toString())
                      .distinct()
                      .collect(Collectors.joining(" or ")),
                  otherKeys,
                  Transports.catalog().options().stream()
                      .map(Option::name)
                      .collect(Collectors.joining(", "))));
    }
  }
}
