package io.ringcall.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Codec;
import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.DeviceFunction;
import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.client.DeviceStats;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.reactivestreams.Publisher;
import reactor.test.StepVerifier;

/**
 * Starts servers and devices on one transport, and after each test checks that every slot came
 * home. Options are given as a query string, such as {@code slots=2&timeout=50ms}.
 */
public abstract class Ends {
  public static final Duration PATIENCE = Duration.ofSeconds(90);

  public static final DeviceFunction<byte[], byte[]> ECHO =
      DeviceFunction.of("echo", Codec.bytes(), Codec.bytes());
  public static final DeviceFunction<Integer, Integer> SAME = intFunction("same");
  public static final DeviceFunction<Integer, Integer> HELD = intFunction("held");

  private static final AtomicInteger NAMES = new AtomicInteger();

  private final List<Device> devices = new ArrayList<>();
  private final List<Server> servers = new ArrayList<>();

  /** A free address to listen at, with no options. */
  protected String listenAddress() {
    return "local://test-" + NAMES.incrementAndGet();
  }

  /** What this transport needs at the service's end. */
  protected void configureServer(Options.Builder options) {}

  /** What this transport needs at the caller's end. */
  protected void configureCaller(Options.Builder options) {}

  /** The size of the stress tests. An emulated transport makes it smaller. */
  protected int manyCalls() {
    return 100_000;
  }

  protected final Server.Builder serverAt(String address, String query) {
    Options.Builder options = patientOptions();
    configureServer(options);
    return Server.builder(address + "?" + query).options(options.build());
  }

  protected final Device.Builder deviceAt(String address, String query) {
    Options.Builder options = patientOptions();
    configureCaller(options);
    return Device.builder(address + "?" + query).options(options.build());
  }

  protected final Server serve(Service service, String query) {
    return track(serverAt(listenAddress(), query).bind(service).block(PATIENCE));
  }

  protected final Device connect(Server server, String query) {
    return ready(deviceAt(server.address(), query));
  }

  /** A server and a connected device, with the same options. */
  protected final Device pair(Service service, String query) {
    return connect(serve(service, query), query);
  }

  protected final Device ready(Device.Builder builder) {
    Device device = track(builder.build());
    device.ready().block(PATIENCE);
    return device;
  }

  protected final Server track(Server server) {
    servers.add(server);
    return server;
  }

  protected final Device track(Device device) {
    devices.add(device);
    return device;
  }

  @AfterEach
  final void everySlotComesHome() {
    try {
      for (Device device : devices) {
        await().untilAsserted(() -> assertAllHome(device.stats()));
      }
    } finally {
      devices.forEach(Device::close);
      servers.forEach(Server::close);
    }
    for (Server server : servers) {
      server.onClose().block(PATIENCE);
      assertThat(server.stats().runningCalls()).as("running calls").isZero();
      until(() -> server.stats().heldBytes() == 0);
    }
  }

  public static void assertAllHome(DeviceStats stats) {
    assertThat(stats.freeSlots()).as("free slots").isEqualTo(stats.slots());
    assertThat(stats.waiting()).as("waiting calls").isZero();
    assertThat(stats.streams()).as("open streams").isZero();
  }

  public static DeviceFunction<Integer, Integer> intFunction(String name) {
    return DeviceFunction.of(name, Codec.of(Integer.class), Codec.of(Integer.class));
  }

  /** A service with {@link #ECHO} and {@link #SAME}. */
  public static Service.Builder basics() {
    return Service.builder().handleNow(ECHO, bytes -> bytes).handleNow(SAME, value -> value);
  }

  public static byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }

  public static ConditionFactory await() {
    return Awaitility.await()
        .atMost(PATIENCE)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(2));
  }

  public static void until(Callable<Boolean> condition) {
    await().until(condition);
  }

  /** Holds the current thread, as a careless or blocking handler would. */
  public static void hold(CountDownLatch until) {
    try {
      assertThat(until.await(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  @SafeVarargs
  @SuppressWarnings("varargs")
  public static <T> void expect(Publisher<T> call, T... results) {
    StepVerifier.create(call).expectNext(results).expectComplete().verify(PATIENCE);
  }

  public static void expectFailure(
      Publisher<?> call, Reason reason, boolean mayHaveRun, String... fragments) {
    StepVerifier.create(call)
        .expectErrorSatisfies(failure(reason, mayHaveRun, fragments))
        .verify(PATIENCE);
  }

  public static Consumer<Throwable> failure(
      Reason reason, boolean mayHaveRun, String... fragments) {
    return error ->
        assertThat(error)
            .isInstanceOfSatisfying(
                DeviceCallException.class,
                failure -> {
                  assertThat(failure.reason()).as(failure.getMessage()).isEqualTo(reason);
                  assertThat(failure.mayHaveRun()).as(failure.getMessage()).isEqualTo(mayHaveRun);
                  List.of(fragments).forEach(assertThat(failure)::hasMessageContaining);
                });
  }

  // So that only the tests that are about time depend on it, even on a crowded machine.
  private static Options.Builder patientOptions() {
    return Options.builder().timeout(PATIENCE).liveness(PATIENCE).handshakeTimeout(PATIENCE);
  }
}
