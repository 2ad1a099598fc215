package io.ringcall.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.observation.ObservationRegistry;
import io.ringcall.Codec;
import io.ringcall.CodecRegistry;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.client.DeviceInterceptor;
import io.ringcall.micrometer.DeviceCallConvention;
import io.ringcall.server.IncomingCall;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import reactor.core.publisher.Mono;

class CustomizersTest {
  public interface Mirror {
    Mono<StringBuilder> metadata();
  }

  record Clients(@RingcallClient("self") Mirror self, @RingcallClient("order-book") Mirror book) {}

  static class Beans {
    @Bean
    @RingcallService
    Mirror mirror() {
      return () ->
          Mono.deferContextual(
              context ->
                  Mono.just(
                      new StringBuilder()
                          .append(new TreeMap<>(IncomingCall.from(context).metadata()))
                          .append(context.getOrDefault("mark", ""))));
    }

    @Bean
    CodecRegistry codecs() {
      return CodecRegistry.empty()
          .with(
              StringBuilder.class,
              new Codec<StringBuilder>() {
                @Override
                public void encode(StringBuilder value, PayloadWriter out) {
                  Codec.of(String.class).encode(value.toString(), out);
                }

                @Override
                public StringBuilder decode(PayloadReader in) {
                  return new StringBuilder(Codec.of(String.class).decode(in));
                }
              });
    }

    @Bean
    @ForDevices("orderBook")
    DeviceInterceptor limited() {
      return putting("limited", "yes");
    }

    @Bean
    DeviceCustomizer everyDevice() {
      return (name, device) -> device.interceptor(putting("name", name));
    }

    @Bean
    @ForDevices("self")
    DeviceCustomizer oneDevice() {
      return (name, device) -> device.interceptor(putting("chosen", "yes"));
    }

    @Bean
    ServerCustomizer marking() {
      return server ->
          server.interceptor(
              (call, next) -> next.contextWrite(context -> context.put("mark", "!")));
    }
  }

  @Test
  void reachTheBuildersThatTheyAreFor() {
    Contexts.callingItself()
        .withPropertyValues(
            "ringcall.devices.order-book.address=${ringcall.server.address}?timeout=1m")
        .withUserConfiguration(Beans.class, Clients.class)
        .run(
            context -> {
              Clients clients = context.getBean(Clients.class);
              assertThat(clients.self().metadata().block()).hasToString("{chosen=yes, name=self}!");
              assertThat(clients.book().metadata().block())
                  .hasToString("{limited=yes, name=order-book}!");
            });
  }

  @Test
  void conventionBeansNameTheObservations() {
    List<String> names = new CopyOnWriteArrayList<>();
    ObservationRegistry registry = ObservationRegistry.create();
    registry
        .observationConfig()
        .observationHandler(context -> true)
        .observationPredicate((name, context) -> names.add(name));
    DeviceCallConvention ofDevices =
        new DeviceCallConvention() {
          @Override
          public String getName() {
            return "rpc.client";
          }
        };
    Contexts.callingItself()
        .withUserConfiguration(BeansTest.Sums.class, BeansTest.User.class)
        .withBean(ObservationRegistry.class, () -> registry)
        .withBean(DeviceCallConvention.class, () -> ofDevices)
        .run(context -> context.getBean(BeansTest.User.class).calculator().addThem(1, 2).block());

    assertThat(names).containsExactly("rpc.client", "ringcall.server.calls");
  }

  private static DeviceInterceptor putting(String key, String value) {
    return DeviceInterceptor.of(
        (call, next) -> {
          call.putMetadata(key, value);
          return next;
        });
  }
}
