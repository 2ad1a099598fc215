package io.ringcall.spring.internal;

import io.ringcall.client.DeviceStats;
import java.util.Map;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Down while some device has no connection. It makes no call, and is in neither probe's group. */
record DevicesHealth(Devices devices) implements HealthIndicator {
  @Override
  public Health health() {
    Health.Builder health = Health.up();
    for (NamedDevice named : devices.all()) {
      DeviceStats stats = named.device().stats();
      health.withDetail(
          named.name(),
          Map.of(
              "connected", stats.connected(),
              "transport", stats.transport(),
              "freeSlots", stats.freeSlots(),
              "waiting", stats.waiting()));
      if (!stats.connected()) {
        health.down();
      }
    }
    return health.build();
  }
}
