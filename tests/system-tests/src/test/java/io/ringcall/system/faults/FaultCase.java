package io.ringcall.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException;
import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Signal;

/** What the fault tests share. They mostly wait, so they run side by side. */
@Tag("faults")
@EnabledOnOs(OS.LINUX)
@Execution(ExecutionMode.CONCURRENT)
abstract class FaultCase extends Ends {
  /** So that only the tests that are about time depend on it. */
  static final String PATIENT = "timeout=90s&liveness=90s&handshake-timeout=90s";

  @AutoClose final Site site = new Site();

  /** A server in this JVM. */
  final Server serveHere(Carrier carrier, Service service, String options) {
    return serveHere(carrier, Site.freeAddress(carrier), service, options);
  }

  final Server serveHere(Carrier carrier, String address, Service service, String options) {
    return track(
        Server.bind(site.forServer(carrier, address, PATIENT, options), service).block(PATIENCE));
  }

  /** A server in a child JVM. Returns its address. */
  final String serveIn(Child child, Carrier carrier, String options) {
    return child.serve(site.forServer(carrier, Site.freeAddress(carrier), PATIENT, options));
  }

  /** A device that may not be connected yet. */
  final Device deviceFor(Carrier carrier, String address, String options) {
    return track(Device.at(site.forCaller(carrier, address, PATIENT, options)));
  }

  final Device dial(Carrier carrier, String address, String options) {
    return ready(Device.builder(site.forCaller(carrier, address, PATIENT, options)));
  }

  static <T> DeviceCallException errorOf(CompletableFuture<T> call) {
    Signal<T> end = Mono.fromFuture(call).materialize().block(PATIENCE);
    assertThat(end.getThrowable()).as("the end, %s", end).isInstanceOf(DeviceCallException.class);
    return (DeviceCallException) end.getThrowable();
  }

  /** Makes a call time out in flight. A crowded machine may time it out unsent, so it repeats. */
  static DeviceCallException timeOutInFlight(Device device) {
    Mono<Integer> hasty = device.withTimeout(Duration.ofMillis(100)).call(HELD, 1);
    return await().until(() -> errorOf(hasty.toFuture()), DeviceCallException::mayHaveRun);
  }
}
