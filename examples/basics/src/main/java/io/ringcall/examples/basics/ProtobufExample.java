package io.ringcall.examples.basics;

import io.ringcall.client.Device;
import io.ringcall.examples.basics.proto.Quote;
import io.ringcall.examples.basics.proto.QuoteRequest;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import reactor.core.publisher.Mono;

/** Sends the messages of {@code quotes.proto} through an interface. They need no codec. */
public final class ProtobufExample {
  public interface Quotes {
    Mono<Quote> quote(QuoteRequest request);
  }

  static final Service SERVICE = Service.of(Quotes.class, ProtobufExample::quote);

  private static final long CENTS_EACH = 14;

  private ProtobufExample() {}

  public static void main(String[] args) {
    try (Server server = Server.bind("tcp://127.0.0.1:0", SERVICE).blockOptional().orElseThrow();
        Device device = Device.at(server.address())) {
      QuoteRequest request = QuoteRequest.newBuilder().setItem("ring").setQuantity(3).build();
      Quote quote = device.proxy(Quotes.class).quote(request).blockOptional().orElseThrow();
      System.out.println(quote.getItem() + ": " + quote.getTotalCents() + " cents");
    }
  }

  private static Mono<Quote> quote(QuoteRequest request) {
    long total = CENTS_EACH * Integer.toUnsignedLong(request.getQuantity());
    return Mono.just(Quote.newBuilder().setItem(request.getItem()).setTotalCents(total).build());
  }
}
