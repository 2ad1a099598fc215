package io.ringcall.benchmarks.duel;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationHandler.FirstMatchingCompositeObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.client.DeviceInterceptor;
import io.ringcall.client.OutgoingCall;
import io.ringcall.micrometer.RingcallObservations;
import io.ringcall.server.IncomingCall;
import io.ringcall.server.Server;
import io.ringcall.server.ServerInterceptor;
import io.ringcall.server.Service;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One service behind three servers, and a device for each: bare, intercepted and metered. */
public final class RingcallEnds {
  static final DeviceFunction<byte[], byte[]> ECHO =
      DeviceFunction.of("echo", Codec.bytes(), Codec.bytes());

  /** The service's view of the function that {@link PlainEcho} calls. */
  public interface ReactiveEcho {
    Mono<byte[]> echoTyped(byte[] bytes);
  }

  /** Blocks its caller. The device warns once that the service has another interface. */
  public interface PlainEcho {
    byte[] echoTyped(byte[] bytes);
  }

  private RingcallEnds() {}

  static void serve(String dir) {
    Service service =
        Service.builder()
            .handleNow(ECHO, bytes -> bytes)
            .add(ReactiveEcho.class, Mono::just)
            .add(Shop.class, new EchoingShop())
            .build();
    Server.bind(address("bare", dir), service).block();
    Server.builder(address("intercepted", dir)).interceptor(new ServerPass()).bind(service).block();
    Server.builder(address("metered", dir))
        .interceptor(RingcallObservations.forServer(observations()))
        .bind(service)
        .block();
  }

  static Device bare(String dir) {
    return Device.at(address("bare", dir));
  }

  static Device intercepted(String dir) {
    return Device.builder(address("intercepted", dir)).interceptor(new DevicePass()).build();
  }

  static Device metered(String dir) {
    return Device.builder(address("metered", dir))
        .interceptor(RingcallObservations.forDevice(observations(), "duel"))
        .build();
  }

  private static String address(String name, String dir) {
    return "shm://" + name + "?dir=" + dir;
  }

  /** What the starter finds in an application that has Actuator and no tracing. */
  private static ObservationRegistry observations() {
    MeterRegistry meters = new SimpleMeterRegistry();
    ObservationRegistry registry = ObservationRegistry.create();
    registry
        .observationConfig()
        .observationHandler(
            new FirstMatchingCompositeObservationHandler(
                DefaultMeterObservationHandler.builder(meters).build()));
    return registry;
  }

  private static final class EchoingShop implements Shop {
    @Override
    public Mono<Order> place(Order order) {
      return Mono.just(order);
    }

    @Override
    public Flux<Long> count(int items) {
      return Flux.range(0, items).map(Long::valueOf);
    }
  }

  private static final class ServerPass implements ServerInterceptor {
    @Override
    public <R> Flux<R> intercept(IncomingCall call, Flux<R> next) {
      return next;
    }
  }

  private static final class DevicePass implements DeviceInterceptor {
    @Override
    public <R> Flux<R> intercept(OutgoingCall call, Flux<R> next) {
      return next;
    }
  }
}
