package io.ringcall.spring.internal;

import io.ringcall.client.DeviceStats;
import io.ringcall.internal.Log;
import java.util.LinkedHashMap;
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
      Map<String, Object> details = new LinkedHashMap<>();
      details.put("connected", stats.connected());
      details.put("transport", stats.transport());
      details.put("freeSlots", stats.freeSlots());
      details.put("waiting", stats.waiting());
      stats.connectionError().ifPresent(why -> details.put("connectionError", Log.describe(why)));
      health.withDetail(named.name(), details);
      if (!stats.connected()) {
        health.down();
      }
    }
    return health.build();
  }
}
