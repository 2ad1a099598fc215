package io.ringcall.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.FireAndForget;
import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.client.DeviceInterceptor;
import io.ringcall.client.OutgoingCall;
import io.ringcall.internal.link.LinkProbe;
import io.ringcall.internal.link.LinkRig;
import io.ringcall.internal.wire.Feature;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.server.IncomingCall;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

/** Plays each end of a session of version 1 against today's other end, byte for byte. */
class RecordedSessionTest extends Ends {
  private static final DeviceFunction<Integer, Integer> COUNT = intFunction("count");
  private static final DeviceFunction<Integer, Integer> FAIL = intFunction("fail");
  private static final DeviceFunction.WithItems<Integer, Integer, Integer> TAKE =
      intFunction("take").withItems(Codec.of(Integer.class));
  private static final String STREAMS = "native-v1-streams.txt";
  private static final String COST = "x".repeat(40);
  private static final Options STOPPED_CLOCK = Options.builder().clock(() -> 0).build();

  private final AtomicInteger framesPlayed = new AtomicInteger();

  interface Notes {
    @FireAndForget
    Mono<Void> note(int value);
  }

  @Test
  void theServiceAnswersARecordedCaller() throws Exception {
    Service service =
        basics()
            .handle(HELD, n -> Mono.never())
            .handleStream(COUNT, n -> Flux.range(0, n))
            .handle(
                FAIL,
                status ->
                    Mono.deferContextual(
                        context ->
                            Mono.error(
                                DeviceCallException.withStatus(
                                    status, IncomingCall.from(context).metadata().get("why")))))
            .handleNow(DeviceFunction.of("note", Codec.of(Integer.class), Codec.none()), n -> null)
            .build();
    Server server =
        track(Server.builder(listenAddress()).options(STOPPED_CLOCK).bind(service).block(PATIENCE));
    List<String> frames = recording();

    try (LinkRig rig = new LinkRig()) {
      LinkProbe caller = rig.connect(server.address());
      play(frames.subList(0, frames.size() - 2), 'C', caller);
      server.closeGracefully().subscribe();
      play(frames.subList(frames.size() - 2, frames.size()), 'C', caller);
      caller.awaitClosed();
    }
  }

  @Test
  void theCallerTalksToARecordedService() throws Exception {
    try (LinkRig rig = new LinkRig()) {
      LinkRig.Served served = rig.listen(listenAddress());
      FutureTask<Void> service = playService(recording(), served);
      Device device =
          ready(
              Device.builder(served.address() + "?slots=1&slot-size=64&max-streams=1")
                  .options(STOPPED_CLOCK)
                  .interceptor(new SayWhy()));
      byte[] counting = new byte[41];
      for (int i = 0; i < counting.length; i++) {
        counting[i] = (byte) i;
      }

      expect(device.call(SAME, 42), 42);
      assertThat(device.call(ECHO, counting).block(PATIENCE)).isEqualTo(counting);
      expectFailure(device.call(FAIL, 7), Reason.HANDLER_FAILED, true, "test (status 7)");
      until(() -> firstCancel() - 1 == framesPlayed.get());
      Disposable held = device.withTimeout(Duration.ofHours(2)).call(HELD, 1).subscribe();
      until(() -> firstCancel() == framesPlayed.get());
      held.dispose();
      expect(device.proxy(Notes.class).note(5));
      StepVerifier.create(device.stream(COUNT, 2), 1)
          .expectNext(0)
          .thenRequest(5)
          .expectNext(1)
          .expectComplete()
          .verify(PATIENCE);
      service.get();
      device.close();
    }
  }

  @Test
  void theServiceAnswersRecordedStreams() throws Exception {
    Service service = Service.builder().handleStream(TAKE, RecordedSessionTest::take).build();
    Server server =
        track(Server.builder(listenAddress()).options(STOPPED_CLOCK).bind(service).block(PATIENCE));
    try (LinkRig rig = new LinkRig()) {
      play(recording(STREAMS), 'C', rig.connect(server.address()));
    }
  }

  @Test
  void theCallerStreamsToARecordedService() throws Exception {
    List<OutgoingCall> calls = new CopyOnWriteArrayList<>();
    DeviceInterceptor noting =
        new DeviceInterceptor() {
          @Override
          public <R> Flux<R> intercept(OutgoingCall call, Flux<R> next) {
            calls.add(call);
            return next;
          }
        };
    try (LinkRig rig = new LinkRig()) {
      LinkRig.Served served = rig.listen(listenAddress());
      FutureTask<Void> service = playService(recording(STREAMS), served);
      Device device =
          ready(
              Device.builder(served.address() + "?slots=1&slot-size=64&max-streams=1")
                  .options(STOPPED_CLOCK)
                  .interceptor(noting));

      expect(device.withStreamTimeout(Duration.ofHours(2)).stream(TAKE, 2, Flux.just(7)), 7);
      assertThat(calls.get(0).replyHeaders()).isEqualTo(Map.of("shard", "3"));
      assertThat(calls.get(0).replyTrailers()).isEqualTo(Map.of("cost", COST));
      AtomicInteger cancels = new AtomicInteger();
      Flux<Integer> endless =
          Flux.<Integer>never().startWith(7).doOnCancel(cancels::incrementAndGet);
      StepVerifier.create(device.stream(TAKE, 1, endless))
          .expectNext(7)
          .then(() -> until(() -> cancels.get() == 1))
          .thenCancel()
          .verify(PATIENCE);
      until(() -> device.stats().streams() == 0);
      StepVerifier.create(device.stream(TAKE, 3, Flux.error(new IOException("on purpose"))))
          .expectError(IOException.class)
          .verify(PATIENCE);
      service.get();
      device.close();
    }
  }

  private static Flux<Integer> take(int count, Flux<Integer> items) {
    return Flux.deferContextual(
        context -> {
          if (count == 2) {
            IncomingCall.from(context).putReplyHeader("shard", "3");
            IncomingCall.from(context).putReplyTrailer("cost", COST);
          }
          return count == 1 ? items.take(1).concatWith(Mono.never()) : items.take(count);
        });
  }

  private FutureTask<Void> playService(List<String> frames, LinkRig.Served served) {
    FutureTask<Void> service =
        new FutureTask<>(
            () -> {
              play(frames, 'S', served.nextLink());
              return null;
            });
    new Thread(service).start();
    return service;
  }

  private void play(List<String> frames, char ourEnd, LinkProbe link) throws InterruptedException {
    for (String frame : frames) {
      String hex = frame.substring(1).replace(" ", "");
      if (frame.charAt(0) == ourEnd) {
        link.send(HexFormat.of().parseHex(hex));
      } else {
        assertThat(HexFormat.of().formatHex(link.take())).isEqualTo(offeringFeatures(hex));
      }
      framesPlayed.incrementAndGet();
    }
  }

  /** Today's HELLO is the recorded one, with the bits of the features that have come since. */
  private static String offeringFeatures(String hex) {
    ByteBuffer frame = ByteBuffer.wrap(HexFormat.of().parseHex(hex)).order(ByteOrder.LITTLE_ENDIAN);
    if (NativeFrame.type(frame, 0) == NativeFrame.HELLO) {
      frame.putInt(NativeFrame.HEADER_LENGTH + Integer.BYTES, Feature.ALL);
    }
    return HexFormat.of().formatHex(frame.array());
  }

  private static int firstCancel() throws IOException {
    return (int) recording().stream().takeWhile(frame -> !frame.contains(" 08000000 ")).count();
  }

  private static List<String> recording() throws IOException {
    return recording("native-v1.txt");
  }

  private static List<String> recording(String file) throws IOException {
    try (InputStream in = RecordedSessionTest.class.getResourceAsStream(file)) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> line.matches("[CS] .*"))
          .toList();
    }
  }

  private static final class SayWhy implements DeviceInterceptor {
    @Override
    public <R> Flux<R> intercept(OutgoingCall call, Flux<R> next) {
      if (call.function().equals("fail")) {
        call.putMetadata("why", "test");
      }
      return next;
    }
  }
}
