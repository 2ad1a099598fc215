package io.ringcall.spring;

import io.ringcall.client.Device;

/**
 * A bean that changes how devices are built, for what no property can say.
 *
 * <pre>{@code
 * DeviceCustomizer offTheLoop = (name, device) -> device.emitOn(Schedulers.parallel());
 * }</pre>
 *
 * @see ForDevices
 */
@FunctionalInterface
public interface DeviceCustomizer {
  /**
   * Runs once for each device, after the properties and the other beans have been applied.
   *
   * @param name as in {@code ringcall.devices.<name>}
   */
  void customize(String name, Device.Builder device);
}
