package io.ringcall.system.soak;

import io.ringcall.system.faults.Carrier;
import io.ringcall.system.faults.Child;
import io.ringcall.system.faults.Site;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Measures the CPU time of two whole JVMs that have one idle connection, on default options. */
final class IdleCost {
  private static final double MAX_PERCENT = 2;
  private static final Duration SETTLING = Duration.ofSeconds(3);
  private static final Duration WINDOW = Duration.ofSeconds(20);

  private IdleCost() {}

  /** Returns whether every end is within the limit. */
  static boolean measure(Site site) throws InterruptedException {
    Map<String, Child> ends = new LinkedHashMap<>();
    for (Carrier carrier : List.of(Carrier.TCP, Carrier.SHM)) {
      Child service = site.puppet();
      Child caller = site.puppet();
      String address = service.serve(site.forServer(carrier, Site.freeAddress(carrier)));
      caller.dial(site.forCaller(carrier, address));
      caller.callEveryDevice();
      ends.put(carrier + " caller", caller);
      ends.put(carrier + " service", service);
    }
    Thread.sleep(SETTLING.toMillis());

    Map<String, Duration> before = new HashMap<>();
    ends.forEach((name, end) -> before.put(name, end.cpuTime()));
    Thread.sleep(WINDOW.toMillis());
    System.out.printf(
        "Share of a core over %d s; the limit is %.0f %%%n", WINDOW.toSeconds(), MAX_PERCENT);
    boolean within = true;
    for (Map.Entry<String, Child> end : ends.entrySet()) {
      Duration used = end.getValue().cpuTime().minus(before.get(end.getKey()));
      double percent = 100.0 * used.toNanos() / WINDOW.toNanos();
      System.out.printf("%-12s %5.2f %%%n", end.getKey(), percent);
      within &= percent < MAX_PERCENT;
    }
    ends.values().forEach(Child::callEveryDevice);
    return within;
  }
}
