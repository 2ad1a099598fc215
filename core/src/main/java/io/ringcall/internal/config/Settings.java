package io.ringcall.internal.config;

import io.ringcall.Dialect;
import io.ringcall.Options;
import io.ringcall.internal.config.Scheme.Trait;
import io.ringcall.internal.loop.LoopSpec;
import io.ringcall.internal.wire.Terms;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The options of one device or server, merged, parsed and checked together. Immutable. */
public final class Settings {
  /** The smallest native slot, which the first frame of the handshake must fit. */
  public static final int MIN_NATIVE_SLOT_SIZE = Terms.MIN_SLOT_SIZE;

  private static final int PLAIN_SLOTS = 64;
  private static final int PLAIN_SLOT_SIZE = 384;
  private static final int NATIVE_SLOTS = 256;
  private static final int NATIVE_SLOT_SIZE = 2048;
  private static final int NATIVE_SLOTS_CEILING = 4096;
  private static final int NATIVE_SLOT_SIZE_CEILING = 64 * 1024;

  private final Scheme scheme;
  private final boolean server;
  private final Options options;
  private final @Nullable ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
  private final Map<String, String> given;
  private final Map<Option<?>, Object> values = new HashMap<>();

  private Settings(Location location, Options options, boolean server) {
    this.scheme = location.scheme();
    this.server = server;
    this.options = options;
    this.given = new LinkedHashMap<>(options.asMap());
    given.putAll(location.options());
    parse(Option.common());
    parse(scheme.options());
    checkDialect();
    checkNoIdleTlsOptions();
  }

  public static Settings forDevice(Location location, Options options) {
    return new Settings(location, options, false);
  }

  public static Settings forServer(Location location, Options options) {
    return new Settings(location, options, true);
  }

  public Scheme scheme() {
    return scheme;
  }

  /** The context class loader of whoever made the device or server, for the code that it runs. */
  public @Nullable ClassLoader classLoader() {
    return classLoader;
  }

  public boolean isServer() {
    return server;
  }

  /** The value of an option that has a default. */
  public <T> T get(Option<T> option) {
    return find(option).orElseThrow(() -> new IllegalStateException(option + " has no default"));
  }

  /** Empty also for an option that is neither common nor this scheme's. */
  @SuppressWarnings("unchecked") // Each value came from its own option's parser.
  public <T> Optional<T> find(Option<T> option) {
    return Optional.ofNullable((T) values.get(option));
  }

  /** Whether the user has set the option, if only to its default. */
  public boolean isGiven(Option<?> option) {
    return given.containsKey(option.name());
  }

  public long nanos(Option<Duration> option) {
    return get(option).toNanos();
  }

  /** What a caller speaks. A TCP listener takes both dialects whatever this says. */
  public Dialect dialect() {
    return find(Option.DIALECT).orElse(scheme.defaultDialect());
  }

  /** For a native server, the most that it grants. */
  public int slots(Dialect dialect) {
    int nativeSlots = server ? NATIVE_SLOTS_CEILING : NATIVE_SLOTS;
    return find(Option.SLOTS).orElse(dialect == Dialect.PLAIN ? PLAIN_SLOTS : nativeSlots);
  }

  /** For a native server, the most that it grants. */
  public int slotSize(Dialect dialect) {
    int nativeSize = server ? NATIVE_SLOT_SIZE_CEILING : NATIVE_SLOT_SIZE;
    return find(Option.SLOT_SIZE).orElse(dialect == Dialect.PLAIN ? PLAIN_SLOT_SIZE : nativeSize);
  }

  /**
   * The most calls that a caller has unanswered. On RoCE that leaves a slot spare, as CUDA-Q's
   * service posts a receive again only after it has handed the request on.
   */
  public int callsInFlight() {
    int slots = slots(dialect());
    boolean spare = scheme.has(Trait.RERUNS_AFTER_LOSS) && !get(Option.WHOLE_RING);
    return spare ? Math.max(1, slots - 1) : slots;
  }

  public boolean usesTls() {
    return scheme.has(Trait.ALWAYS_TLS) || (scheme.has(Trait.OPTIONAL_TLS) && get(Option.TLS));
  }

  public Optional<Supplier<SSLContext>> sslContext() {
    return options.sslContext();
  }

  public LoopSpec loopSpec(String family, int index) {
    return new LoopSpec(
        family,
        get(Option.IDLE),
        find(Option.LOOP).orElse(""),
        index,
        options.clock().orElse(null),
        options.onLoopStart().orElse(null));
  }

  private void parse(List<Option<?>> declared) {
    for (Option<?> option : declared) {
      String text = given.getOrDefault(option.name(), option.defaultText());
      if (text != null) {
        values.put(option, option.parse(text));
      }
    }
  }

  private void checkDialect() {
    if (!scheme.carries(dialect())) {
      throw new IllegalArgumentException(
          "%s:// cannot carry the %s dialect; option dialect is for tcp:// and tls://"
              .formatted(scheme, dialect()));
    }
    if (dialect() == Dialect.NATIVE && slotSize(Dialect.NATIVE) < MIN_NATIVE_SLOT_SIZE) {
      throw new IllegalArgumentException(
          "option slot-size cannot be %d on the native dialect, whose minimum is %d"
              .formatted(slotSize(Dialect.NATIVE), MIN_NATIVE_SLOT_SIZE));
    }
  }

  // Ignoring a TLS option would send in the clear what the user believes to be encrypted.
  private void checkNoIdleTlsOptions() {
    if (usesTls()) {
      return;
    }
    String idle =
        given.keySet().stream()
            .filter(name -> name.startsWith("tls-") || (name.equals("tls") && get(Option.TLS)))
            .findFirst()
            .orElse(options.sslContext().isPresent() ? "sslContext" : null);
    if (idle != null) {
      throw new IllegalArgumentException(
          "option %s is set, but %s:// does not use TLS; use tls://, or roce:// with tls=true"
              .formatted(idle, scheme));
    }
  }
}
