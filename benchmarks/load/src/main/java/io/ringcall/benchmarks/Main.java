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
 * <p>A client prints a line when it is ready. Then it takes these commands, and answers each:
 *
 * <ul>
 *   <li>"reset IN_FLIGHT" forgets all figures
 *   <li>"turn" takes a turn in a closed loop, and gives the rate since the last reset
 *   <li>"pace CALLS" does the same with that many calls, spread over a second
 *   <li>"report" gives the row
 * </ul>
 */
public final class Main {
  private Main() {}

  public static void main(String[] args) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> fail(error));
    Peer peer = Class.forName(args[0]).asSubclass(Peer.class).getConstructor().newInstance();
    Peer.Setup setup = new Peer.Setup(args[1], Path.of(args[2]));
    if (args[4].equals("server")) {
      System.out.println(peer.serve(setup));
      Thread.currentThread()
          .join(); // Until the script, or the timeout that it set, ends the process.
    }
    int[] modes = Arrays.stream(args[6].split(",", -1)).mapToInt(Integer::parseInt).toArray();
    Load load = new Load(Integer.parseInt(args[3]), Arrays.stream(modes).max().orElseThrow());
    Peer.Client client = peer.connect(setup, args[5], load);
    Measurement measurement = new Measurement(peer, client, load, modes[0]);
    BufferedReader commands =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    System.out.println("ready");
    for (String command; (command = commands.readLine()) != null; ) {
      String[] words = command.split(" ", -1);
      switch (words[0]) {
        case "reset" ->
            measurement = new Measurement(peer, client, load, Integer.parseInt(words[1]));
        case "turn" -> measurement.takeTurn();
        case "pace" -> measurement.takePacedTurn(Integer.parseInt(words[1]));
        case "report" -> {}
        default -> throw new IllegalArgumentException("unknown command: " + command);
      }
      System.out.println(
          command.equals("report") ? measurement.row() : measurement.callsPerSecond());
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
