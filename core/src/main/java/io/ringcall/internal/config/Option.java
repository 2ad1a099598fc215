package io.ringcall.internal.config;

import io.ringcall.Dialect;
import io.ringcall.Idle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An option: its one name, its default and its parser. The constants here are common to all
 * transports, and a {@link Scheme} lists its own. {@code Options} says what each means.
 */
public final class Option<T> {
  private static final List<Option<?>> COMMON = new ArrayList<>();

  public static final Option<Integer> SLOTS =
      addCommon("slots", null, text -> Values.integer(text, 1, 16384));
  public static final Option<Integer> SLOT_SIZE =
      addCommon("slot-size", null, text -> (int) Values.size(text, 24, 1 << 20));
  public static final Option<Duration> TIMEOUT =
      addCommon("timeout", "5s", text -> Values.duration(text, Duration.ofNanos(1000)));
  public static final Option<Integer> MAX_WAITING =
      addCommon("max-waiting", "4096", text -> Values.integer(text, 0, 1 << 24));
  public static final Option<Boolean> WHOLE_RING = addCommon("whole-ring", "false", Values::bool);
  public static final Option<Integer> MAX_MESSAGE =
      addCommon("max-message", "4MiB", text -> (int) Values.size(text, 0, 1 << 30));
  public static final Option<Integer> MAX_STREAMS =
      addCommon("max-streams", "1024", text -> Values.integer(text, 0, 32768));
  public static final Option<Integer> MAX_CONNECTIONS =
      addCommon("max-connections", "1024", text -> Values.integer(text, 1, 1 << 20));
  public static final Option<Long> MESSAGE_BUDGET =
      addCommon("message-budget", null, text -> Values.size(text, 1 << 16, 1L << 40));
  public static final Option<Long> BUFFER_BUDGET =
      addCommon("buffer-budget", "1024MiB", text -> Values.size(text, 1 << 16, 1L << 40));
  public static final Option<Duration> LIVENESS =
      addCommon("liveness", "5s", text -> Values.duration(text, Duration.ofMillis(10)));
  public static final Option<Duration> HANDSHAKE_TIMEOUT =
      addCommon("handshake-timeout", "10s", text -> Values.duration(text, Duration.ofMillis(1)));
  public static final Option<Duration> GRACE =
      addCommon("grace", "10s", text -> Values.duration(text, Duration.ZERO));
  public static final Option<Idle> IDLE =
      addCommon("idle", "adaptive", text -> Values.constant(text, Idle.class));
  public static final Option<String> LOOP = addCommon("loop", null, Values::text);
  public static final Option<Integer> LOOPS =
      addCommon("loops", "1", text -> Values.integer(text, 1, 256));
  public static final Option<Integer> CONNECTIONS =
      addCommon("connections", "1", text -> Values.integer(text, 1, 256));
  public static final Option<Dialect> DIALECT =
      addCommon("dialect", null, text -> Values.constant(text, Dialect.class));
  public static final Option<Integer> BLOCKING_THREADS =
      addCommon("blocking-threads", "64", text -> Values.integer(text, 1, 16384));
  public static final Option<Integer> BLOCKING_QUEUE =
      addCommon("blocking-queue", "1024", text -> Values.integer(text, 0, 1 << 24));
  public static final Option<Boolean> VIRTUAL_THREADS =
      addCommon("virtual-threads", "false", Values::bool);
  public static final Option<Boolean> MATCH_INTERFACE =
      addCommon("match-interface", "false", Values::bool);
  public static final Option<List<Network>> ALLOW = addCommon("allow", null, Option::networks);
  public static final Option<Duration> DNS_REFRESH =
      addCommon("dns-refresh", null, text -> Values.duration(text, Duration.ofMillis(10)));
  public static final Option<Integer> RETRIES =
      addCommon("retries", null, text -> Values.integer(text, 0, 100));
  public static final Option<Duration> HEDGE_AFTER =
      addCommon("hedge-after", null, text -> Values.duration(text, Duration.ofNanos(1000)));
  public static final Option<Boolean> FAIL_FAST = addCommon("fail-fast", "false", Values::bool);
  public static final Option<Boolean> TLS = addCommon("tls", "false", Values::bool);

  private final String name;
  private final @Nullable String defaultText;
  private final Function<String, T> parser;

  /**
   * Declares an option.
   *
   * @param parser such as those of {@link Values}, whose exceptions say what would be valid
   */
  public Option(String name, @Nullable String defaultText, Function<String, T> parser) {
    this.name = name;
    this.defaultText = defaultText;
    this.parser = parser;
  }

  static List<Option<?>> common() {
    return Collections.unmodifiableList(COMMON);
  }

  private static <T> Option<T> addCommon(
      String name, @Nullable String defaultText, Function<String, T> parser) {
    Option<T> option = new Option<>(name, defaultText, parser);
    COMMON.add(option);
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
