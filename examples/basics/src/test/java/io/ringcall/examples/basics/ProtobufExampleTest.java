package io.ringcall.examples.basics;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.examples.basics.ProtobufExample.Quotes;
import io.ringcall.examples.basics.proto.Quote;
import io.ringcall.examples.basics.proto.QuoteRequest;
import io.ringcall.testkit.RingcallExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.test.StepVerifier;

class ProtobufExampleTest {
  @RegisterExtension final RingcallExtension ringcall = new RingcallExtension();

  private final Device device =
      ringcall.serve(
          ProtobufExample.SERVICE,
          Options.defaults(),
          builder -> builder.codecs(ProtobufExample.CODECS));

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

  @Test
  void refusesBytesThatAreNoMessage() {
    DeviceFunction<byte[], byte[]> raw = DeviceFunction.of("quote", Codec.bytes(), Codec.bytes());
    StepVerifier.create(device.call(raw, new byte[] {-1}))
        .verifyErrorMatches(
            e -> e instanceof DeviceCallException d && d.reason() == Reason.BAD_ARGUMENTS);
  }
}
