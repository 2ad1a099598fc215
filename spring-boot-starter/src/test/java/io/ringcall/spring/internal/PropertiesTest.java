package io.ringcall.spring.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.ringcall.internal.config.Option;
import io.ringcall.spring.internal.RingcallProperties.Remote;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class PropertiesTest {
  private static final Path METADATA =
      Path.of("target/classes/META-INF/spring-configuration-metadata.json");

  @Test
  void takesSpringsSpellingsAndForms() {
    RingcallProperties read =
        read(
            "ringcall.server.address=local://a",
            "ringcall.server.maxWaiting=7",
            "ringcall.server.slot_size=4KB",
            "ringcall.server.timeout=250",
            "ringcall.server.grace=2s",
            "ringcall.server.liveness=pt3s",
            "ringcall.server.tls-cert=",
            "ringcall.server.allow[0]=127.0.0.0/8",
            "ringcall.server.allow[1]=::1");

    assertThat(read.server().options().asMap())
        .containsOnly(
            entry("max-waiting", "7"),
            entry("slot-size", "4KB"),
            entry("timeout", "PT0.25S"),
            entry("grace", "2s"),
            entry("liveness", "PT3S"),
            entry("allow", "127.0.0.0/8,::1"));
  }

  @Test
  void variablesOverrideInBothOfTheirForms() {
    RingcallProperties read =
        read(
            "ringcall.devices.order-book.address=local://a",
            "ringcall.devices.order-book.max-waiting=1",
            "ringcall.devices.order-book.timeouts.findById=1s",
            "ringcall.devices.order-book.timeouts[orders.list]=300",
            "RINGCALL_DEVICES_ORDERBOOK_ADDRESS=local://b",
            "RINGCALL_DEVICES_ORDER_BOOK_MAX_WAITING=2",
            "RINGCALL_DEVICES_ORDERBOOK_SLOTSIZE=512",
            "RINGCALL_DEVICES_ORDERBOOK_TIMEOUTS_FINDBYID=2s",
            "RINGCALL_DEVICES_PRICE_FEED_ADDRESS=local://c",
            "RINGCALL_DEVICES_PRICE_FEED_SSL_BUNDLE=feed");

    assertThat(read.devices()).extracting(Remote::name).containsExactly("order-book", "price-feed");
    Remote book = read.devices().get(0);
    assertThat(book.end().address()).isEqualTo("local://b");
    assertThat(book.end().options().asMap())
        .containsOnly(entry("max-waiting", "2"), entry("slot-size", "512"));
    assertThat(book.timeouts())
        .containsEntry("findById", Duration.ofSeconds(2))
        .containsEntry("orders.list", Duration.ofMillis(300));
    assertThat(read.devices().get(1).end().sslBundle()).isEqualTo("feed");
  }

  @ParameterizedTest
  @CsvSource({
    "ringcall.server.slotz=1, ringcall.server.slotz, slot-size",
    "ringcall.server.max.waiting=1, ringcall.server.max.waiting, max-waiting",
    "ringcall.devices.a.timeuot=1s, ringcall.devices.a.timeuot, timeout",
    "RINGCALL_DEVICES_A_TIMEUOT=1s, ringcall.devices.a.timeuot, timeout",
    "ringcall.devices.b.adress=local://b, ringcall.devices.b.adress, needs an address",
    "ringcall.devices.a.slots=0, ringcall.devices.a.slots, from 1 to",
    "ringcall.devices.a.timeouts.add=soon, ringcall.devices.a.timeouts.add, a duration",
    "ringcall.server.address=local://a?slotz=1, ringcall.server.address, unknown option 'slotz'"
  })
  void refusesAMistakeByName(String mistake, String name, String advice) {
    assertThatThrownBy(() -> read("ringcall.devices.a.address=local://a", mistake))
        .hasMessageContaining(name)
        .hasMessageContaining(advice);
  }

  @Test
  void theMetadataHasEveryOptionWithItsDefault() throws Exception {
    Map<String, JsonNode> described = new HashMap<>();
    try (InputStream json = Files.newInputStream(METADATA)) {
      for (JsonNode property : new JsonMapper().readTree(json).get("properties")) {
        described.put(property.get("name").asString(), property);
      }
    }

    assertThat(described.keySet().stream().filter(name -> name.startsWith("ringcall.server.")))
        .map(name -> name.substring("ringcall.server.".length()))
        .containsExactlyInAnyOrderElementsOf(optionsAnd("address", "enabled", "ssl.bundle"));
    for (Option<?> option : Option.all()) {
      JsonNode property = described.get("ringcall.server." + option.name());
      assertThat(property.get("description").asString()).isNotBlank();
      assertThat(property.has("defaultValue") ? property.get("defaultValue").asString() : null)
          .as(option.name())
          .isEqualTo(option.defaultText());
    }
    assertThat(described.get("ringcall.devices").get("type").asString())
        .contains(DeviceKeys.class.getName());
    assertThat(Arrays.stream(DeviceKeys.class.getRecordComponents()))
        .map(key -> key.getName().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT))
        .containsExactlyInAnyOrderElementsOf(optionsAnd("address", "replicas", "ssl", "timeouts"));
  }

  private static List<String> optionsAnd(String... others) {
    return Stream.concat(Option.all().stream().map(Option::name), Stream.of(others)).toList();
  }

  /** Names in capitals are environment variables. */
  private static RingcallProperties read(String... settings) {
    Map<String, Object> variables = new HashMap<>();
    Map<String, Object> properties = new HashMap<>();
    for (String setting : settings) {
      String[] pair = setting.split("=", 2);
      (setting.startsWith("RINGCALL") ? variables : properties).put(pair[0], pair[1]);
    }
    StandardEnvironment environment = new StandardEnvironment();
    var sources = environment.getPropertySources();
    sources.addFirst(new SystemEnvironmentPropertySource("systemEnvironment", variables));
    sources.addLast(new MapPropertySource("application", properties));
    ConfigurationPropertySources.attach(environment);
    return RingcallProperties.read(environment);
  }
}
