package io.ringcall.internal.caller;

import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** How an adapter in another module reaches a device's lanes, which are no part of its API. */
public final class DeviceLanes {
  private static volatile @Nullable Function<Object, Lanes> access;

  private DeviceLanes() {}

  /** Called by the device's class as it is initialized, and so before there is any device. */
  public static void grant(Function<Object, Lanes> lanesOfDevice) {
    access = lanesOfDevice;
  }

  public static Lanes of(Object device) {
    return Objects.requireNonNull(access).apply(device);
  }
}
