package io.ringcall.benchmarks.gateway;

import io.ringcall.client.Device;
import io.ringcall.spring.RingcallClient;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;
import org.springframework.core.env.Environment;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** A WebFlux gateway that answers each request with one call to its profile's backend. */
@SpringBootApplication(proxyBeanMethods = false)
@RestController
public final class Gateway {
  private final Backend backend;

  Gateway(Backend backend) {
    this.backend = backend;
  }

  @Bean
  @Profile("ringcall")
  static Backend ringcall(@RingcallClient("echo") Device device) {
    return Backend.ringcall(device);
  }

  @Bean
  @Profile("grpc")
  static Backend grpc(@Value("${grpc.port}") String port) {
    return Backend.grpc(port);
  }

  @Bean
  @Profile("none")
  static Backend none() {
    return Mono::just;
  }

  /** Prints the port once it serves. */
  public static void main(String[] args) {
    Environment environment = SpringApplication.run(Gateway.class, args).getEnvironment();
    System.out.println(environment.getRequiredProperty("local.server.port"));
  }

  @GetMapping(path = "/echo/{text}", produces = MediaType.APPLICATION_OCTET_STREAM_VALUE)
  Mono<byte[]> echo(@PathVariable String text) {
    byte[] request = text.getBytes(StandardCharsets.UTF_8);
    return backend.echo(request).filter(reply -> Arrays.equals(reply, request)).single();
  }
}
