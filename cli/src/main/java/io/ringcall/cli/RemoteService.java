package io.ringcall.cli;

import io.ringcall.Dialect;
import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.client.DeviceInterceptor;
import io.ringcall.client.RemoteFunction;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.config.Values;
import io.ringcall.internal.transport.Transports;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import reactor.core.publisher.Mono;

/** The service at an address that the user typed. No wait here outlasts its {@code timeout}. */
final class RemoteService implements AutoCloseable {
  final Device device;
  final Duration timeout;
  final boolean isPlain;

  RemoteService(String address, Options options, DeviceInterceptor... interceptors) {
    Settings settings = Settings.forDevice(Transports.locate(address), options);
    this.timeout = settings.get(io.ringcall.internal.config.Option.TIMEOUT);
    this.isPlain = settings.dialect() == Dialect.PLAIN;
    Device.Builder builder = Device.builder(address).options(options);
    List.of(interceptors).forEach(builder::interceptor);
    this.device = builder.build();
  }

  RemoteService(String address) {
    this(address, Options.defaults());
  }

  void awaitConnection() {
    device.ready().timeout(timeout, Mono.error(this::unreachable)).block();
  }

  List<RemoteFunction> functions() {
    return Objects.requireNonNull(
        device.functions().timeout(timeout, Mono.error(this::unreachable)).block());
  }

  private CommandFailure unreachable() {
    String why =
        device.stats().connectionError().map(Log::describe).orElse("it is still connecting");
    return new CommandFailure(
        "cannot reach %s within %s (timeout): %s"
            .formatted(device, Values.format(timeout.toNanos()), why));
  }

  @Override
  public void close() {
    device.close();
  }
}
