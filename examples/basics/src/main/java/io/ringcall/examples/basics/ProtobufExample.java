package io.ringcall.examples.basics;

import io.ringcall.CodecRegistry;
import io.ringcall.client.Device;
import io.ringcall.examples.basics.proto.Quote;
import io.ringcall.examples.basics.proto.QuoteRequest;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import reactor.core.publisher.Mono;

/** Sends the messages of {@code quotes.proto} through an interface. */
public final class ProtobufExample {
  public interface Quotes {
    Mono<Quote> quote(QuoteRequest request);
  }

  /** Both ends need the same. */
  static final CodecRegistry CODECS =
      CodecRegistry.empty()
          .with(QuoteRequest.class, new ProtobufCodec<>(QuoteRequest.parser()))
          .with(Quote.class, new ProtobufCodec<>(Quote.parser()));

  static final Service SERVICE =
      Service.builder().codecs(CODECS).add(Quotes.class, ProtobufExample::quote).build();

  private static final long CENTS_EACH = 14;

  private ProtobufExample() {}

  public static void main(String[] args) {
    try (Server server = Server.bind("tcp://127.0.0.1:0", SERVICE).blockOptional().orElseThrow();
        Device device = Device.builder(server.address()).codecs(CODECS).build()) {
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
