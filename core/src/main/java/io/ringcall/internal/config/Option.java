package io.ringcall.internal.config;

import io.ringcall.ClientAuth;
import io.ringcall.Dialect;
import io.ringcall.Idle;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Every option: its one name, its default and its parser. {@code Options} says what each means. */
public final class Option<T> {
  private static final Map<String, Option<?>> BY_NAME = new LinkedHashMap<>();

  public static final Option<Integer> SLOTS =
      new Option<>("slots", null, text -> Values.integer(text, 1, 16384));
  public static final Option<Integer> SLOT_SIZE =
      new Option<>("slot-size", null, text -> (int) Values.size(text, 24, 1 << 20));
  public static final Option<Duration> TIMEOUT =
      new Option<>("timeout", "5s", text -> Values.duration(text, Duration.ofNanos(1000)));
  public static final Option<Integer> MAX_WAITING =
      new Option<>("max-waiting", "4096", text -> Values.integer(text, 0, 1 << 24));
  public static final Option<Integer> MAX_MESSAGE =
      new Option<>("max-message", "4MiB", text -> (int) Values.size(text, 0, 1 << 30));
  public static final Option<Integer> MAX_STREAMS =
      new Option<>("max-streams", "1024", text -> Values.integer(text, 0, 32768));
  public static final Option<Integer> MAX_CONNECTIONS =
      new Option<>("max-connections", "1024", text -> Values.integer(text, 1, 1 << 20));
  public static final Option<Long> MESSAGE_BUDGET =
      new Option<>("message-budget", null, text -> Values.size(text, 1 << 16, 1L << 40));
  public static final Option<Duration> LIVENESS =
      new Option<>("liveness", "5s", text -> Values.duration(text, Duration.ofMillis(10)));
  public static final Option<Duration> HANDSHAKE_TIMEOUT =
      new Option<>("handshake-timeout", "10s", text -> Values.duration(text, Duration.ofMillis(1)));
  public static final Option<Duration> GRACE =
      new Option<>("grace", "10s", text -> Values.duration(text, Duration.ZERO));
  public static final Option<Idle> IDLE =
      new Option<>("idle", "adaptive", text -> Values.constant(text, Idle.class));
  public static final Option<String> LOOP = new Option<>("loop", null, Values::text);
  public static final Option<Integer> LOOPS =
      new Option<>("loops", "1", text -> Values.integer(text, 1, 256));
  public static final Option<Dialect> DIALECT =
      new Option<>("dialect", null, text -> Values.constant(text, Dialect.class));
  public static final Option<Integer> BLOCKING_THREADS =
      new Option<>("blocking-threads", "64", text -> Values.integer(text, 1, 16384));
  public static final Option<Integer> BLOCKING_QUEUE =
      new Option<>("blocking-queue", "1024", text -> Values.integer(text, 0, 1 << 24));
  public static final Option<List<Network>> ALLOW = new Option<>("allow", null, Option::networks);
  public static final Option<Duration> DNS_REFRESH =
      new Option<>("dns-refresh", null, text -> Values.duration(text, Duration.ofMillis(10)));
  public static final Option<Path> DIR =
      new Option<>("dir", null, text -> Path.of(Values.text(text)));
  public static final Option<String> GROUP = new Option<>("group", null, Values::text);
  public static final Option<Boolean> TLS = new Option<>("tls", "false", Values::bool);
  public static final Option<Path> TLS_CERT =
      new Option<>("tls-cert", null, text -> Path.of(Values.text(text)));
  public static final Option<Path> TLS_KEY =
      new Option<>("tls-key", null, text -> Path.of(Values.text(text)));
  public static final Option<Path> TLS_TRUST =
      new Option<>("tls-trust", null, text -> Path.of(Values.text(text)));
  public static final Option<String> TLS_NAME = new Option<>("tls-name", null, Values::text);
  public static final Option<Boolean> TLS_VERIFY_NAME =
      new Option<>("tls-verify-name", "true", Values::bool);
  public static final Option<ClientAuth> TLS_CLIENT_AUTH =
      new Option<>("tls-client-auth", "none", text -> Values.constant(text, ClientAuth.class));
  public static final Option<String> FALLBACK =
      new Option<>("fallback", "none", text -> Values.oneOf(text, "none", "tcp"));
  public static final Option<String> IB_DEVICE = new Option<>("ib-device", null, Values::text);
  public static final Option<Integer> IB_PORT =
      new Option<>("ib-port", null, text -> Values.integer(text, 1, 255));
  public static final Option<InetAddress> LOCAL_IP = new Option<>("local-ip", null, Values::ip);
  public static final Option<Integer> GID_INDEX =
      new Option<>("gid-index", null, text -> Values.integer(text, 0, 1023));
  public static final Option<Integer> MTU =
      new Option<>(
          "mtu",
          null,
          text -> Integer.parseInt(Values.oneOf(text, "256", "512", "1024", "2048", "4096")));
  public static final Option<Integer> DSCP =
      new Option<>("dscp", "0", text -> Values.integer(text, 0, 63));
  public static final Option<Boolean> ECN = new Option<>("ecn", "false", Values::bool);
  public static final Option<Integer> SERVICE_LEVEL =
      new Option<>("service-level", "0", text -> Values.integer(text, 0, 15));
  public static final Option<Duration> FIRST_CALL_DELAY =
      new Option<>("first-call-delay", "500ms", text -> Values.duration(text, Duration.ZERO));
  public static final Option<InetAddress> PEER_IP = new Option<>("peer-ip", null, Values::ip);
  public static final Option<Integer> REMOTE_QP =
      new Option<>("remote-qp", "2", text -> Values.integer(text, 1, 0xFFFFFF));
  public static final Option<Integer> FRAME_SIZE =
      new Option<>("frame-size", "0", text -> (int) Values.size(text, 0, 1 << 20));

  private final String name;
  private final @Nullable String defaultText;
  private final Function<String, T> parser;

  private Option(String name, @Nullable String defaultText, Function<String, T> parser) {
    this.name = name;
    this.defaultText = defaultText;
    this.parser = parser;
    BY_NAME.put(name, this);
  }

  public static Collection<Option<?>> all() {
    return Collections.unmodifiableCollection(BY_NAME.values());
  }

  /**
   * Finds an option.
   *
   * @throws IllegalArgumentException listing the valid names
   */
  public static Option<?> named(String name) {
    Option<?> option = BY_NAME.get(name);
    if (option == null) {
      throw new IllegalArgumentException(
          "unknown option '" + name + "'; the options are " + String.join(", ", BY_NAME.keySet()));
    }
    return option;
  }

  public String name() {
    return name;
  }

  /** Null where the default depends on other things, or there is none. */
  public @Nullable String defaultText() {
    return defaultText;
  }

  /**
   * Checks a value.
   *
   * @throws IllegalArgumentException naming the option, the value and the valid ones
   */
  public void check(String text) {
    parse(text);
  }

  T parse(String text) {
    try {
      return parser.apply(text.strip());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "option " + name + " cannot be '" + text + "': it takes " + e.getMessage(), e);
    }
  }

  private static List<Network> networks(String text) {
    try {
      return Arrays.stream(text.split(",", -1)).map(Network::parse).toList();
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("networks such as 10.0.0.0/8,::1", e);
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
