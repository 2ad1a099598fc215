package io.ringcall.internal.loop;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.ringcall.stress.rig.NoDriver;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** A thread that posts a command, against a loop that is about to stop looking. */
public final class LoopRaces {
  private LoopRaces() {}

  @JCStressTest
  @Outcome(id = "false, .*", expect = ACCEPTABLE, desc = "The loop saw the command")
  @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "The loop slept, and was woken")
  @Outcome(id = "true, false", expect = FORBIDDEN, desc = "A lost wake-up")
  @State
  public static class PostAgainstSleep {
    private volatile boolean posted;
    private boolean slept;
    private boolean woken;

    private final Driver driver =
        new NoDriver() {
          @Override
          public void await(long timeoutNanos) {
            slept = true;
            while (!posted) {
              Thread.onSpinWait();
            }
          }

          @Override
          public void wake() {
            woken = true;
          }
        };
    private final EventLoop loop = new EventLoop("race", () -> 0, created -> driver);

    public PostAgainstSleep() {
      loop.adoptCurrentThread();
    }

    @Actor
    public void sleep(ZZ_Result result) {
      loop.sleep(1);
      result.r1 = slept;
    }

    @Actor
    public void post(ZZ_Result result) {
      loop.post(() -> {});
      result.r2 = woken;
      posted = true;
    }
  }

  @JCStressTest
  @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "The command was taken, and ran")
  @Outcome(id = "false, false", expect = ACCEPTABLE, desc = "It was refused, and did not run")
  @State
  public static class PostAgainstStop {
    private final EventLoop loop = new EventLoop("race", () -> 0, created -> new NoDriver());
    private boolean ran;

    @Actor
    public void post(ZZ_Result result) {
      result.r1 = loop.post(() -> ran = true);
    }

    @Actor
    public void stop(ZZ_Result result) {
      loop.terminate();
      result.r2 = ran;
    }
  }
}
