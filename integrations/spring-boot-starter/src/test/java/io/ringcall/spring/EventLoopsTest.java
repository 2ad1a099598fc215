package io.ringcall.spring;

import static io.ringcall.spring.Contexts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.contract.Logged;
import io.ringcall.server.Server;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** Which thread a WebFlux application's calls run on, with nothing but an address set. */
class EventLoopsTest {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @EnableAutoConfiguration
  @RestController
  record RelayRoutes(@RingcallClient("backend") Device backend) {
    @GetMapping("/thread")
    Mono<String> thread() {
      Thread caller = Thread.currentThread();
      return backend.call(Ends.SAME, 1).map(one -> Thread.currentThread() == caller ? "same" : "");
    }

    @GetMapping("/careless")
    String careless() {
      return "got " + backend.call(Ends.SAME, 1).toFuture().join();
    }
  }

  @Test
  void aRequestsCallStaysOnItsEventLoop() throws Exception {
    try (Server server = Server.builder("tcp://127.0.0.1:0").bind(Ends.basics().build()).block()) {
      ConfigurableApplicationContext context =
          new SpringApplicationBuilder(RelayRoutes.class)
              .properties(
                  "server.address=127.0.0.1",
                  "server.port=0",
                  "ringcall.devices.backend.timeout=1m",
                  "ringcall.devices.backend.address=" + server.address())
              .run();
      try (Logged logged = new Logged()) {
        try (context) {
          await().until(() -> get(context, "/thread").equals("same"));
          assertThat(get(context, "/careless")).isEqualTo("got 1");
        }
        await().until(() -> server.stats().connections() == 0);
        assertThat(logged.containing(server.address())).isEmpty();
      }
    }
  }

  private static String get(ConfigurableApplicationContext context, String path) throws Exception {
    String port = context.getEnvironment().getProperty("local.server.port");
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path)).build();
    return HTTP.send(request, HttpResponse.BodyHandlers.ofString()).body();
  }
}
