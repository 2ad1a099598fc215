package io.ringcall.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.server.Service;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Events;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Runs test classes that use the extension, some of which are meant to fail. */
class RingcallExtensionTest {
  private static final DeviceFunction<Integer, Integer> TWICE = function("twice");
  private static final DeviceFunction<Integer, Integer> HANG = function("hang");
  private static final DeviceFunction<Integer, Integer> FEED = function("feed");
  private static final DeviceFunction.WithItems<Integer, Integer, Integer> SUM =
      function("sum").withItems(Codec.of(Integer.class));
  private static final Service SERVICE =
      Service.builder()
          .handleNow(TWICE, n -> 2 * n)
          .handle(HANG, n -> Mono.never())
          .handleStream(FEED, n -> Flux.never())
          .handle(SUM, (first, rest) -> rest.reduce(first, Integer::sum))
          .build();
  private static final List<Device> MADE = new CopyOnWriteArrayList<>();

  @Test
  void passesTidyTestsAndClosesTheirDevices() {
    run(Tidy.class).assertStatistics(tests -> tests.succeeded(4).failed(0));
    assertThat(MADE).hasSize(5).noneMatch(device -> device.stats().connected());
  }

  @Test
  void failsEachTestThatLeaks() {
    Map<String, Throwable> failures =
        run(Leaky.class).failed().stream()
            .collect(
                Collectors.toMap(
                    event -> event.getTestDescriptor().getDisplayName(),
                    event ->
                        event
                            .getRequiredPayload(TestExecutionResult.class)
                            .getThrowable()
                            .orElseThrow()));

    assertThat(failures.get("slot()")).hasMessageContaining("1 of 1 slots leased, 1 calls waiting");
    assertThat(failures.get("stream()")).hasMessageContaining("1 streams open");
    assertThat(failures.get("streamedArgument()")).hasMessageContaining("1 streams open");
    assertThat(failures.get("heldCall()")).hasMessageContaining("holds [hang[7]]");
    assertThat(failures.get("badScript()")).hasMessageContaining("the script threw on hang[7]");
    assertThat(failures.get("failure()")).hasMessage("its own").hasNoSuppressedExceptions();
  }

  @Test
  void aStoppedClockGoesOnFromWhereItStopped() {
    AtomicLong source = new AtomicLong(10);
    StoppableClock clock = new StoppableClock(source::get);
    clock.stop();
    source.set(500);
    assertThat(clock.getAsLong()).isEqualTo(10);
    clock.resume();
    source.set(501);
    assertThat(clock.getAsLong()).isEqualTo(11);
  }

  private static Events run(Class<?> tests) {
    return EngineTestKit.engine("junit-jupiter")
        .configurationParameter("inner", "true")
        .selectors(selectClass(tests))
        .execute()
        .testEvents();
  }

  static boolean isInnerRun(ExtensionContext context) {
    return context.getConfigurationParameter("inner").isPresent();
  }

  private static DeviceFunction<Integer, Integer> function(String name) {
    return DeviceFunction.of(name, Codec.of(Integer.class), Codec.of(Integer.class));
  }

  private static Device made(Device device) {
    MADE.add(device);
    return device;
  }

  @EnabledIf("io.ringcall.testkit.RingcallExtensionTest#isInnerRun")
  static class Tidy {
    @RegisterExtension static final RingcallExtension RINGCALL = new RingcallExtension();
    static final Device SHARED = made(RINGCALL.serve(SERVICE));
    final Device own = made(RINGCALL.serve(SERVICE));

    @RepeatedTest(3)
    void calls() {
      assertThat(SHARED.call(TWICE, 21).block()).isEqualTo(42);
      assertThat(own.call(TWICE, 21).block()).isEqualTo(42);
      assertThat(own.call(SUM, 1, Flux.just(2, 3)).block()).isEqualTo(6);
      assertThat(MADE)
          .filteredOn(device -> device.stats().connected())
          .containsExactly(SHARED, own);
    }

    @Test
    void cancels() {
      own.call(HANG, 0).subscribe().dispose();
      own.stream(FEED, 0).subscribe().dispose();
      own.call(SUM, 0, Flux.never()).subscribe().dispose();
    }
  }

  @EnabledIf("io.ringcall.testkit.RingcallExtensionTest#isInnerRun")
  static class Leaky {
    @RegisterExtension
    final RingcallExtension ringcall = new RingcallExtension(Duration.ofMillis(50));

    final Options options = Options.builder().slots(1).timeout(Duration.ofHours(1)).build();

    @Test
    void slot() {
      Device device = ringcall.serve(SERVICE, options);
      leak(device.call(HANG, 0).mergeWith(device.call(HANG, 1)));
    }

    @Test
    void stream() {
      leak(ringcall.serve(SERVICE).stream(FEED, 0));
    }

    @Test
    void streamedArgument() {
      leak(ringcall.serve(SERVICE).call(SUM, 0, Flux.never()).flux());
    }

    @Test
    void heldCall() {
      ScriptedDevice scripted = ScriptedDevice.builder().add(HANG).options(options).build();
      leak(ringcall.watch(scripted).device().call(HANG, 7).flux());
    }

    @Test
    void badScript() {
      ScriptedDevice scripted = ringcall.watch(ScriptedDevice.of(HANG));
      scripted.onCall(call -> assertThat(call.arguments()).containsExactly(8));
      scripted.device().call(HANG, 7).onErrorComplete().block();
    }

    @Test
    void failure() {
      stream();
      throw new AssertionError("its own");
    }

    private static void leak(Flux<?> calls) {
      calls.onErrorComplete().subscribe();
    }
  }
}
