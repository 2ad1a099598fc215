package io.ringcall.tcp.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.netty.channel.DefaultEventLoopGroup;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.contract.Gate;
import io.ringcall.contract.Logged;
import io.ringcall.internal.caller.DeviceAccess;
import io.ringcall.internal.caller.Guests;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.NonBlocking;
import reactor.core.scheduler.Schedulers;

/** Calls that run on the application's own event loops. */
@SuppressWarnings({"deprecation", "FutureReturnValueIgnored"}) // Netty 4.1 has these groups too.
class GuestTest extends Ends {
  private static final class ServerThread extends Thread implements NonBlocking {
    ServerThread(Runnable work) {
      super(work, "web");
    }
  }

  private static final ThreadFactory THREADS = ServerThread::new;

  private final List<EventLoopGroup> groups = new ArrayList<>();
  private final Gate gate = new Gate();
  private final Service service = basics().handle(HELD, gate::handle).build();

  @Override
  protected String listenAddress() {
    return "tcp://127.0.0.1:0";
  }

  @AfterEach
  void stopHosts() {
    gate.open();
    groups.forEach(group -> group.shutdownGracefully(0, 0, TimeUnit.SECONDS));
  }

  @ParameterizedTest
  @ValueSource(strings = {"nio", "epoll", "nio-handler", "epoll-handler"})
  void aCallChangesThreadNowhere(String kind) {
    assumeTrue(kind.startsWith("nio") || Epoll.isAvailable());
    EventLoop host = host(kind);
    Server server = serve(service, "");
    Device device = settled(server, "", host);

    assertThat(staysOn(host, device.call(SAME, 1))).isTrue();
    expect(on(host, device.call(ECHO, bytes(3 << 20)).map(echo -> echo.length)), 3 << 20);
    assertThat(server.stats().connections()).isEqualTo(2);

    device.close();
    until(() -> server.stats().connections() == 0);
  }

  @Test
  void overTlsToo(@TempDir Path folder) throws Exception {
    Certificates authority = new Certificates(folder);
    String keys = authority.issue("service").options();
    Server server = track(serverAt("tls://127.0.0.1:0", keys).bind(service).block(PATIENCE));
    EventLoop host = host();
    Device device = settled(server, "tls-trust=" + authority.trust(), host);

    expect(on(host, device.call(ECHO, bytes(1 << 20)).map(echo -> echo.length)), 1 << 20);
  }

  @ParameterizedTest
  @ValueSource(strings = {"connections=1", "loop=own", "idle=spin", "dialect=plain"})
  void aDeviceThatTheUserHasPlacedHasNoGuests(String query) {
    assertThat(DeviceAccess.dispatchersOf(welcoming(serve(service, ""), query)).guests()).isNull();
  }

  @Test
  void aLoopOfAnotherKindCallsThroughTheHome() {
    EventLoop host = host("default");
    Server server = serve(service, "");
    Device device = welcoming(server, "");

    assertThat(staysOn(host, device.call(SAME, 1))).isFalse();
    assertThat(staysOn(host, device.call(SAME, 1))).isFalse();
    assertThat(server.stats().connections()).isOne();
  }

  @Test
  void aLoopThatBlocksForACallOfItsOwnGetsTheAnswer() throws Exception {
    EventLoop host = host();
    Device device = settled(serve(service, ""), "", host);

    assertThat(host.submit(() -> device.call(SAME, 7).toFuture().get()).get()).isEqualTo(7);
  }

  @Test
  void aLoopThatBlocksWhileItsOwnCallsHoldEverySlotGetsTheAnswer() throws Exception {
    EventLoop host = host();
    Device device = settled(serve(service, ""), "slots=1", host);
    CompletableFuture<Integer> sent = on(host, device.call(HELD, 1)).toFuture();
    CompletableFuture<Integer> waiting = on(host, device.call(HELD, 2)).toFuture();
    gate.awaitArrivals(1);
    until(() -> device.stats().waiting() == 1);

    Future<Integer> blocked =
        host.submit(
            () -> {
              gate.open();
              return device.call(SAME, 7).toFuture().get();
            });

    assertThat(blocked.get()).isEqualTo(7);
    assertThat(List.of(sent.join(), waiting.join())).containsExactly(1, 2);
  }

  @Test
  void aKeysCallsStayOnOneConnection() {
    EventLoop host = host();
    Device device = settled(serve(service, ""), "", host);

    assertThat(staysOn(host, device.withKey("key").call(SAME, 1))).isFalse();
  }

  @Test
  void aCallDoesNotOvertakeOneThatItsThreadSentHome() {
    EventLoop host = host();
    Device device = settled(serve(service, ""), "", host);

    host.execute(() -> device.call(HELD, 1).subscribe());
    CompletableFuture<Boolean> second =
        on(host, device.call(HELD, 2).map(two -> host.inEventLoop())).toFuture();
    gate.awaitArrivals(2);
    gate.open();

    assertThat(gate.arrivals()).containsExactly(1, 2);
    assertThat(second.join()).isFalse();
    settle(device, host);
  }

  @Test
  void slotsAndMaxWaitingAreTheWholeDevices() {
    EventLoop first = host();
    EventLoop second = host();
    Device device = settled(serve(service, ""), "slots=2&max-waiting=2", first, second);

    on(first, device.call(HELD, 1)).subscribe();
    device.call(HELD, 2).subscribe();
    gate.awaitArrivals(2);
    on(second, device.call(HELD, 3)).subscribe();
    until(() -> device.stats().waiting() == 1);
    on(second, device.call(HELD, 4)).subscribe();
    until(() -> device.stats().waiting() == 2);

    expectFailure(on(first, device.call(HELD, 5)), Reason.OVERLOADED, false, "max-waiting");
    expectFailure(device.call(HELD, 5), Reason.OVERLOADED, false, "max-waiting");
    assertThat(device.stats().slots()).isEqualTo(2);
    assertThat(device.stats().freeSlots()).isZero();
    assertThat(gate.arrivals()).hasSize(2);

    gate.release(2);
    gate.awaitArrivals(3);
    assertThat(gate.arrivals()).hasSize(3).endsWith(3);
    gate.release(1);
    gate.awaitArrivals(4);
    gate.open();
  }

  @Test
  void loopsThatContendForFewSlotsAllFinishInOrder() {
    List<EventLoop> hosts = List.of(host(), host(), host());
    Server server = serve(service, "");
    Device device = settled(server, "slots=3", hosts.toArray(EventLoop[]::new));
    gate.open();
    int each = 300;

    Flux.range(0, 4)
        .flatMap(
            caller -> {
              Mono<Long> calls =
                  Flux.range(caller * each, each).flatMap(n -> device.call(HELD, n), each).count();
              return caller < hosts.size() ? on(hosts.get(caller), calls) : calls;
            })
        .blockLast(PATIENCE);

    for (int caller : IntStream.range(0, 4).toArray()) {
      assertThat(gate.arrivals().stream().filter(n -> n / each == caller)).hasSize(each).isSorted();
    }
  }

  @Test
  void deadlinesAndCancelsReachAGuestsCalls() {
    EventLoop host = host();
    Device device = settled(serve(service, ""), "", host);

    Disposable call = on(host, device.call(HELD, 1)).subscribe();
    gate.awaitArrivals(1);
    call.dispose();
    until(() -> gate.cancels() == 1);

    Mono<Integer> hurried = device.withTimeout(Duration.ofMillis(300)).call(HELD, 2);
    expect(
        on(host, hurried.map(two -> false).onErrorResume(e -> Mono.just(host.inEventLoop()))),
        true);
  }

  @Test
  void aServiceWithNoRoomForAGuestIsCalledThroughTheHome() {
    EventLoop host = host();
    Device device = welcoming(serve(service, "max-connections=1"), "");
    try (Logged logged = new Logged()) {
      assertThat(staysOn(host, device.call(SAME, 1))).isFalse();
      logged.await("max-connections");
    }

    assertThat(staysOn(host, device.call(SAME, 1))).isFalse();
    assertThat(device.stats().connected()).isTrue();
  }

  @Test
  void aGuestFollowsTheReplicas() {
    EventLoop host = host();
    Server old = serve(service, "");
    Server fresh = serve(service, "");
    Sinks.Many<List<String>> feed = Sinks.many().unicast().onBackpressureBuffer();
    feed.tryEmitNext(List.of(old.address()));
    Device device = welcoming(deviceAt("tcp://feed:0", "").replicas(feed.asFlux()));
    settle(device, host);

    feed.tryEmitNext(List.of(fresh.address()));

    until(() -> old.stats().connections() == 0 && fresh.stats().connections() == 2);
    settle(device, host);
  }

  @Test
  void closingGracefullyAwaitsAGuestsCalls() {
    EventLoop host = host();
    Device device = settled(serve(service, ""), "", host);
    CompletableFuture<Integer> call = on(host, device.call(HELD, 1)).toFuture();
    gate.awaitArrivals(1);

    CompletableFuture<Void> closed = device.closeGracefully().toFuture();
    expectFailure(on(host, device.call(SAME, 2)), Reason.CLOSED, false);
    assertThat(closed).isNotDone();
    gate.open();

    assertThat(call.join()).isOne();
    closed.join();
  }

  @ParameterizedTest
  @ValueSource(strings = {"nio", "epoll"})
  void aLoopThatShutsDownEndsItsCallsQuietlyAndGivesBackTheirSlots(String kind) {
    assumeTrue(kind.equals("nio") || Epoll.isAvailable());
    EventLoop host = host(kind);
    Server server = serve(service, "");
    Device device = settled(server, "slots=1", host);
    CompletableFuture<Integer> sent = on(host, device.call(HELD, 1)).toFuture();
    CompletableFuture<Integer> waiting = on(host, device.call(HELD, 2)).toFuture();
    gate.awaitArrivals(1);
    until(() -> device.stats().waiting() == 1);

    try (Logged logged = new Logged()) {
      host.shutdownGracefully(0, 0, TimeUnit.SECONDS).syncUninterruptibly();
      expectFailure(Mono.fromFuture(sent), Reason.CLOSED, true);
      expectFailure(Mono.fromFuture(waiting), Reason.CLOSED, false);
      assertThat(logged.containing(server.address())).isEmpty();
    }

    expect(device.call(SAME, 3), 3);
    settle(device, host());
    device.closeGracefully().block(PATIENCE);
  }

  @Test
  void aLoopThatShutsDownWithNoConnectionHoldsUpNoClosing() {
    EventLoop host = host();
    Server server = serve(service, "");
    Device device = settled(server, "", host);
    server.close();
    until(() -> !device.stats().connected());

    host.shutdownGracefully(0, 0, TimeUnit.SECONDS).syncUninterruptibly();

    device.closeGracefully().block(PATIENCE);
    expectFailure(device.call(SAME, 1), Reason.CLOSED, false);
  }

  private EventLoop host() {
    return host(Epoll.isAvailable() ? "epoll" : "nio");
  }

  private EventLoop host(String kind) {
    EventLoopGroup group =
        switch (kind) {
          case "nio" -> new io.netty.channel.nio.NioEventLoopGroup(1, THREADS);
          case "epoll" -> new io.netty.channel.epoll.EpollEventLoopGroup(1, THREADS);
          case "default" -> new DefaultEventLoopGroup(1, THREADS);
          default -> Netty42.group(kind);
        };
    groups.add(group);
    return group.next();
  }

  /** Apart, so that the other cases can be run with Netty 4.1. */
  private static final class Netty42 {
    static EventLoopGroup group(String kind) {
      return new io.netty.channel.MultiThreadIoEventLoopGroup(
          1,
          THREADS,
          kind.startsWith("nio")
              ? io.netty.channel.nio.NioIoHandler.newFactory()
              : io.netty.channel.epoll.EpollIoHandler.newFactory());
    }
  }

  private Device welcoming(Server server, String query) {
    return welcoming(deviceAt(server.address(), query));
  }

  private Device welcoming(Device.Builder builder) {
    DeviceAccess.allowGuests(builder);
    return ready(builder);
  }

  /** A device whose guests on these hosts take calls. */
  private Device settled(Server server, String query, EventLoop... hosts) {
    Device device = welcoming(server, query);
    List.of(hosts).forEach(host -> settle(device, host));
    return device;
  }

  private static void settle(Device device, EventLoop host) {
    until(() -> staysOn(host, device.call(SAME, 0)));
  }

  private static boolean staysOn(EventLoop host, Mono<?> call) {
    return on(host, call.map(result -> host.inEventLoop())).block(PATIENCE);
  }

  /** As a web request on that loop would make it. */
  private static <T> Mono<T> on(EventLoop host, Mono<T> call) {
    return call.contextWrite(Guests.WELCOME).subscribeOn(Schedulers.fromExecutor(host));
  }
}
