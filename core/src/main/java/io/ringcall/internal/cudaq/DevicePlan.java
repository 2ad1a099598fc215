package io.ringcall.internal.cudaq;

import io.ringcall.Options;
import io.ringcall.internal.config.Option;
import java.util.Map;
import java.util.Objects;

/**
 * How to open one device. Devices whose plans are equal share a connection.
 *
 * @param deviceId the device whose channel it is, or -1 for one that several share
 * @param address empty for a channel inside this process
 * @param options by their names in an address, which overrides them
 */
public record DevicePlan(
    ChannelChoice choice, int deviceId, String address, Map<String, String> options) {
  public Options.Builder builder() {
    Options.Builder builder = Options.builder();
    options.forEach(builder::set);
    return builder;
  }

  /** Only for one of CUDA-Q's channels, whose plan always has this option. */
  public int slots() {
    return number(Option.SLOTS);
  }

  /** Only for one of CUDA-Q's channels, as {@link #slots} is. */
  public int slotSize() {
    return number(Option.SLOT_SIZE);
  }

  private int number(Option<Integer> option) {
    return Integer.parseInt(Objects.requireNonNull(options.get(option.name())));
  }
}
