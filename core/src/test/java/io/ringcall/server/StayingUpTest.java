package io.ringcall.server;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.Options;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.client.Device;
import io.ringcall.client.DeviceInterceptor;
import io.ringcall.client.OutgoingCall;
import io.ringcall.contract.Ends;
import io.ringcall.contract.Logged;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.loop.LostLoops;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.Scannable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Overload, floods of failures, a lost loop, and what shared threads inherit, on local://. */
class StayingUpTest extends Ends {
  private static final DeviceFunction<Integer, Integer> BLOCKING = intFunction("blocking");

  private final Map<String, ClassLoader> loaders = new ConcurrentHashMap<>();

  @Test
  void likeFailuresAreLoggedOnceWithTheirTraceAndThenCounted() {
    Service failing = Service.builder().handleNow(SAME, value -> 1 / value).build();
    try (Logged logged = new Logged()) {
      Server server = serve(failing, "");
      Device device = ready(deviceAt(server.address(), "").interceptor(new Tracing()));

      Flux.range(0, 500).flatMap(i -> device.call(SAME, 0).onErrorComplete()).blockLast(PATIENCE);
      server.close();

      assertThat(logged.containing("the handler of same failed on a call"))
          .singleElement()
          .asString()
          .contains("traceparent=00-ab-cd-01?forged", "ArithmeticException");
      assertThat(logged.containing("more within 10 s: the handler of same")).isNotEmpty();
    }
  }

  @Test
  void aHandlerThatRetriesAClosedDeviceOfAnotherLoopEndsAtItsDeadline() {
    Device closed = Device.at("local://nobody?loop=other");
    closed.close();
    Server server = serve(basics().handle(HELD, v -> closed.call(SAME, v).retry()).build(), "");
    Device device = connect(server, "loop=caller");

    assertThat(device.withTimeout(Duration.ofMillis(50)).call(HELD, 1).toFuture())
        .failsWithin(PATIENCE);
    expect(device.call(SAME, 1), 1);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 1, slots=4",
    "1, 1, slots=256",
    "70000, 1, slots=256",
    "70000, 1, max-message=128KiB&message-budget=256KiB",
    "1, 70000, slots=256"
  })
  void whatAServiceCannotTakeIsShedAndTheRestSucceeds(int argument, int result, String option) {
    AtomicLong clock = new AtomicLong();
    Options virtual = Options.builder().clock(clock::get).liveness(Duration.ofHours(1)).build();
    byte[] request = new byte[argument];
    Sinks.Many<byte[]> load = Sinks.many().unicast().onBackpressureBuffer();
    // Each run takes 20 ms, in which three more calls come, for 20 virtual seconds.
    Service overloaded =
        Service.builder()
            .handleNow(
                ECHO,
                ignored -> {
                  boolean more = clock.addAndGet(20_000_000) < 20_000_000_000L;
                  IntStream.range(0, 3)
                      .forEach(i -> load.emitNext(request, Sinks.EmitFailureHandler.FAIL_FAST));
                  if (!more) {
                    load.emitComplete(Sinks.EmitFailureHandler.FAIL_FAST);
                  }
                  return new byte[result];
                })
            .build();
    Server server =
        track(Server.builder(listenAddress()).options(virtual).bind(overloaded).block());
    Device device =
        ready(Device.builder(server.address() + "?timeout=1s&" + option).options(virtual));

    Map<Object, Long> outcomes =
        load.asFlux()
            .mergeWith(Mono.just(request))
            .flatMap(
                bytes ->
                    device
                        .call(ECHO, bytes)
                        .<Object>thenReturn("ok")
                        .onErrorResume(DeviceCallException.class, e -> Mono.just(e.reason())),
                Integer.MAX_VALUE)
            .collect(groupingBy(outcome -> outcome, counting()))
            .block(PATIENCE);

    assertThat(outcomes.get("ok")).as("%s", outcomes).isGreaterThan(950);
    assertThat(outcomes.get(Reason.OVERLOADED)).as("%s", outcomes).isGreaterThan(1750);
  }

  @Test
  void whenALoopIsLostCallsFailAndTheServerCloses() {
    Server server = serve(basics().handle(HELD, value -> Mono.never()).build(), "loop=doomed");
    Device device = Device.at(server.address() + "?loop=doomed&timeout=1h");
    CompletableFuture<Integer> call = device.call(HELD, 1).toFuture();
    until(() -> server.stats().runningCalls() == 1);

    device.scheduler().schedule(() -> LostLoops.lose(EventLoop.ofCurrentThread()));

    assertThat(call).failsWithin(PATIENCE).withThrowableOfType(Exception.class);
    server.onClose().block(PATIENCE);
    device.closeGracefully().block(PATIENCE);
    expectFailure(device.call(SAME, 1), Reason.CLOSED, false);
    assertThat(device.stats().connected()).isFalse();
    expect(pair(basics().build(), "loop=doomed").call(SAME, 1), 1);
  }

  @Test
  void usersCodeRunsWithItsOwnLoaderOnALoopThatKeepsNothingOfItsStarter() throws Exception {
    ClassLoader starter = new URLClassLoader(new URL[0]);
    ClassLoader serving = new URLClassLoader(new URL[0]);
    ClassLoader calling = new URLClassLoader(new URL[0]);
    DeviceFunction<Integer, Integer> noted =
        DeviceFunction.of("noted", new Noting("argument"), new Noting("result"));
    Service service =
        Service.builder()
            .handleNow(noted, value -> note("handler"))
            .handleBlocking(BLOCKING, value -> note("blocking"))
            .build();
    within(starter, () -> serve(basics().build(), "loop=shared"));
    Server server = within(serving, () -> serve(service, "loop=shared"));
    Device device = within(calling, () -> connect(server, "loop=shared"));

    expect(device.call(noted, 1).map(result -> note("subscriber")), 1);
    expect(device.call(BLOCKING, 1), 1);
    Thread loop = device.call(noted, 1).map(result -> Thread.currentThread()).block(PATIENCE);

    assertThat(loaders)
        .containsExactlyInAnyOrderEntriesOf(
            Map.of(
                "encode argument", calling,
                "decode argument", serving,
                "handler", serving,
                "blocking", serving,
                "encode result", serving,
                "decode result", calling,
                "subscriber", calling));
    until(() -> loop.getContextClassLoader() == Server.class.getClassLoader());
    assertThat(loop.getPriority()).isEqualTo(Thread.NORM_PRIORITY);
    assertThat(loop.getThreadGroup().getParent()).isNull();
  }

  @Test
  void aDeviceWithSeveralConnectionsUsesAsManyLoopsAtBothEnds() {
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    Service noting =
        Service.builder()
            .handleNow(SAME, value -> threads.add(Thread.currentThread()) ? 1 : 0)
            .build();
    Server server = serve(noting, "loops=3&loop=service");
    Device device = connect(server, "connections=3&slots=8");

    Flux.range(0, 30)
        .flatMap(i -> device.call(SAME, i).doOnNext(result -> threads.add(Thread.currentThread())))
        .blockLast(PATIENCE);

    assertThat(threads).hasSize(6);
    assertThat(device.stats().slots()).isEqualTo(24);
    device.closeGracefully().block(PATIENCE);
    until(() -> server.stats().connections() == 0);
  }

  @Test
  void aCallCanBeScanned() {
    Device device = pair(basics().build(), "");
    Scannable call = Scannable.from(device.call(SAME, 1));

    assertThat(call.stepName()).isEqualTo("same");
    assertThat(call.scan(Scannable.Attr.RUN_ON)).isSameAs(device.scheduler());
  }

  private int note(String code) {
    loaders.put(code, Thread.currentThread().getContextClassLoader());
    return 1;
  }

  @SuppressWarnings("ThreadPriorityCheck") // The priority is one thing that must not be inherited.
  private static <T> T within(ClassLoader loader, Callable<T> body) throws Exception {
    FutureTask<T> task = new FutureTask<>(body);
    Thread thread = new Thread(new ThreadGroup("application"), task);
    thread.setContextClassLoader(loader);
    thread.setPriority(Thread.MIN_PRIORITY);
    thread.start();
    return task.get();
  }

  private final class Noting implements Codec<Integer> {
    private final String what;

    Noting(String what) {
      this.what = what;
    }

    @Override
    public void encode(Integer value, PayloadWriter writer) {
      writer.writeInt(note("encode " + what));
    }

    @Override
    public Integer decode(PayloadReader reader) {
      return reader.readInt() * note("decode " + what);
    }
  }

  private static final class Tracing implements DeviceInterceptor {
    @Override
    public <R> Flux<R> intercept(OutgoingCall call, Flux<R> next) {
      call.putMetadata("traceparent", "00-ab-cd-01\nforged");
      return next;
    }
  }
}
