package io.ringcall.system.soak;

import io.ringcall.system.faults.Carrier;
import io.ringcall.system.faults.Usage;
import java.util.List;
import java.util.Queue;
import java.util.function.ToLongFunction;

/** Prints a soak's tables, and counts growth among its problems. */
final class Report {
  private static final int MAX_PROBLEMS_SHOWN = 20;

  /**
   * Pools of buffers and threads reach their high-water marks at any time, hence the allowances.
   */
  private static final List<Gauge> GAUGES =
      List.of(
          new Gauge("heap KiB", Usage::heapKib, 2 << 10),
          new Gauge("direct KiB", Usage::directKib, 8 << 10),
          new Gauge("descriptors", Usage::descriptors, 2),
          new Gauge("mappings", Usage::mappings, 0),
          new Gauge("threads", Usage::threads, 4));

  private record Gauge(String name, ToLongFunction<Usage> reading, long allowance) {}

  private final Queue<String> problems;

  Report(Queue<String> problems) {
    this.problems = problems;
  }

  void printStrain(Strain strain) {
    printRow("trouble", "rounds", "calls", "answers", "share");
    for (Strain.TroubleCounts counts : strain.troubles) {
      String share = 100 * counts.answers / Math.max(counts.calls, 1) + " %";
      printRow(counts.name, counts.rounds, counts.calls, counts.answers, share);
    }
    System.out.println();
  }

  void printCalls(List<Lane> lanes, Victim victim) {
    System.out.printf("%d kills and %d freezes%n%n", victim.kills, victim.freezes);
    printRow("transport", "answers", "cancels", "failures", "reconnects");
    for (Carrier carrier : Carrier.available()) {
      List<Lane> own = lanes.stream().filter(lane -> lane.carrier == carrier).toList();
      printRow(
          carrier,
          own.stream().mapToLong(lane -> lane.answers.get()).sum(),
          own.stream().mapToLong(lane -> lane.cancels.get()).sum(),
          own.stream().mapToLong(lane -> lane.failures.get()).sum(),
          own.stream().mapToLong(Lane::reconnections).sum());
    }
    System.out.println();
    printRow("at rest", "warmed up", "at the end", "growth", "allowed");
  }

  void printGrowth(String who, Usage before, Usage after) {
    for (Gauge gauge : GAUGES) {
      long first = gauge.reading.applyAsLong(before);
      long last = gauge.reading.applyAsLong(after);
      printRow(who + " " + gauge.name, first, last, last - first, gauge.allowance);
      if (last - first > gauge.allowance) {
        problems.add("the %s's %s grew from %d to %d".formatted(who, gauge.name, first, last));
      }
    }
  }

  /** Returns whether there were none. */
  boolean printProblems() {
    System.out.println();
    problems.stream().limit(MAX_PROBLEMS_SHOWN).forEach(System.out::println);
    return problems.isEmpty();
  }

  private static void printRow(Object name, Object a, Object b, Object c, Object d) {
    System.out.printf("%-20s %11s %11s %11s %11s%n", name, a, b, c, d);
  }
}
