package io.ringcall.internal.cudaq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In these command lines, @ stands for --cudaq-device-call. */
class LaunchTest {
  private static final String UDP = " udp-host=127.0.0.1 udp-port=1";
  private static final String ROCE =
      " ib-device=rxe0 local-ip=127.0.0.2 rendezvous-host=127.0.0.1 rendezvous-port=9";

  @Test
  void theDefaultsAreCudaQs() {
    DevicePlan plan = launch("app --verbose udp-port=x seed=1 @-other=1").plan(0);
    assertThat(plan.choice().channel()).isEqualTo(Channel.SHARED_MEMORY);
    assertThat(plan.options())
        .isEqualTo(
            Map.of("slots", "2", "slot-size", "256", "timeout", "5000ms", "grace", "10000ms"));
    assertThat(launch("@=udp" + UDP).plan(0).options())
        .isEqualTo(Map.of("slots", "2", "slot-size", "256", "timeout", "5000ms"));
  }

  @ParameterizedTest
  @CsvSource({
    "device_dispatch, SHARED_MEMORY",
    "device-dispatch, SHARED_MEMORY",
    "shared_memory, SHARED_MEMORY",
    "host_dispatch, HOST_DISPATCH",
    "shared_memory_host, HOST_DISPATCH",
    "gpu_dispatch, GPU_DISPATCH",
    "cpu-roce, CPU_ROCE",
    "cpu_roce, CPU_ROCE",
    "udp, UDP",
    "shm://name, ADDRESS"
  })
  void aChannelIsNamedInAnyFormOfTheFlag(String name, Channel channel) {
    for (String flag : List.of("@=", "@ ", "@-channel=", "@-channel ")) {
      assertThat(launch(flag + name + UDP + ROCE).plan(0).choice().channel()).isEqualTo(channel);
    }
  }

  @Test
  void theLastFlagBeatsTheEnvironmentAndTheFirstTokenWins() {
    Map<String, String> environment =
        Map.of(
            "CUDAQ_DEVICE_CALL_CHANNEL", "bogus,1=host_dispatch,2=gpu-dispatch",
            "CUDAQ_DEVICE_CALL_SLOTS", "many",
            "CUDAQ_DEVICE_CALL_SLOT_SIZE", "300",
            "CUDAQ_DEVICE_CALL_TIMEOUT_MS", "7");
    Launch launch =
        Launch.parse(
            words("@-slots=3 @=off @-slots 5 @=udp,2=shared-memory" + UDP + " udp-port=2"),
            environment);
    assertThat(launch.plan(0).address()).isEqualTo("udp://127.0.0.1:1");
    assertThat(launch.plan(0).options())
        .isEqualTo(Map.of("slots", "5", "slot-size", "300", "timeout", "7ms"));
    assertThat(launch.plan(1).choice().channel()).isEqualTo(Channel.HOST_DISPATCH);
    assertThat(launch.plan(2).choice().channel()).isEqualTo(Channel.SHARED_MEMORY);
  }

  @Test
  void aRingInsideTheProcessIsRoundedUp() {
    DevicePlan plan = launch("@=host-dispatch @-slots=1 @-slot-size=257").plan(0);
    assertThat(List.of(plan.slots(), plan.slotSize())).containsExactly(2, 512);
  }

  @Test
  void cpuRoceTakesItsFourTokens() {
    DevicePlan plan = launch("@=cpu_roce" + ROCE + " ib-device.1=rxe1").plan(1);
    assertThat(plan.address()).isEqualTo("cpu-roce://127.0.0.1:9");
    assertThat(plan.options())
        .containsAllEntriesOf(Map.of("ib-device", "rxe1", "local-ip", "127.0.0.2"));
  }

  @Test
  void onlyAKeyOfItsOwnGivesAnExternalDeviceItsOwnConnection() {
    Launch launch = launch("@=udp,3=udp udp-port.0=5 udp-port.1=5 ib-device.2=x" + UDP);
    assertThat(launch.plan(1).address()).isEqualTo(launch.plan(0).address());
    assertThat(launch.plan(1)).isNotEqualTo(launch.plan(0));
    assertThat(List.of(launch.plan(2), launch.plan(3))).containsOnly(launch.plan(0));

    Launch mixed = launch("@=host-dispatch,1=udp @-channel=2=udp" + UDP);
    assertThat(mixed.plan(1)).isEqualTo(mixed.plan(2));
    assertThat(mixed.plan(3)).isNotEqualTo(mixed.plan(0));
  }

  @Test
  void anAddressKeepsItsCommasAndEqualsSigns() {
    Launch launch =
        launch(
            "@=tcp://a:1,b:2,tcp://c:3?allow=10.0.0.0/8,::1&slots=9,1=shm://x?dir=/a=b,2=udp"
                + UDP);
    assertThat(launch.plan(0).address())
        .isEqualTo("tcp://a:1,b:2,tcp://c:3?allow=10.0.0.0/8,::1&slots=9");
    assertThat(launch.plan(1).address()).isEqualTo("shm://x?dir=/a=b");
    assertThat(launch.plan(2).address()).isEqualTo("udp://127.0.0.1:1");
    assertThat(launch("@=1=shm://x,host-dispatch").plan(0).choice().text())
        .isEqualTo("host-dispatch");
    assertThat(launch("@=1=shm://x,local://y").plan(0).address()).isEqualTo("local://y");
  }

  @Test
  void anAddressTakesTheFlagsThatItDoesNotOverride() {
    assertThat(launch("@=cpu-roce://a:1?slots=8 @-slots=3 @-timeout-ms=9").plan(0).options())
        .isEqualTo(Map.of("timeout", "9ms"));
  }

  @ParameterizedTest
  @CsvSource({"off", "none", "disabled"})
  void offOpensNothing(String name) {
    Launch launch = launch("@=" + name);
    assertThat(launch.startsWithDeviceZero()).isFalse();
    assertThatIllegalStateException()
        .isThrownBy(() -> launch.plan(0))
        .withMessageContaining("--cudaq-device-call=" + name);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "@=UDP | @=UDP: unknown channel | host-dispatch, shared-memory-host, gpu-dispatch, cpu_roce",
        "@=udp,7=rdma" + UDP + " | @=rdma: unknown channel | an address such as",
        "@= | @=: unknown channel | shared-memory",
        "@ | @ needs a value | shared-memory",
        "@=x=udp | @=x=udp | ID from 0 to 2147483647",
        "@=1=off | @=1=off | only the default",
        "@=udp udp-host=a | @=udp: device 0 lacks udp-port | a port from 1 to 65535",
        "@=cpu_roce local-ip=1.1.1.1 | @=cpu_roce: device 0 lacks ib-device | rendezvous-port=<",
        "@=udp udp-port.4=65536" + UDP + " | udp-port.4 cannot be '65536' | 1 to 65535",
        "@=udp udp-host=a?b" + UDP + " | udp-host cannot be 'a?b' | an IPv4 address",
        "@=cpu_roce local-ip=host" + ROCE + " | local-ip cannot be 'host' | numeric IPv4",
        "@=cpu_roce @-slots=3" + ROCE + " | @-slots cannot be 3 | a power of two from 1 to 4096",
        "@=cpu-roce://a:1 @-slots=6 | @-slots cannot be 6 | a power of two",
        "@-slots=0 | @-slots cannot be '0' | 1 to 16384",
        "@-slots | @-slots needs a value | 1 to 16384",
        "@-timeout-ms=5s | @-timeout-ms cannot be '5s' | a decimal number",
        "@=udp @-slot-size=23" + UDP + " | @-slot-size cannot be '23' | 24 to 1048576",
        "@-slots=16384 @-slot-size=65536 | @-slots times @-slot-size | up to 268435456",
        "@=ftp://a:1 | @=ftp://a:1 | tcp://"
      })
  void aRefusalNamesTheFlagAndTheValidValues(String line, String what, String valid) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> launch(line))
        .withMessageContainingAll(what.replace("@", Launch.CHANNEL_FLAG), valid);
  }

  @Test
  void aRefusalNamesTheVariable() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Launch.parse(List.of(), Map.of("CUDAQ_DEVICE_CALL_SLOTS", "-1")))
        .withMessageContainingAll("CUDAQ_DEVICE_CALL_SLOTS", "--cudaq-device-call-slots", "'-1'");
  }

  @Test
  void anyLineIsAcceptedOrRefusedByName() {
    List<String> pieces =
        List.of(
            " @=",
            " @ ",
            " @-slots=",
            " @-slot-size=",
            "udp",
            "cpu_roce",
            "off",
            "host-dispatch",
            ",",
            "=",
            "0",
            "1",
            "99999999999",
            "tcp://",
            "a:1",
            "?",
            "slots",
            "%",
            "\n",
            UDP,
            ROCE,
            " udp-port.",
            " ");
    Random random = new Random(1);
    int accepted = 0;
    for (int i = 0; i < 3000; i++) {
      String line =
          random
              .ints(random.nextInt(9), 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(Collectors.joining("", "@=udp" + UDP + " ", ""));
      try {
        launch(line);
        accepted++;
      } catch (IllegalArgumentException refusal) {
        assertThat(refusal).as(line).hasMessageFindingMatch("--cudaq-device-call|udp-port");
      }
    }
    assertThat(accepted).isBetween(100, 2900);
  }

  private static Launch launch(String line) {
    return Launch.parse(words(line), Map.of());
  }

  private static List<String> words(String line) {
    return List.of(line.replace("@", Launch.CHANNEL_FLAG).split(" ", -1));
  }
}
