package io.ringcall.spring;

import org.awaitility.Awaitility;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import reactor.core.publisher.Mono;

/** An application for a child JVM, in which only the starter can keep the JVM alive. */
@EnableAutoConfiguration
public class ServerOnly {
  public interface Echo {
    Mono<Integer> echo(int value);
  }

  @Bean
  @RingcallService
  Echo echo() {
    return Mono::just;
  }

  public static void main(String[] arguments) {
    SpringApplication.run(ServerOnly.class, arguments);
    Thread main = Thread.currentThread();
    Thread witness =
        new Thread(
            () -> {
              Awaitility.await().pollInSameThread().until(() -> !main.isAlive());
              System.out.println("main has ended");
            });
    witness.setDaemon(true);
    witness.start();
  }
}
