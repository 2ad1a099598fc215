package io.ringcall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.contract.Released;
import io.ringcall.contract.StreamedArgumentsContract;
import io.ringcall.server.IncomingCall;
import io.ringcall.server.Server;
import io.ringcall.server.ServerInterceptor;
import io.ringcall.server.Service;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

/** What the last release lacks fails with an error that says so, or does it no harm. */
class ReleasedStreamsTest extends Ends {
  private static final String LOOPBACK = "tcp://127.0.0.1:0";

  @Test
  void aReleasedServiceIsNeverSentWhatItLacks() throws IOException {
    try (Run service = Run.process(Released.commandLine("serve", LOOPBACK + "?liveness=1m"))) {
      Device device = ready(deviceAt(service.awaitLine("listening on (\\S+)"), ""));
      AtomicInteger subscriptions = new AtomicInteger();
      Flux<Integer> items = Flux.just(1).doOnSubscribe(on -> subscriptions.incrementAndGet());

      expectLack(device.call(StreamedArgumentsContract.NUMBERS, 0, items), "streamed arguments");
      expectLack(device.stream(StreamedArgumentsContract.NUMBERS, 0, items), "streamed arguments");
      Device bounded = device.withStreamTimeout(PATIENCE);
      expectLack(bounded.stream(ECHO, bytes(1)), "deadlines on streams");

      assertThat(subscriptions).hasValue(0);
      assertThat(bounded.call(ECHO, bytes(9)).block(PATIENCE)).isEqualTo(bytes(9));
      assertThat(device.stats().reconnections()).isZero();
    }
  }

  @Test
  void aReleasedCallerIsUnharmedByReplyMetadata() throws IOException {
    ServerInterceptor stamping =
        new ServerInterceptor() {
          @Override
          public <R> Flux<R> intercept(IncomingCall call, Flux<R> next) {
            call.putReplyHeader("shard", "3");
            call.sendReplyHeaders();
            call.putReplyTrailer("cost", "x".repeat(8000));
            return next;
          }
        };
    Service service = basics().handleStream(HELD, n -> Flux.range(0, n)).build();
    Server server =
        track(serverAt(LOOPBACK, "").interceptor(stamping).bind(service).block(PATIENCE));
    String address = server.address() + "?timeout=1m&liveness=1m";

    assertThat(
            Run.process(Released.commandLine("call", address, "same", "7", "--repeat=2")).lines())
        .containsExactly("7", "7");
    assertThat(Run.process(Released.commandLine("call", address, "held", "2")).lines())
        .containsExactly("0", "1");
  }

  private static void expectLack(Publisher<?> call, String feature) {
    expectFailure(call, Reason.PROTOCOL, false, "does not support " + feature, "0.2.0");
  }
}
