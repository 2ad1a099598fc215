package io.ringcall.spring.internal;

import static org.springframework.core.env.StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME;

import io.ringcall.internal.config.Location;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Reads properties by Spring's relaxed rules, and remembers what it was asked for, so that it can
 * tell which properties nobody reads. Spring's own check of that skips environment variables.
 */
final class PropertyReader {
  /** A property that is set. In a variable's name, a dash and a dot may look alike. */
  record Given(ConfigurationProperty property, boolean isVariable, boolean isSystemProperty) {
    ConfigurationPropertyName name() {
      return property.getName();
    }

    boolean spells(String key) {
      return spellings(key).anyMatch(name()::equals);
    }

    boolean isBelow(String key) {
      return spellings(key).anyMatch(parent -> parent.isAncestorOf(name()));
    }

    private Stream<ConfigurationPropertyName> spellings(String key) {
      return (isVariable ? Stream.of(key, key.replace('-', '.')) : Stream.of(key))
          .map(ConfigurationPropertyName::of);
    }
  }

  private final Environment environment;
  private final Binder binder;
  private final Set<String> keys = new HashSet<>();
  private final Set<String> collections = new HashSet<>();

  PropertyReader(Environment environment) {
    this.environment = environment;
    this.binder = Binder.get(environment);
  }

  /** What is left of a name once case and separators are ignored. */
  static String relaxed(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
  }

  /** Parses a value, and blames its property for an {@link IllegalArgumentException}. */
  static <T> T parse(String key, String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new InvalidConfigurationPropertyValueException(key, shown(key, text), e.getMessage());
    }
  }

  /** A value as an error may show it. */
  static String shown(String key, Object value) {
    return key.contains("pass") ? "***" : Location.withoutPasswords(value.toString());
  }

  /** Null for a blank too, which is how a profile takes a value back. */
  @Nullable String text(String key) {
    keys.add(key);
    String text = binder.bind(key, String.class).orElse(null);
    return text == null || text.isBlank() ? null : text;
  }

  boolean flag(String key, boolean unset) {
    keys.add(key);
    return binder.bind(key, Boolean.class).orElseGet(() -> unset);
  }

  /** A list in any of Spring's forms, joined by commas. */
  @Nullable String list(String key) {
    keys.add(key);
    collections.add(key);
    List<String> items = binder.bind(key, Bindable.listOf(String.class)).orElseGet(List::of);
    return items.isEmpty() ? null : String.join(",", items);
  }

  Map<String, String> map(String key) {
    collections.add(key);
    return binder.bind(key, Bindable.mapOf(String.class, String.class)).orElseGet(Map::of);
  }

  List<Given> below(String prefix) {
    List<Given> found = new ArrayList<>();
    ConfigurationPropertyName parent = ConfigurationPropertyName.of(prefix);
    for (var source : ConfigurationPropertySources.get(environment)) {
      if (source instanceof IterableConfigurationPropertySource names) {
        boolean variables = source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
        boolean system =
            source.getUnderlyingSource() instanceof PropertySource<?> underlying
                && underlying.getName().equals(SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME);
        for (ConfigurationPropertyName name : names.filter(parent::isAncestorOf)) {
          ConfigurationProperty property = source.getConfigurationProperty(name);
          if (property != null) {
            found.add(new Given(property, variables, system));
          }
        }
      }
    }
    return found;
  }

  List<Given> unreadBelow(String prefix) {
    return below(prefix).stream()
        .filter(given -> keys.stream().noneMatch(given::spells))
        .filter(given -> collections.stream().noneMatch(given::isBelow))
        .toList();
  }
}
