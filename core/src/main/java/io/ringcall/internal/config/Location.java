package io.ringcall.internal.config;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * An address as users type it: {@code scheme://place[,place...][?option=value&...]}.
 *
 * @param addresses one or more, of one scheme
 * @param options valid, by name
 */
public record Location(List<Address> addresses, Map<String, String> options) {
  private static final String AFTER_SCHEME = "://";

  /**
   * Parses an address.
   *
   * @throws IllegalArgumentException naming what is wrong, and what would be right
   */
  public static Location parse(String text, Catalog catalog) {
    try {
      return split(text.strip(), catalog);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "bad address '" + withoutPasswords(text) + "': " + e.getMessage(), e);
    }
  }

  /** An address as a message may show it. */
  public static String withoutPasswords(String text) {
    return text.replaceAll("(?i)(password *=)[^&]*", "$1***");
  }

  /** Parses a replica of a device: a whole address of the device's scheme, or just its place. */
  public static Address parseReplica(Scheme scheme, String text, Catalog catalog) {
    Location location =
        parse(text.contains(AFTER_SCHEME) ? text : scheme + AFTER_SCHEME + text.strip(), catalog);
    if (location.scheme() != scheme
        || location.addresses.size() > 1
        || !location.options.isEmpty()) {
      throw new IllegalArgumentException(
          "bad replica '%s': each is one %s:// address, and takes its options from the device"
              .formatted(text, scheme));
    }
    return location.addresses.get(0);
  }

  public Scheme scheme() {
    return addresses.get(0).scheme();
  }

  private static Location split(String text, Catalog catalog) {
    int schemeEnd = text.indexOf(AFTER_SCHEME);
    if (schemeEnd < 0) {
      throw new IllegalArgumentException("it must begin with one of " + catalog.listedSchemes());
    }
    Scheme scheme = catalog.scheme(text.substring(0, schemeEnd));
    String[] placesAndQuery = text.substring(schemeEnd + AFTER_SCHEME.length()).split("\\?", 2);
    List<Address> addresses =
        Arrays.stream(placesAndQuery[0].split(",", -1))
            .map(place -> Address.parse(scheme, bare(scheme, place.strip())))
            .distinct()
            .toList();
    return new Location(
        addresses, placesAndQuery.length == 1 ? Map.of() : query(placesAndQuery[1], catalog));
  }

  private static String bare(Scheme scheme, String place) {
    String prefix = scheme + AFTER_SCHEME;
    String rest = place.startsWith(prefix) ? place.substring(prefix.length()) : place;
    return rest.endsWith("/") ? rest.substring(0, rest.length() - 1) : rest;
  }

  private static Map<String, String> query(String query, Catalog catalog) {
    Map<String, String> options = new LinkedHashMap<>();
    for (String pair : query.split("&", -1)) {
      if (pair.isBlank()) {
        continue;
      }
      String[] nameAndValue = pair.split("=", 2);
      Option<?> option = catalog.option(nameAndValue[0].strip());
      if (nameAndValue.length == 1) {
        throw new IllegalArgumentException("option " + option + " needs =VALUE");
      }
      // A plus sign in a path is itself: this is an address, not a web form.
      String value = URLDecoder.decode(nameAndValue[1].replace("+", "%2B"), StandardCharsets.UTF_8);
      option.check(value);
      if (options.put(option.name(), value) != null) {
        throw new IllegalArgumentException("option " + option + " is given twice");
      }
    }
    return options;
  }
}
