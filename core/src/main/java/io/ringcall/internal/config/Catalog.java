package io.ringcall.internal.config;

import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The schemes and options that users may name. An option's name means the same on every scheme, so
 * that one set of options serves any address. Immutable.
 */
public final class Catalog {
  private final Map<String, Scheme> schemes = new TreeMap<>();
  private final Map<String, Option<?>> options = new LinkedHashMap<>();

  /** Of two schemes or two options with one name, the first counts. */
  public Catalog(List<Scheme> declared) {
    Option.common().forEach(this::add);
    for (Scheme scheme : declared) {
      if (schemes.putIfAbsent(scheme.name(), scheme) == null) {
        scheme.options().forEach(this::add);
      }
    }
  }

  public Collection<Option<?>> options() {
    return Collections.unmodifiableCollection(options.values());
  }

  /**
   * Finds an option.
   *
   * @throws IllegalArgumentException listing the valid names
   */
  public Option<?> option(String name) {
    Option<?> option = options.get(name);
    if (option == null) {
      throw new IllegalArgumentException(
          "unknown option '" + name + "'; the options are " + String.join(", ", options.keySet()));
    }
    return option;
  }

  Scheme scheme(String text) {
    Scheme scheme = schemes.get(text.toLowerCase(Locale.ROOT).replace('_', '-'));
    if (scheme == null) {
      throw new IllegalArgumentException(
          "unknown scheme '" + text + "'; the schemes are " + listedSchemes());
    }
    return scheme;
  }

  String listedSchemes() {
    return schemes.values().stream()
        .filter(scheme -> !scheme.has(Scheme.Trait.UNLISTED))
        .map(scheme -> scheme + "://")
        .collect(Collectors.joining(", "));
  }

  private void add(Option<?> option) {
    options.putIfAbsent(option.name(), option);
  }
}
