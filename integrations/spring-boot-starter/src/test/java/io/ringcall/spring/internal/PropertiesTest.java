package io.ringcall.spring.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.ringcall.internal.config.Option;
import io.ringcall.internal.transport.Transports;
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
  private static final String METADATA = "META-INF/spring-configuration-metadata.json";
  private static final List<String> DEVICE_ONLY =
      List.of(
          "whole-ring",
          "max-waiting",
          "dialect",
          "match-interface",
          "dns-refresh",
          "retries",
          "hedge-after",
          "fail-fast",
          "connections",
          "tls-name",
          "tls-verify-name",
          "first-call-delay");
  private static final List<String> SERVER_ONLY =
      List.of(
          "max-connections",
          "allow",
          "buffer-budget",
          "blocking-threads",
          "blocking-queue",
          "virtual-threads",
          "loops",
          "tls-client-auth",
          "peer-ip",
          "remote-qp",
          "frame-size");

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
    "ringcall.device.a.timeout=1s, ringcall.device.a.timeout, ringcall.devices.<name>",
    "ringcall.timeout=1s, ringcall.timeout, ringcall.devices.<name>",
    "ringcall.server.port=7000, ringcall.server.port, takes address",
    "RINGCALL_SERVER_SLOTZ=1, ringcall.server.slotz, slot-size",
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
  void leavesVariablesAndSystemPropertiesThatAreNotItsOwn() {
    assertThat(System.getProperty("ringcall.root")).isNotNull();

    RingcallProperties read =
        read(
            "RINGCALL_SERVER_ADDRESS=local://a",
            "RINGCALL_SERVER_SERVICE_LEVEL=3",
            "RINGCALL_SERVER_PORT=tcp://127.0.0.1:7000",
            "RINGCALL_SERVER_PORT_7000_TCP_ADDR=127.0.0.1",
            "RINGCALL_SERVER_SERVICE_HOST=127.0.0.1",
            "RINGCALL_SERVER_SERVICE_PORT_RPC=7000",
            "RINGCALL_SERVICE_HOST=127.0.0.1");

    assertThat(read.server().options().asMap()).containsOnly(entry("service-level", "3"));
  }

  @Test
  void aFunctionsTimeoutIsReadLikeTheDevices() {
    RingcallProperties read =
        read(
            "ringcall.devices.a.address=local://a",
            "ringcall.devices.a.timeouts.add=1.5s",
            "ringcall.devices.a.timeouts.delay=1s",
            "RINGCALL_DEVICES_A_TIMEOUTS_DELAY=");

    assertThat(read.devices().get(0).timeouts())
        .containsOnly(entry("add", Duration.ofMillis(1500)));
  }

  @Test
  void theMetadataHasEachEndsOptionsWithTheirDefaults() throws Exception {
    Map<String, JsonNode> described = new HashMap<>();
    // Every Spring jar has a resource of this name.
    Path classes =
        Path.of(DeviceKeys.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (InputStream json = Files.newInputStream(classes.resolve(METADATA))) {
      for (JsonNode property : new JsonMapper().readTree(json).get("properties")) {
        described.put(property.get("name").asString(), property);
      }
    }

    assertThat(described.keySet().stream().filter(name -> name.startsWith("ringcall.server.")))
        .map(name -> name.substring("ringcall.server.".length()))
        .containsExactlyInAnyOrderElementsOf(
            optionsBut(DEVICE_ONLY, "address", "anonymous", "enabled", "ssl.bundle"));
    for (Option<?> option : Transports.catalog().options()) {
      if (DEVICE_ONLY.contains(option.name())) {
        continue;
      }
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
        .containsExactlyInAnyOrderElementsOf(
            optionsBut(SERVER_ONLY, "address", "replicas", "relay-token", "ssl", "timeouts"));
  }

  private static List<String> optionsBut(List<String> otherEnds, String... startersOwn) {
    return Stream.concat(
            Transports.catalog().options().stream().map(Option::name), Stream.of(startersOwn))
        .filter(name -> !otherEnds.contains(name))
        .toList();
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
