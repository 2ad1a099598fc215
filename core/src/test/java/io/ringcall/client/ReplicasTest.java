package io.ringcall.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Options;
import io.ringcall.contract.Ends;
import io.ringcall.contract.Gate;
import io.ringcall.contract.Logged;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.config.Location;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Hosts;
import io.ringcall.internal.replica.Membership;
import io.ringcall.internal.replica.Target;
import io.ringcall.internal.transport.Transports;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

class ReplicasTest extends Ends {
  private final Gate gate = new Gate();

  @Test
  void sendsEachCallWhereThereAreFreeSlotsAndAvoidsTheDead() {
    Server one = serve(numbered(1), "");
    Server two = serve(numbered(2), "");
    Device device = ready(deviceAt("local://dead," + one + "," + two, "slots=2"));
    until(() -> device.stats().slots() == 4);

    assertThat(device.call(SAME, 0).repeat(9).collectList().block(PATIENCE)).contains(1, 2);
    CompletableFuture<Integer> held = device.call(HELD, 0).toFuture();
    gate.awaitArrivals(1);
    int other = 3 - gate.arrivals().get(0);
    assertThat(device.call(SAME, 0).repeat(9).collectList().block(PATIENCE)).containsOnly(other);
    gate.open();
    assertThat(held.join()).isEqualTo(3 - other);
  }

  @Test
  void followsAFeedAndLetsALeavingReplicaFinish() {
    Server one = serve(numbered(1), "");
    Server two = serve(numbered(2), "");
    Sinks.Many<List<String>> feed = Sinks.many().replay().latest();
    Device device = track(deviceAt("local://orders", "").replicas(feed.asFlux()).build());

    Mono<Integer> hasty = device.withTimeout(Duration.ofMillis(10)).call(SAME, 0);
    expectFailure(hasty, Reason.TIMEOUT, false, "no replica is known");
    CompletableFuture<Integer> held = device.call(HELD, 0).toFuture();
    feed.tryEmitNext(List.of(one.address()));
    gate.awaitArrivals(1);

    try (Logged log = new Logged()) {
      feed.tryEmitNext(List.of("tcp://wrong:1", two.address().substring("local://".length())));
      expect(device.call(SAME, 0), 2);
      assertThat(log.await("tcp://wrong:1")).contains("leaving a replica");
    }
    gate.open();
    assertThat(held.join()).isEqualTo(1);
    until(() -> one.stats().connections() == 0);
  }

  @Test
  void keepsTheLastListWhenTheFeedFailsAndSubscribesAgain() {
    Server one = serve(numbered(1), "");
    AtomicInteger subscriptions = new AtomicInteger();
    Flux<List<String>> feed =
        Flux.defer(
            () ->
                subscriptions.incrementAndGet() > 1
                    ? Flux.never()
                    : Flux.just(List.of(one.address()))
                        .concatWith(Mono.error(new IllegalStateException("down"))));
    Device device = ready(deviceAt("local://orders", "").replicas(feed));

    until(() -> subscriptions.get() == 2);
    expect(device.call(SAME, 0), 1);
  }

  @Test
  void makesEveryAddressOfAHostAReplica() throws UnknownHostException {
    InetAddress first = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    InetAddress second = InetAddress.getByAddress(new byte[] {127, 0, 0, 2});
    Server one = track(serverAt("udp://127.0.0.1:0", "").bind(numbered(1)).block(PATIENCE));
    String port = one.address().substring(one.address().lastIndexOf(':'));
    track(serverAt("udp://127.0.0.2" + port, "").bind(numbered(2)).block(PATIENCE));
    AtomicReference<List<InetAddress>> dns = new AtomicReference<>(List.of(first, second));
    Device device =
        ready(
            deviceAt("udp://orders" + port, "dns-refresh=10ms")
                .hosts(host -> Mono.just(dns.get())));

    until(() -> device.stats().slots() == 128);
    assertThat(device.call(SAME, 0).repeat(9).collectList().block(PATIENCE)).contains(1, 2);
    dns.set(List.of(second));
    until(() -> device.stats().slots() == 64);
    assertThat(device.call(SAME, 0).repeat(9).collectList().block(PATIENCE)).containsOnly(2);
  }

  @Test
  void keepsTheAddressesItKnowsWhileDnsFails() {
    InetAddress ip = InetAddress.getLoopbackAddress();
    Location location = Transports.locate("udp://orders:1?dns-refresh=1m");
    Address address = location.addresses().get(0);
    Mono<List<InetAddress>> failure = Mono.error(new UnknownHostException("orders"));
    Iterator<Mono<List<InetAddress>>> answers =
        List.of(failure, Mono.just(List.of(ip)), failure).iterator();
    Hosts hosts = host -> answers.next();
    Settings settings = Settings.forDevice(location, Options.defaults());

    StepVerifier.withVirtualTime(
            () ->
                Membership.targets(
                        Flux.just(location.addresses()), settings, hosts, Schedulers.parallel())
                    .map(List::copyOf))
        .expectNext(List.of(new Target(address, null)))
        .thenAwait(Duration.ofMinutes(2))
        .expectNext(List.of(new Target(address, ip)), List.of(new Target(address, ip)))
        .thenCancel()
        .verify(PATIENCE);
  }

  @Test
  void namesAHostThatCannotBeLookedUp() {
    Hosts broken = host -> Mono.error(new UnknownHostException("no such host " + host));
    Device device = track(deviceAt("udp://orders:1", "timeout=10ms").hosts(broken).build());

    await()
        .untilAsserted(
            () ->
                expectFailure(device.call(SAME, 0), Reason.TIMEOUT, false, "no such host orders"));
  }

  @Test
  void connectsWhileTheApplicationFillsReactorsPools() {
    Server one = track(serverAt("udp://localhost:0", "").bind(numbered(1)).block(PATIENCE));
    String place = "localhost" + one.address().substring(one.address().lastIndexOf(':'));
    AtomicInteger subscriptions = new AtomicInteger();
    Mono<List<String>> failsOnce =
        Mono.defer(
            () ->
                subscriptions.incrementAndGet() > 1
                    ? Mono.just(List.of(place))
                    : Mono.error(new IllegalStateException("down")));
    AtomicInteger lookUps = new AtomicInteger();
    Hosts counted = host -> Hosts.SYSTEM.lookUp(host).doOnNext(ips -> lookUps.incrementAndGet());
    CountDownLatch done = new CountDownLatch(1);
    try {
      for (int i = 0; i < Schedulers.DEFAULT_BOUNDED_ELASTIC_SIZE; i++) {
        Schedulers.boundedElastic().schedule(() -> hold(done));
        Schedulers.parallel().schedule(() -> hold(done));
      }

      ready(deviceAt("udp://orders:0", "dns-refresh=10ms").replicas(failsOnce).hosts(counted));
      until(() -> lookUps.get() > 2);
    } finally {
      done.countDown();
    }
  }

  private Service numbered(int number) {
    return Service.builder()
        .handleNow(SAME, n -> number)
        .handle(HELD, n -> gate.handle(number))
        .build();
  }
}
