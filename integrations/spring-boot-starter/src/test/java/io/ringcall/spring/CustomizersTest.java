package io.ringcall.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.CodecRegistry;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.client.DeviceInterceptor;
import io.ringcall.client.OutgoingCall;
import io.ringcall.server.IncomingCall;
import io.ringcall.server.ServerInterceptor;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import reactor.core.publisher.Flux;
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
              new ServerInterceptor() {
                @Override
                public <R> Flux<R> intercept(IncomingCall call, Flux<R> next) {
                  return next.contextWrite(context -> context.put("mark", "!"));
                }
              });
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

  private static DeviceInterceptor putting(String key, String value) {
    return new DeviceInterceptor() {
      @Override
      public <R> Flux<R> intercept(OutgoingCall call, Flux<R> next) {
        call.putMetadata(key, value);
        return next;
      }
    };
  }
}
