package io.ringcall.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.ringcall.Codec;
import io.ringcall.CodecRegistry;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.Options;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.contract.Ends;
import io.ringcall.contract.Gate;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** What a device does whatever the transport. */
class DeviceTest extends Ends {
  private final Gate gate = new Gate();
  private final Service service =
      basics()
          .handle(HELD, gate::handle)
          .handleStream(intFunction("count"), n -> Flux.range(0, n))
          .build();

  interface Doubler {
    Mono<Integer> same(int value);

    default Mono<Integer> twice(int value) {
      return same(value).map(n -> 2 * n);
    }
  }

  interface Resolver {
    Mono<Path> resolve(Path base, String path);
  }

  @Test
  void aProxyRunsDefaultAndObjectMethodsItself() {
    Device device = pair(service, "");
    Doubler doubler = device.proxy(Doubler.class);

    expect(doubler.twice(21), 42);
    assertThat(doubler)
        .hasToString("Doubler on " + device)
        .isNotEqualTo(device.proxy(Doubler.class));
    assertThat(List.of(doubler)).contains(doubler);
  }

  @Test
  void aTypeTravelsOnlyWithACodec() {
    Codec<Path> paths =
        new Codec<>() {
          @Override
          public void encode(Path value, PayloadWriter out) {
            out.writeString(value.toString());
          }

          @Override
          public Path decode(PayloadReader in) {
            return Path.of(in.readString());
          }
        };
    CodecRegistry codecs = CodecRegistry.empty().with(Path.class, paths);
    Resolver real = (base, path) -> Mono.just(base.resolve(path));
    Server server = serve(Service.builder().add(Resolver.class, real).codecs(codecs).build(), "");

    expect(
        ready(deviceAt(server.address(), "").codecs(codecs))
            .proxy(Resolver.class)
            .resolve(Path.of("/b/"), "c"),
        Path.of("/b/c"));
    Device bare = connect(server, "");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> bare.proxy(Resolver.class))
        .withMessageContaining("resolve");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Service.of(Resolver.class, real))
        .withMessageContaining("resolve");
  }

  @Test
  void twoNamesWithOneIdFailWhenTheServiceIsBuilt() {
    Service.Builder colliding =
        Service.builder()
            .handleNow(intFunction("costarring"), n -> n)
            .handleNow(intFunction("liquid"), n -> n);

    assertThatIllegalArgumentException()
        .isThrownBy(colliding::build)
        .withMessageContainingAll("costarring", "liquid");
  }

  @Test
  void aNameThatSharesItsIdWithTheServicesIsNotCalled() {
    Device device = pair(Service.builder().handleNow(intFunction("liquid"), n -> n).build(), "");

    expectFailure(device.call(intFunction("costarring"), 1), Reason.BAD_ARGUMENTS, false, "liquid");
  }

  @Test
  void deadlinesFollowTheInjectedClockAndTheNearestTimeoutSetting() {
    AtomicLong clock = new AtomicLong();
    Device device =
        track(
            Device.builder("local://nobody?timeout=3h")
                .options(Options.builder().clock(clock::get).build())
                .timeout("held", Duration.ofHours(2))
                .build());
    List<CompletableFuture<Integer>> calls =
        List.of(
            device.withTimeout(Duration.ofHours(1)).call(HELD, 1).toFuture(),
            device.call(HELD, 2).toFuture(),
            device.call(SAME, 3).toFuture());

    for (int i = 0; i < calls.size(); i++) {
      assertThat(calls.get(i)).isNotDone();
      clock.addAndGet(Duration.ofHours(1).toNanos() + 1_000_000);
      expectFailure(Mono.fromFuture(calls.get(i)), Reason.TIMEOUT, false, 3600 * (i + 1) + "s");
    }
  }

  @Test
  void emitsOnTheGivenScheduler() {
    Device device =
        ready(deviceAt(serve(service, "").address(), "").emitOn(Schedulers.boundedElastic()));
    Flux<Integer> results =
        Flux.concat(
            device.call(SAME, 1),
            device.callEach(SAME, Flux.range(0, 100)),
            device.stream(intFunction("count"), 100));

    assertThat(results.map(n -> Thread.currentThread().getName()).collectList().block(PATIENCE))
        .hasSize(201)
        .allMatch(name -> name.startsWith("boundedElastic"));
  }

  @Test
  void aCodecMayItselfMakeACall() {
    Device device = pair(service, "");
    List<Integer> nested = new CopyOnWriteArrayList<>();
    Codec<Integer> chatty =
        new Codec<>() {
          @Override
          public void encode(Integer value, PayloadWriter out) {
            out.writeInt(value);
            device.call(SAME, -value).subscribe(nested::add);
          }

          @Override
          public Integer decode(PayloadReader in) {
            return in.readInt();
          }
        };

    expect(device.call(DeviceFunction.of("same", chatty, chatty), 7), 7);
    until(() -> nested.equals(List.of(-7)));
  }

  @Test
  void spreadsCallersOverAServersLoops() {
    DeviceFunction<Void, String> thread =
        DeviceFunction.of("thread", Codec.none(), Codec.of(String.class));
    Server server =
        serve(
            Service.builder().handleNow(thread, none -> Thread.currentThread().getName()).build(),
            "loops=2&loop=two");

    assertThat(
            Flux.range(0, 4).map(i -> connect(server, "")).collectList().block().stream()
                .map(device -> device.call(thread).block(PATIENCE)))
        .containsOnly("ringcall-local-two", "ringcall-local-two-1");
  }
}
