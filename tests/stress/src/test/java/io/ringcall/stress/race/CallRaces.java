package io.ringcall.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/** A subscriber's thread against the loop's. Any outcome that is not listed is forbidden. */
public final class CallRaces {
  private CallRaces() {}

  @JCStressTest
  @Outcome(id = "result complete ran=1 stale=0", expect = ACCEPTABLE, desc = "The result won")
  @Outcome(id = "nothing ran=1 stale=1", expect = ACCEPTABLE, desc = "The cancel won")
  @State
  public static class CancelAgainstResult extends OneCall {
    public CancelAgainstResult() {
      send();
      carry();
      world.serviceLoop.runUntilIdle();
      carry();
    }

    @Actor
    public void loop() {
      turnLoop();
    }

    @Actor
    public void cancel() {
      meet();
      subscription.cancel();
    }

    @Arbiter
    public void judge(L_Result result) {
      result.r1 = outcome();
    }
  }

  @JCStressTest
  @Outcome(id = "TIMEOUT ran=0 stale=1", expect = ACCEPTABLE, desc = "The deadline won")
  @Outcome(id = "nothing ran=0 stale=1", expect = ACCEPTABLE, desc = "The cancel won")
  @State
  public static class CancelAgainstDeadline extends OneCall {
    public CancelAgainstDeadline() {
      send();
      world.jump(TIMEOUT.multipliedBy(2));
    }

    @Actor
    public void loop() {
      turnLoop();
    }

    @Actor
    public void cancel() {
      meet();
      subscription.cancel();
    }

    @Arbiter
    public void judge(L_Result result) {
      result.r1 = outcome();
    }
  }

  @JCStressTest
  @Outcome(id = "nothing ran=1 stale=1", expect = ACCEPTABLE, desc = "The lease won")
  @Outcome(id = "nothing ran=0 stale=0", expect = ACCEPTABLE, desc = "The cancel won")
  @State
  public static class CancelAgainstLease extends OneCall {
    public CancelAgainstLease() {
      subscription.request(1);
    }

    @Actor
    public void loop() {
      turnLoop();
    }

    @Actor
    public void cancel() {
      meet();
      subscription.cancel();
    }

    @Arbiter
    public void judge(L_Result result) {
      result.r1 = outcome();
    }
  }

  @JCStressTest
  @Outcome(id = "CLOSED ran=1 stale=0", expect = ACCEPTABLE, desc = "The close won")
  @Outcome(id = "nothing ran=1 stale=0", expect = ACCEPTABLE, desc = "The cancel won")
  @State
  public static class CancelAgainstClose extends OneCall {
    public CancelAgainstClose() {
      send();
      world.close(device);
    }

    @Actor
    public void loop() {
      turnLoop();
    }

    @Actor
    public void cancel() {
      meet();
      subscription.cancel();
    }

    @Arbiter
    public void judge(L_Result result) {
      result.r1 = outcome();
    }
  }

  @JCStressTest
  @Outcome(id = "CLOSED unsent ran=0 stale=0", expect = ACCEPTABLE, desc = "The close won")
  @Outcome(id = "CLOSED ran=1 stale=0", expect = ACCEPTABLE, desc = "The request won")
  @State
  public static class RequestAgainstClose extends OneCall {
    public RequestAgainstClose() {
      world.close(device);
    }

    @Actor
    public void loop() {
      turnLoop();
    }

    @Actor
    public void request() {
      meet();
      subscription.request(1);
    }

    @Arbiter
    public void judge(L_Result result) {
      result.r1 = outcome();
    }
  }
}
