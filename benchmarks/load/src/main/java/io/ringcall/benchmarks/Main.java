package io.ringcall.benchmarks;

import com.sun.management.ThreadMXBean;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Arguments: CLASS VARIANT DIR SIZE, then "server" or "client ADDRESS IN_FLIGHT,...".
 *
 * <p>A client prints a line when it is ready, and one after each command on its input: "warm
 * IN_FLIGHT" takes a turn and forgets all figures, "measure" takes one, and "report" gives the row.
 */
public final class Main {
  private Main() {}

  public static void main(String[] args) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> fail(error));
    Peer peer = Class.forName(args[0]).asSubclass(Peer.class).getConstructor().newInstance();
    Peer.Setup setup = new Peer.Setup(args[1], Path.of(args[2]));
    if (args[4].equals("server")) {
      System.out.println(peer.serve(setup));
      Thread.currentThread().join(); // Until run, or the timeout that it set, ends the process.
    }
    int[] modes = Arrays.stream(args[6].split(",", -1)).mapToInt(Integer::parseInt).toArray();
    Load load = new Load(Integer.parseInt(args[3]), Arrays.stream(modes).max().orElseThrow());
    Peer.Client client = peer.connect(setup, args[5], load);
    Measurement measurement = new Measurement(peer, client, load, modes[0]);
    BufferedReader commands =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    System.out.println("ready");
    for (String command; (command = commands.readLine()) != null; ) {
      if (command.startsWith("warm ")) {
        int inFlight = Integer.parseInt(command.substring("warm ".length()));
        new Measurement(peer, client, load, inFlight).takeTurn();
        measurement = new Measurement(peer, client, load, inFlight);
      } else if (command.equals("measure")) {
        measurement.takeTurn();
      }
      System.out.println(command.equals("report") ? measurement.row() : "done");
    }
    Runtime.getRuntime().halt(0);
  }

  /** Ends the process: a run with any error has no figures. */
  public static void fail(Throwable error) {
    error.printStackTrace();
    Runtime.getRuntime().halt(1);
  }

  /** The heap that this process's live threads have allocated. */
  public static long allocatedBytes() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long total = 0;
    for (long bytes : threads.getThreadAllocatedBytes(threads.getAllThreadIds())) {
      total += Math.max(bytes, 0);
    }
    return total;
  }
}
