package io.ringcall.examples.basics;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.examples.basics.ProtobufExample.Quotes;
import io.ringcall.examples.basics.proto.Quote;
import io.ringcall.examples.basics.proto.QuoteRequest;
import io.ringcall.testkit.RingcallExtension;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.test.StepVerifier;

class ProtobufExampleTest {
  @RegisterExtension final RingcallExtension ringcall = new RingcallExtension();

  private final Device device = ringcall.serve(ProtobufExample.SERVICE);

  private final Quotes quotes = device.proxy(Quotes.class);

  @Test
  void carriesMessagesBothWays() {
    String item = "larger than a slot ".repeat(1000);
    StepVerifier.create(
            quotes.quote(QuoteRequest.newBuilder().setItem(item).setQuantity(3).build()))
        .expectNext(Quote.newBuilder().setItem(item).setTotalCents(42).build())
        .verifyComplete();
  }

  @Test
  void carriesAMessageOfNoBytes() {
    StepVerifier.create(quotes.quote(QuoteRequest.getDefaultInstance()))
        .expectNext(Quote.getDefaultInstance())
        .verifyComplete();
  }

  record Basket(byte id, List<QuoteRequest> requests) {}

  interface Baskets {
    Basket echo(Basket basket);
  }

  @Test
  void carriesMessagesInsideARecord() {
    QuoteRequest request = QuoteRequest.newBuilder().setItem("ring").build();
    Basket basket =
        new Basket((byte) 1, List.of(request, QuoteRequest.getDefaultInstance(), request));
    assertThat(ringcall.proxy(Baskets.class, same -> same).echo(basket)).isEqualTo(basket);
  }

  @Test
  void refusesBytesThatAreNoMessage() {
    DeviceFunction<byte[], byte[]> raw = DeviceFunction.of("quote", Codec.bytes(), Codec.bytes());
    StepVerifier.create(device.call(raw, new byte[] {-1}))
        .verifyErrorMatches(
            e -> e instanceof DeviceCallException d && d.reason() == Reason.BAD_ARGUMENTS);
  }
}
