package io.ringcall.system.soak;

import static io.ringcall.contract.Ends.PATIENCE;

import io.ringcall.client.Device;
import io.ringcall.server.Server;
import io.ringcall.system.faults.Carrier;
import io.ringcall.system.faults.Child;
import io.ringcall.system.faults.Exercises;
import io.ringcall.system.faults.Puppet;
import io.ringcall.system.faults.Site;
import io.ringcall.system.faults.Usage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;

/** The program behind {@code bin/soak}. This JVM is the caller, and the services are children. */
public final class Soak {
  static final String CHILD_HEAP = "-Xmx192m";

  // A udp service keeps a vanished caller's place until it is needed, so it must be needed soon.
  private static final String UDP_OPTIONS = "max-connections=4";
  private static final String SERVER_OPTIONS =
      "liveness=20s&handshake-timeout=60s&timeout=20s&blocking-threads=2&message-budget=32MiB";
  private static final String STEADY_OPTIONS = "liveness=20s&timeout=20s";
  private static final String VICTIM_OPTIONS = "liveness=2s&timeout=2s&slots=32";

  /** For the caller and the steady service. The victim and its restarts take the rest of half. */
  private static final double CORE_SHARE = 0.3;

  private static final int CALLS_PER_BURST = 32;
  private static final int WARM_UP_FRACTION = 3;

  /** Held, so that its level is not lost. Each kill would log a line for each transport. */
  private static final Logger LOG = Logger.getLogger("io.ringcall");

  private final Queue<String> problems = new ConcurrentLinkedQueue<>();
  private final List<Lane> lanes = new ArrayList<>();
  private final Child steady;
  private final Victim victim;
  private final Strain strain;

  private Soak(Site site) {
    Map<Carrier, String> addresses = new EnumMap<>(Carrier.class);
    steady = site.start(Puppet.class, CHILD_HEAP);
    serveAll(site, steady, addresses);
    victim = new Victim(site, addresses);
    strain = new Strain(site, problems::add);
    for (Carrier carrier : Carrier.available()) {
      Device calm = Device.at(site.forCaller(carrier, addresses.get(carrier), STEADY_OPTIONS));
      Device rough = Device.at(site.forCaller(carrier, victim.address(carrier), VICTIM_OPTIONS));
      lanes.add(new Lane(carrier, calm, false, problems::add));
      lanes.add(new Lane(carrier, rough, true, problems::add));
    }
  }

  /** Takes the number of minutes, or {@code idle}. */
  public static void main(String[] args) {
    LOG.setLevel(Level.SEVERE);
    Site site = new Site();
    Runtime.getRuntime().addShutdownHook(new Thread(site::close));
    boolean passed = false;
    try {
      passed =
          args[0].equals("idle")
              ? IdleCost.measure(site)
              : new Soak(site).run(Duration.ofSeconds((long) (60 * Double.parseDouble(args[0]))));
    } catch (InterruptedException | RuntimeException | AssertionError e) {
      System.out.println("The run broke off: " + e);
    }
    System.out.println(passed ? "PASSED" : "FAILED");
    System.exit(passed ? 0 : 1);
  }

  /** Listens on every carrier, at its old address if it has one. Returns the local:// server. */
  static Server serveAll(Site site, Child child, Map<Carrier, String> addresses) {
    for (Carrier carrier : Carrier.betweenProcesses()) {
      String address = addresses.computeIfAbsent(carrier, Site::freeAddress);
      String more = carrier == Carrier.UDP ? UDP_OPTIONS : "";
      addresses.put(carrier, child.serve(site.forServer(carrier, address, SERVER_OPTIONS, more)));
    }
    String local = addresses.computeIfAbsent(Carrier.LOCAL, Site::freeAddress);
    return Server.bind(local + "?" + SERVER_OPTIONS, Exercises.service()).block(PATIENCE);
  }

  private boolean run(Duration length) throws InterruptedException {
    lanes.forEach(Lane::settle);
    // The load's own code warms up meanwhile.
    underLoad(load -> strain.warmUp());
    Duration warmUp = length.dividedBy(WARM_UP_FRACTION);
    runPhase(warmUp);
    Usage callerBefore = Usage.measure();
    Usage serviceBefore = steady.usage();
    runPhase(length.minus(warmUp));

    Report report = new Report(problems);
    report.printStrain(strain);
    report.printCalls(lanes, victim);
    report.printGrowth("caller", callerBefore, Usage.measure());
    report.printGrowth("service", serviceBefore, steady.usage());
    return report.printProblems();
  }

  /** Runs the load and the harm, and then lets everything come to rest. */
  private void runPhase(Duration length) throws InterruptedException {
    long endNanos = System.nanoTime() + length.toNanos();
    underLoad(
        load -> {
          while (System.nanoTime() - endNanos < 0 && problems.isEmpty() && !load.isDone()) {
            // The victim has its calm meanwhile.
            strain.applyNext();
            victim.harm();
          }
          // So that each measurement finds the same connections.
          victim.killAndRestart();
        });
  }

  private interface Events {
    void bringAbout(Future<Void> load) throws InterruptedException;
  }

  private void underLoad(Events events) throws InterruptedException {
    AtomicBoolean stop = new AtomicBoolean();
    CompletableFuture<Void> load =
        CompletableFuture.runAsync(() -> applyLoad(stop), task -> new Thread(task, "load").start());
    try {
      events.bringAbout(load);
    } finally {
      stop.set(true);
    }
    load.join();
    if (problems.isEmpty()) {
      lanes.forEach(Lane::settle);
    }
  }

  private void applyLoad(AtomicBoolean stop) {
    long startNanos = System.nanoTime();
    long startCpuNanos = cpuNanos();
    while (!stop.get()) {
      for (Lane lane : lanes) {
        IntStream.range(0, CALLS_PER_BURST).forEach(i -> lane.startOne());
        lane.reportHangs();
      }
      long dueNanos = startNanos + (long) ((cpuNanos() - startCpuNanos) / CORE_SHARE);
      LockSupport.parkNanos(Math.max(dueNanos - System.nanoTime(), 10_000_000));
    }
  }

  private long cpuNanos() {
    if (!steady.isAlive()) {
      throw new IllegalStateException("the steady service died:\n" + steady.log());
    }
    Duration own = ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    return own.plus(steady.cpuTime()).toNanos();
  }
}
