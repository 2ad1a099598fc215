package io.ringcall.internal.config;

import io.ringcall.Dialect;
import java.util.List;
import java.util.Set;

/** A kind of address, as its transport declares it. Each is a constant, compared by identity. */
public final class Scheme {
  /** What core must know of a scheme. */
  public enum Trait {
    /** An address is {@code host:port}. Without this trait it is a name. */
    NETWORK,
    /** Links carry the native dialect, which is then the default. */
    NATIVE,
    /** Links carry the plain dialect. */
    PLAIN,
    /** Frames may be lost, and a peer may vanish unnoticed. */
    UNRELIABLE,
    /** A service that has missed a request runs an old one again for each later request. */
    RERUNS_AFTER_LOSS,
    /** Requests wait in the service's socket, which drops those that its buffer cannot hold. */
    DATAGRAMS,
    /** Every connection uses TLS. */
    ALWAYS_TLS,
    /** A connection uses TLS if {@link Option#TLS} is true. */
    OPTIONAL_TLS,
    /** Only code makes such addresses, so an error does not offer the scheme to users. */
    UNLISTED
  }

  private final String name;
  private final List<Option<?>> options;
  private final Set<Trait> traits;

  /**
   * Declares a scheme.
   *
   * @param name in lower case, with dashes between words
   * @param options those that its transport reads, beside {@link Option#common}
   */
  public Scheme(String name, List<Option<?>> options, Trait... traits) {
    this.name = name;
    this.options = List.copyOf(options);
    this.traits = Set.of(traits);
    if (!name.matches("[a-z][a-z0-9+.-]*") || !carries(defaultDialect())) {
      throw new IllegalArgumentException(
          "scheme '%s' needs a name in lower case, and the trait NATIVE or PLAIN".formatted(name));
    }
  }

  public String name() {
    return name;
  }

  public List<Option<?>> options() {
    return options;
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  public boolean isNetwork() {
    return has(Trait.NETWORK);
  }

  public boolean isUnreliable() {
    return has(Trait.UNRELIABLE);
  }

  Dialect defaultDialect() {
    return has(Trait.NATIVE) ? Dialect.NATIVE : Dialect.PLAIN;
  }

  boolean carries(Dialect dialect) {
    return has(dialect == Dialect.NATIVE ? Trait.NATIVE : Trait.PLAIN);
  }

  @Override
  public String toString() {
    return name;
  }
}
