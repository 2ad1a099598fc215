package io.ringcall.testkit;

import io.ringcall.CodecRegistry;
import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestInstanceFactoryContext;
import org.junit.jupiter.api.extension.TestInstancePreConstructCallback;

/**
 * Gives a test devices in its own JVM, closes them after it, and fails it if it left a slot leased,
 * a call waiting or a stream open.
 *
 * <pre>{@code
 * @RegisterExtension final RingcallExtension ringcall = new RingcallExtension();
 *
 * @Test
 * void adds() {
 *   Calculator calculator = ringcall.proxy(Calculator.class, new MyCalculator());
 *   StepVerifier.create(calculator.addThem(19, 23)).expectNext(42).verifyComplete();
 * }
 * }</pre>
 *
 * <p>In a static field, it keeps the devices that were made before the first test until after the
 * last, and checks them after each. Tests that run at the same time each need their own instance.
 */
public final class RingcallExtension
    implements BeforeAllCallback,
        TestInstancePreConstructCallback,
        BeforeEachCallback,
        AfterEachCallback,
        AfterAllCallback {
  private final Duration patience;
  private final List<WatchedDevice> ofTest = new CopyOnWriteArrayList<>();
  private final List<WatchedDevice> ofClass = new CopyOnWriteArrayList<>();
  private int openClasses;
  private boolean settingUpClass;

  /** An extension that gives the calls of a finished test five seconds to end. */
  public RingcallExtension() {
    this(Duration.ofSeconds(5));
  }

  /**
   * An extension that gives the calls of a finished test this long to end. No call times out
   * meanwhile, and only a test that leaks waits it all.
   */
  public RingcallExtension(Duration patience) {
    this.patience = Objects.requireNonNull(patience, "patience");
  }

  /** Serves an implementation, and returns a proxy that calls it. */
  public <T> T proxy(Class<T> type, T implementation) {
    return proxy(type, implementation, CodecRegistry.empty());
  }

  /** As {@link #proxy(Class, Object)}, with these codecs at both ends. */
  public <T> T proxy(Class<T> type, T implementation, CodecRegistry codecs) {
    return serve(Service.builder().codecs(codecs).add(type, implementation).build(), codecs)
        .proxy(type);
  }

  /** Serves on a {@code local://} address of its own, and returns a connected device. */
  public Device serve(Service service) {
    return serve(service, Options.defaults());
  }

  /** As {@link #serve(Service)}, with these codecs for the device's proxies. */
  public Device serve(Service service, CodecRegistry codecs) {
    return serve(service, Options.defaults(), device -> device.codecs(codecs));
  }

  /** As {@link #serve(Service)}, with options for both ends. */
  public Device serve(Service service, Options options) {
    return serve(service, options, device -> {});
  }

  /**
   * As {@link #serve(Service, Options)}, for a device with codecs or interceptors.
   *
   * @param setUp may set anything but the options
   */
  public Device serve(Service service, Options options, Consumer<? super Device.Builder> setUp) {
    StoppableClock clock = new StoppableClock(options.clock().orElse(System::nanoTime));
    Options both = withClock(options, clock);
    String address = "local://test-" + UUID.randomUUID();
    Device.Builder builder = Device.builder(address);
    setUp.accept(builder);
    Server server =
        Objects.requireNonNull(Server.builder(address).options(both).bind(service).block());
    Device device = builder.options(both).build();
    ofTest.add(
        new WatchedDevice(
            device,
            clock,
            List::of,
            () -> {
              device.close();
              server.close();
            }));
    device.ready().block();
    return device;
  }

  /** Checks and closes a scripted device too. A call that it still holds is a leak. */
  public ScriptedDevice watch(ScriptedDevice scripted) {
    ofTest.add(
        new WatchedDevice(scripted.device(), scripted.clock(), scripted::calls, scripted::close));
    return scripted;
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    // Nested classes come here too.
    settingUpClass = openClasses++ == 0;
  }

  @Override
  public void preConstructTestInstance(
      TestInstanceFactoryContext factory, ExtensionContext context) {
    finishSettingUpClass();
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    finishSettingUpClass();
  }

  @Override
  public void afterEach(ExtensionContext context) {
    try {
      // A test that has failed seldom tidies up, and a leak would only distract from the cause.
      if (context.getExecutionException().isEmpty()) {
        checkForLeaks();
      }
    } finally {
      closeAll(ofTest);
    }
  }

  @Override
  public void afterAll(ExtensionContext context) {
    if (--openClasses == 0) {
      ofClass.addAll(ofTest);
      ofTest.clear();
      closeAll(ofClass);
    }
  }

  private void finishSettingUpClass() {
    if (settingUpClass) {
      settingUpClass = false;
      ofClass.addAll(ofTest);
      ofTest.clear();
    }
  }

  private void checkForLeaks() {
    String leaks =
        Stream.concat(ofTest.stream(), ofClass.stream())
            .flatMap(watched -> watched.findLeak(patience).stream())
            .collect(Collectors.joining("; "));
    if (!leaks.isEmpty()) {
      throw new AssertionError(
          "the test leaked: " + leaks + ". Let each call end, or cancel its subscription");
    }
  }

  private static void closeAll(List<WatchedDevice> devices) {
    List<WatchedDevice> doomed = List.copyOf(devices);
    devices.clear();
    // A scripted device may throw, and the others must be closed all the same.
    Assertions.assertAll(doomed.stream().map(watched -> watched.close()::run));
  }

  private static Options withClock(Options options, StoppableClock clock) {
    Options.Builder copy = Options.builder().clock(clock);
    options.asMap().forEach(copy::set);
    options.onLoopStart().ifPresent(copy::onLoopStart);
    return copy.build();
  }
}
