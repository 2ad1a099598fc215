package io.ringcall.internal.caller;

import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How an adapter in another module reaches a device's dispatchers, which are no part of its API.
 */
public final class DeviceAccess {
  private static volatile @Nullable Function<Object, Dispatchers> access;
  private static volatile @Nullable Consumer<Object> guestsAllower;

  private DeviceAccess() {}

  /** Called by the device's class as it is initialized, and so before there is any device. */
  public static void grant(Function<Object, Dispatchers> ofDevice, Consumer<Object> allowGuests) {
    access = ofDevice;
    guestsAllower = allowGuests;
  }

  /** Lets a builder's device have {@link Guests}, if it suits them. */
  public static void allowGuests(Object builder) {
    Objects.requireNonNull(guestsAllower).accept(builder);
  }

  public static Dispatchers dispatchersOf(Object device) {
    return Objects.requireNonNull(access).apply(device);
  }
}
