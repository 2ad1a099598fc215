package io.ringcall.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.client.Device;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.NullUnmarked;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

/** What an interface promises between a real device and a real server. */
@NullUnmarked
@SuppressWarnings("serial")
class InterfacesTest {
  static class OutOfStock extends Exception {
    final String sku;
    final List<Integer> left;

    OutOfStock(String sku, int left) {
      super("only " + left + " of " + sku);
      this.sku = sku;
      this.left = List.of(left);
    }

    @Override
    public String getMessage() {
      return "sorry, " + super.getMessage();
    }
  }

  record Contact(long id, Optional<String> email) {}

  record NewContact(long id, Optional<String> phone, Optional<String> email, String name) {}

  interface Shop {
    int add(int a, int b);

    String thread();

    void reserve(String sku) throws OutOfStock, IOException;

    String anything() throws Exception;

    CompletableFuture<String> later();

    Mono<List<String>> pair(String first, Integer second);

    Flux<byte[]> parts(int size) throws OutOfStock;

    Flux<Contact> contacts(Flux<Contact> contacts);

    Mono<Integer> nothing();
  }

  /** Other forms and versions of the same functions. */
  interface Client {
    CompletableFuture<Integer> add(int a, int b);

    Mono<Void> reserve(String sku) throws OutOfStock;

    Flux<NewContact> contacts(Flux<NewContact> contacts);

    int nothing();
  }

  interface Reserving {
    void reserve(String sku) throws OutOfStock;
  }

  interface Waiting {
    void pause() throws InterruptedException;
  }

  interface Deleting {
    void delete(long id);
  }

  interface Accounts extends Deleting {}

  interface Carts extends Deleting {}

  private final List<AutoCloseable> open = new ArrayList<>();
  private final CompletableFuture<String> later = new CompletableFuture<>();
  private final Shop code =
      new Shop() {
        @Override
        public int add(int a, int b) {
          return a + b;
        }

        @Override
        public String thread() {
          return Thread.currentThread().toString();
        }

        @Override
        public void reserve(String sku) throws OutOfStock, IOException {
          switch (sku) {
            case "here" -> {}
            case "file" -> throw new FileNotFoundException("no list");
            case "status" -> throw DeviceCallException.withStatus(7, "closed today");
            default -> throw new OutOfStock(sku, 2);
          }
        }

        @Override
        public String anything() {
          throw new IllegalStateException("private detail");
        }

        @Override
        public CompletableFuture<String> later() {
          return later;
        }

        @Override
        public Mono<List<String>> pair(String first, Integer second) {
          return Mono.just(Arrays.asList(first, second == null ? null : second.toString()));
        }

        @Override
        public Flux<byte[]> parts(int size) {
          return Flux.just(new byte[size])
              .concatWith(Mono.error(new OutOfStock("x".repeat(size), 0)));
        }

        @Override
        public Flux<Contact> contacts(Flux<Contact> contacts) {
          return contacts;
        }

        @Override
        public Mono<Integer> nothing() {
          return Mono.empty();
        }
      };

  private final Server server = serve("local://shop", Service.of(Shop.class, code));
  private final Device device = keep(Device.at(server.address()));
  private final Shop shop = device.proxy(Shop.class);
  private final Client client = device.proxy(Client.class);

  @AfterEach
  void close() throws Exception {
    for (int i = open.size() - 1; i >= 0; i--) {
      open.get(i).close();
    }
  }

  @Test
  void aPlainMethodBlocksItsCallerAndIsServedOnThePool() throws Exception {
    assertThat(shop.add(19, 23)).isEqualTo(42);
    assertThat(shop.thread()).contains("ringcall-blocking-");
    shop.reserve("here");
    assertThat(client.add(1, 2).get()).isEqualTo(3);
    assertThatThrownBy(client::nothing).hasMessageContaining("gave no result");
  }

  @Test
  void thePoolIsVirtualWhereTheJdkHasThat() {
    Server virtual = serve("local://virtual?virtual-threads=true", Service.of(Shop.class, code));
    String thread = keep(Device.at(virtual.address())).proxy(Shop.class).thread();
    assertThat(thread).startsWith(Runtime.version().feature() >= 21 ? "VirtualThread[" : "Thread[");
  }

  @Test
  void aPlainMethodRefusesALoopBeforeItSendsAnything() {
    StepVerifier.create(Mono.fromCallable(() -> shop.add(1, 2)).subscribeOn(device.scheduler()))
        .verifyErrorMatches(
            e ->
                e instanceof IllegalStateException
                    && e.getMessage().startsWith("Shop.add is blocking"));
    assertThat(shop.add(1, 2)).isEqualTo(3);
    assertThat(server.stats().requests()).isEqualTo(1);
  }

  @Test
  void cancellingAFutureCancelsTheServicesOwn() {
    CompletableFuture<String> call = shop.later();
    await().until(() -> later.getNumberOfDependents() > 0);
    call.cancel(false);
    await().until(later::isCancelled);
  }

  @Test
  void nullArgumentsTravelInSmallAndLargeRequests() {
    assertThat(shop.pair(null, 1).block()).containsExactly(null, "1");
    String large = "x".repeat(100_000);
    assertThat(shop.pair(large, null).block()).containsExactly(large, null);
  }

  @Test
  void itemsEvolveInBothDirections() {
    NewContact sent = new NewContact(7, Optional.of("555"), Optional.of("a@b"), "Ada");
    StepVerifier.create(client.contacts(Flux.just(sent)))
        .expectNext(new NewContact(7, Optional.empty(), Optional.of("a@b"), null))
        .verifyComplete();
  }

  @Test
  void aDeclaredExceptionArrivesAsItselfThroughARelayAndIsNotLogged() throws Exception {
    Server relay =
        serve("local://relay", Service.of(Reserving.class, device.proxy(Reserving.class)));
    Reserving relayed = keep(Device.at(relay.address())).proxy(Reserving.class);
    try (Logged logged = new Logged()) {
      OutOfStock error = catchThrowableOfType(OutOfStock.class, () -> relayed.reserve("ring"));
      assertThat(error).hasMessage("sorry, only 2 of ring");
      assertThat(error.sku).isEqualTo("ring");
      assertThat(error.left).containsExactly(2);
      StepVerifier.create(client.reserve("ring")).verifyError(OutOfStock.class);
      assertThatThrownBy(() -> shop.reserve("file"))
          .isExactlyInstanceOf(IOException.class)
          .hasMessage("no list");
      assertThat(logged.containing("failed")).isEmpty();
    }
  }

  @Test
  void aLargeExceptionEndsAStreamAfterItsLargeItem() throws Exception {
    StepVerifier.create(shop.parts(200_000))
        .expectNextMatches(part -> part.length == 200_000)
        .verifyErrorMatches(e -> e instanceof OutOfStock error && error.sku.length() == 200_000);
  }

  @Test
  void theServicesTextStandsAlone() throws Exception {
    DeviceCallException undeclared = failureOf(client.reserve("file")::block);
    assertThat(undeclared.reason()).isEqualTo(Reason.HANDLER_FAILED);
    assertThat(undeclared.text()).isEqualTo("IOException: no list");
    assertThat(failureOf(client.reserve("status")::block).text()).isEqualTo("closed today");
  }

  @Test
  void aDeclaredInterruptionIsNotWrapped() {
    Waiting interrupted =
        () -> {
          throw new InterruptedException("woken");
        };
    Server waiting = serve("local://waiting", Service.of(Waiting.class, interrupted));
    assertThatThrownBy(keep(Device.at(waiting.address())).proxy(Waiting.class)::pause)
        .isInstanceOf(InterruptedException.class)
        .hasMessage("woken");
  }

  @Test
  void throwsExceptionKeepsFaultsPrivate() {
    assertThatThrownBy(shop::anything)
        .isInstanceOf(DeviceCallException.class)
        .hasMessageNotContaining("private detail");
  }

  @Test
  void theWrongServiceIsNamedOnceOrRefused() {
    List<Long> deleted = new CopyOnWriteArrayList<>();
    String accounts = serve("local://accounts", Service.of(Accounts.class, deleted::add)).address();
    try (Logged logged = new Logged()) {
      Carts carts = keep(Device.at(accounts)).proxy(Carts.class);
      carts.delete(1);
      carts.delete(2);
      assertThat(logged.containing("from Carts, and the service from Accounts")).hasSize(1);
    }
    Device strict = keep(Device.at("local://accounts?match-interface=true"));
    DeviceCallException refused = failureOf(() -> strict.proxy(Carts.class).delete(3));
    assertThat(refused).hasMessageContainingAll("Carts", "Accounts", "match-interface");
    assertThat(refused.mayHaveRun()).isFalse();
    strict.proxy(Accounts.class).delete(4);
    strict.proxy(Deleting.class).delete(5);
    assertThat(deleted).containsExactly(1L, 2L, 4L, 5L);
  }

  @Test
  void aClashNamesBothInterfaces() {
    assertThatIllegalArgumentException()
        .isThrownBy(
            Service.builder().add(Accounts.class, id -> {}).add(Carts.class, id -> {})::build)
        .withMessageContaining("delete of Accounts and delete of Carts");
  }

  @Test
  void interceptorsMayBeLambdas() {
    Server guarded =
        keep(
            Server.builder("local://guarded")
                .interceptor(
                    (call, next) ->
                        call.metadata().containsKey("key")
                            ? next
                            : Flux.error(DeviceCallException.denied("no key")))
                .bind(Service.of(Shop.class, code))
                .block());
    Device keyed =
        keep(
            Device.builder(guarded.address())
                .interceptor(
                    (call, next) -> {
                      call.putMetadata("key", "1");
                      return next;
                    })
                .build());
    assertThat(keyed.proxy(Shop.class).pair(null, null).block()).containsExactly(null, null);
    assertThat(
            failureOf(() -> keep(Device.at(guarded.address())).proxy(Shop.class).add(1, 2)).text())
        .isEqualTo("no key");
  }

  private static DeviceCallException failureOf(Runnable call) {
    return catchThrowableOfType(DeviceCallException.class, call::run);
  }

  private Server serve(String address, Service service) {
    return keep(Server.bind(address, service).block());
  }

  private <T extends AutoCloseable> T keep(T resource) {
    open.add(resource);
    return resource;
  }
}
