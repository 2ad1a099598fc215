package io.ringcall.internal.cudaq;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The kinds of channel: their names, and the {@code key=value} tokens that each needs. */
public enum Channel {
  SHARED_MEMORY(List.of("shared-memory", "device_dispatch")),
  HOST_DISPATCH(List.of("host-dispatch", "shared-memory-host")),
  GPU_DISPATCH(List.of("gpu-dispatch")),
  CPU_ROCE(List.of("cpu_roce"), "ib-device", "local-ip", "rendezvous-host", "rendezvous-port"),
  UDP(List.of("udp"), "udp-host", "udp-port"),
  OFF(List.of("off", "none", "disabled")),
  ADDRESS(List.of());

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> names;

  @SuppressWarnings("ImmutableEnumChecker") // Likewise.
  final List<String> keys;

  Channel(List<String> names, String... keys) {
    this.names = names;
    this.keys = List.of(keys);
  }

  /** The channel that a name or an address stands for. Case matters, as in CUDA-Q. */
  static @Nullable Channel of(String text) {
    if (text.contains("://")) {
      return ADDRESS;
    }
    for (Channel channel : values()) {
      if (channel.names.stream().map(Channel::dashed).anyMatch(dashed(text)::equals)) {
        return channel;
      }
    }
    return null;
  }

  /** The clause that ends a refusal. */
  public static String choices() {
    return Arrays.stream(values())
        .flatMap(channel -> channel.names.stream())
        .collect(
            Collectors.joining(
                ", ",
                Launch.CHANNEL_FLAG + " takes ",
                " (with - and _ alike), or an address such as tcp://host:7000"));
  }

  public boolean isInProcess() {
    return this == SHARED_MEMORY || this == HOST_DISPATCH || this == GPU_DISPATCH;
  }

  private static String dashed(String name) {
    return name.replace('_', '-');
  }
}
