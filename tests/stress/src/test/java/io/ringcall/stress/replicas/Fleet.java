package io.ringcall.stress.replicas;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import io.ringcall.stress.rig.MemoryLink;
import io.ringcall.stress.rig.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Replicas whose behaviour a test sets, and a device on them, in virtual time. */
abstract class Fleet {
  static final DeviceFunction<Integer, Integer> WORK = Ends.intFunction("work");
  static final DeviceFunction<Integer, Integer> WORK_AGAIN = WORK.asIdempotent();
  static final DeviceFunction<Integer, Integer> WATCH = Ends.intFunction("watch");
  static final DeviceFunction<byte[], Void> STORE =
      DeviceFunction.of("store", Codec.bytes(), Codec.none());

  final World world = new World();
  final List<Member> members = new ArrayList<>();
  Device device;

  /** A replica. It answers with its number, in 20 ms, unless it is told otherwise. */
  final class Member {
    final int number = members.size();
    Supplier<Mono<Integer>> answer = after(20);
    Supplier<Flux<Integer>> items = () -> answer.get().flux();
    int requests;
    int cancels;
    Server server;

    Supplier<Mono<Integer>> after(long millis) {
      return () ->
          Mono.delay(Duration.ofMillis(millis), world.serviceLoop.scheduler()).thenReturn(number);
    }

    void start(String query) {
      Service service =
          Service.builder()
              .handle(WORK, n -> answer.get().doFirst(() -> requests++).doOnCancel(() -> cancels++))
              .handleStream(WATCH, n -> items.get().doFirst(() -> requests++))
              .handle(STORE, bytes -> Mono.<Void>never().doFirst(() -> requests++))
              .build();
      server = world.bind(world.server("r" + number + "?" + query), service);
    }

    void stop() {
      world.close(server);
      world.settle();
    }
  }

  static Mono<Integer> refusal() {
    return Mono.error(DeviceCallException.overloaded("no database"));
  }

  /** A failure that may have run, and that is no answer of the application's. */
  static Mono<Integer> bug() {
    return Mono.error(new IllegalStateException("a bug"));
  }

  Device.Builder replicas(int count, String query) {
    while (members.size() < count) {
      Member member = new Member();
      members.add(member);
      member.start(query);
    }
    String places = members.stream().map(m -> "r" + m.number).collect(Collectors.joining(","));
    return world.device(places + "?" + query);
  }

  void start(int count, String query) {
    start(replicas(count, query));
  }

  void start(Device.Builder builder) {
    device = builder.build();
    world.settle();
  }

  Member member(int number) {
    return members.get(number);
  }

  /** Ends every connection with no goodbye and no answers. The device connects again. */
  void cutAll() {
    world.links().forEach(MemoryLink::cut);
    world.settle();
  }

  void pass(long millis) {
    world.pass(Duration.ofMillis(millis));
  }

  <T> CompletableFuture<T> make(Mono<T> call) {
    CompletableFuture<T> outcome = call.toFuture();
    world.settle();
    return outcome;
  }

  /** Makes a call whose outcome does not matter. */
  void begin(Mono<?> call) {
    call.onErrorComplete().subscribe();
    world.settle();
  }

  /** Makes a call each millisecond, lets them end, and returns how many failed. */
  long offer(int calls, Mono<Integer> call) {
    members.forEach(member -> member.requests = 0);
    List<CompletableFuture<Integer>> outcomes = new ArrayList<>();
    for (int i = 0; i < calls; i++) {
      outcomes.add(call.toFuture());
      pass(1);
    }
    while (!outcomes.stream().allMatch(CompletableFuture::isDone)) {
      pass(20);
    }
    return outcomes.stream().filter(CompletableFuture::isCompletedExceptionally).count();
  }

  int requests() {
    return members.stream().mapToInt(member -> member.requests).sum();
  }

  /** The member that has had a request, of which there must be one. */
  Member called() {
    List<Member> called = members.stream().filter(member -> member.requests > 0).toList();
    assertThat(called).hasSize(1);
    return called.get(0);
  }

  static Throwable errorOf(CompletableFuture<?> outcome) {
    assertThat(outcome).isCompletedExceptionally();
    return outcome.handle((result, error) -> error).join();
  }

  @AfterEach
  final void nothingIsLeft() {
    pass(30_000);
    Ends.assertAllHome(device.stats());
    world.close(device);
    members.forEach(member -> world.close(member.server));
    world.pass(Duration.ofMinutes(1));
    assertThat(world.breaches).isEmpty();
    assertThat(world.endsClean()).isTrue();
  }
}
