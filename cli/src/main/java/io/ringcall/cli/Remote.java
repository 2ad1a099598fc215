package io.ringcall.cli;

import io.ringcall.DeviceFunction;
import io.ringcall.Dialect;
import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.client.RemoteFunction;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Location;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.config.Values;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import reactor.core.publisher.Mono;

/** The service at an address that the user typed. No wait here outlasts its {@code timeout}. */
final class Remote implements AutoCloseable {
  private static final DeviceFunction<byte[], byte[]> PROBE = BuiltIns.raw("ringcall.probe");

  final Device device;
  final Duration timeout;
  final boolean isPlain;

  Remote(String address, Options options) {
    Settings settings = Settings.forDevice(Location.parse(address), options);
    this.timeout = settings.get(io.ringcall.internal.config.Option.TIMEOUT);
    this.isPlain = settings.dialect() == Dialect.PLAIN;
    this.device = Device.at(address, options);
  }

  Remote(String address) {
    this(address, Options.defaults());
  }

  void awaitConnection() {
    device.ready().timeout(timeout, unreachable()).block();
  }

  List<RemoteFunction> functions() {
    return Objects.requireNonNull(device.functions().timeout(timeout, unreachable()).block());
  }

  /** A device gives its last connection error only as the cause of a call that it never sent. */
  private <T> Mono<T> unreachable() {
    return device
        .withTimeout(Duration.ofNanos(1000))
        .call(PROBE, new byte[0])
        .then(Mono.<String>empty())
        .onErrorResume(error -> Mono.justOrEmpty(error.getCause()).map(Log::describe))
        .defaultIfEmpty("the connection is still being made")
        .flatMap(
            why ->
                Mono.error(
                    new CommandFailure(
                        "cannot reach %s within %s (timeout): %s"
                            .formatted(device, Values.format(timeout.toNanos()), why))));
  }

  @Override
  public void close() {
    device.close();
  }
}
