package io.ringcall.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.when;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.client.Device;
import io.ringcall.spring.BeansTest.Calculator;
import io.ringcall.spring.BeansTest.Sums;
import io.ringcall.testkit.ScriptedDevice;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.webflux.test.autoconfigure.WebFluxTest;
import org.springframework.context.annotation.Import;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.web.reactive.server.WebTestClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** The ways to test an application that the manual gives. */
@DirtiesContext
class TestContextTest {
  private static final ScriptedDevice CALCULATOR = ScriptedDevice.of(Calculator.class);

  @RestController
  record Routes(@RingcallClient("calculator") Calculator calculator) {
    @GetMapping("/add")
    Mono<Integer> add() {
      return calculator.addThem(19, 23);
    }
  }

  static class Spare {
    @RingcallClient("spare")
    Calculator calculator;
  }

  @EnableAutoConfiguration
  @Import({Routes.class, Sums.class})
  static class Application {}

  @DynamicPropertySource
  static void ringcall(DynamicPropertyRegistry properties) {
    properties.add("ringcall.devices.calculator.address", CALCULATOR::address);
    properties.add("ringcall.devices.calculator.timeout", () -> "1m");
    properties.add("ringcall.server.address", () -> "tcp://127.0.0.1:0");
  }

  @AfterAll
  static void close() {
    CALCULATOR.close();
  }

  @Nested
  @WebFluxTest(properties = "spring.test.webtestclient.timeout=1m")
  @ContextConfiguration(classes = Routes.class)
  class Slice {
    @Test
    void hasClientsAndProblemDetails(@Autowired WebTestClient web) {
      CALCULATOR.onCall(call -> call.answer(7));
      web.get().uri("/add").exchange().expectBody(Integer.class).isEqualTo(7);

      CALCULATOR.onCall(call -> call.fail(Reason.OVERLOADED));
      web.get().uri("/add").exchange().expectStatus().isEqualTo(503);
    }
  }

  @Nested
  @WebFluxTest(
      properties = {
        "spring.test.webtestclient.timeout=1m",
        "ringcall.devices.spare.address=local://nobody"
      })
  @ContextConfiguration(classes = {Routes.class, Spare.class})
  class Mocked {
    @MockitoBean Calculator calculator;

    @MockitoBean(name = "spare")
    Calculator spare;

    @Test
    void aMockReplacesTheClientsThatItIsFor(@Autowired WebTestClient web, @Autowired Spare user) {
      when(calculator.addThem(19, 23)).thenReturn(Mono.just(8));

      web.get().uri("/add").exchange().expectBody(Integer.class).isEqualTo(8);
      assertThat(user.calculator).isSameAs(spare).isNotSameAs(calculator);
    }
  }

  @Nested
  @SpringBootTest(classes = Application.class)
  class Whole {
    @Test
    void callsTheScriptAndServesOnAFreePort(
        @Autowired Routes routes, @Value("${local.ringcall.address}") String address) {
      CALCULATOR.onCall(call -> call.answer(7));
      assertThat(routes.add().block()).isEqualTo(7);

      try (Device server = Device.builder(address + "?timeout=1m").build()) {
        assertThat(server.proxy(Calculator.class).addThem(19, 23).block()).isEqualTo(42);
      }
    }
  }
}
