package io.ringcall.spring;

import static io.ringcall.spring.Contexts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException;
import io.ringcall.client.Device;
import io.ringcall.contract.Gate;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import io.ringcall.spring.BeansTest.Calculator;
import io.ringcall.spring.BeansTest.Sums;
import io.ringcall.spring.BeansTest.User;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.availability.ApplicationAvailabilityAutoConfiguration;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.ReadinessState;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

/** Applications with no web server. */
class LifecycleTest {
  private static final Pattern OPTIONAL =
      Pattern.compile(
          "spring-web|spring-boot-(?!\\d|autoconfigure|starter)[^/]*jar|micrometer-(core|tracing|jakarta)"
              + "|micrometer/target|ringcall-micrometer|reactor-netty");

  public interface Held {
    Mono<Integer> hold(int value);
  }

  @Test
  void closingRefusesReadinessAndNewCallsAndLetsARunningOneFinish() {
    Gate gate = new Gate();
    Contexts.bare()
        .withConfiguration(AutoConfigurations.of(ApplicationAvailabilityAutoConfiguration.class))
        .withBean(ServiceCustomizer.class, () -> service -> service.add(Held.class, gate::handle))
        .withBean(Sums.class)
        .withPropertyValues("ringcall.server.address=tcp://127.0.0.1:0", "ringcall.server.grace=1m")
        .run(
            context -> {
              String address = Contexts.boundAddress(context);
              ApplicationAvailability availability = context.getBean(ApplicationAvailability.class);
              AvailabilityChangeEvent.publish(context, ReadinessState.ACCEPTING_TRAFFIC);
              try (Device device = Device.at(address + "?timeout=1m")) {
                CompletableFuture<Integer> running = device.proxy(Held.class).hold(7).toFuture();
                gate.awaitArrivals(1);

                CompletableFuture<Void> closing = CompletableFuture.runAsync(context::close);
                await().until(() -> !device.stats().connected());
                assertThat(availability.getReadinessState())
                    .isEqualTo(ReadinessState.REFUSING_TRAFFIC);
                StepVerifier.create(
                        device
                            .withTimeout(Duration.ofMillis(50))
                            .proxy(Calculator.class)
                            .addThem(1, 2))
                    .verifyErrorMatches(e -> !((DeviceCallException) e).mayHaveRun());
                assertThat(closing).isNotDone();

                gate.open();
                assertThat(running.get()).isEqualTo(7);
                closing.get();
              }
              Server.bind(address, Service.builder().build()).block().close();
            });

    await()
        .untilAsserted(
            () ->
                assertThat(Thread.getAllStackTraces().keySet())
                    .map(Thread::getName)
                    .noneMatch(name -> name.matches("ringcall-(keep-alive|tcp).*")));
  }

  @Test
  void aStoppedContextStartsAgain() {
    Contexts.callingItself()
        .withBean(Sums.class)
        .withBean(User.class)
        .run(
            context -> {
              context.stop();
              context.start();
              Mono<Integer> sum = context.getBean(User.class).calculator().addThem(1, 2);
              await().ignoreExceptions().until(() -> sum.block() == 3);
            });
  }

  @Test
  void aServerOutlivesMainAndNeedsNoOptionalLibrary(@TempDir Path folder) throws Exception {
    String classPath =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !OPTIONAL.matcher(entry).find())
            .collect(Collectors.joining(File.pathSeparator));
    Path log = folder.resolve("log");
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                classPath,
                ServerOnly.class.getName(),
                "--ringcall.server.address=tcp://127.0.0.1:0")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      await().until(() -> !child.isAlive() || Files.readString(log).contains("main has ended"));
      Matcher listening = Pattern.compile("listening on (\\S+)").matcher(Files.readString(log));
      assertThat(listening.find()).as(Files.readString(log)).isTrue();
      try (Device device = Device.at(listening.group(1) + "?timeout=1m")) {
        assertThat(device.proxy(ServerOnly.Echo.class).echo(7).block()).isEqualTo(7);
      }
      child.destroy();
      await().until(() -> !child.isAlive());
    } finally {
      child.destroyForcibly();
    }
  }
}
