package io.ringcall.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import io.ringcall.DeviceFunction.Kind;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.L_Result;

/**
 * A user's thread against a loop's, on streams of each shape. An outcome is what the caller heard,
 * and what the handler heard of its items. Any that is not listed is forbidden.
 */
public final class StreamRaces {
  private StreamRaces() {}

  @JCStressTest
  @Outcome(id = "item / nothing", expect = ACCEPTABLE, desc = "The item won")
  @Outcome(id = "nothing / nothing", expect = ACCEPTABLE, desc = "The cancel won")
  @State
  public static class CancelAgainstItem extends OneStream {
    public CancelAgainstItem() {
      super(Kind.STREAMED_RESULTS);
      open();
      results.tryEmitNext(new byte[1]).orThrow();
      sendFrom(world.serviceLoop);
    }

    @Actor
    public void loop() {
      turn(world.callerLoop);
    }

    @Actor
    public void cancel() {
      meet();
      caller.subscription.cancel();
    }

    @Arbiter
    public void judge(L_Result result) {
      result.r1 = outcome();
    }
  }

  @JCStressTest
  @Outcome(id = "complete / error", expect = ACCEPTABLE, desc = "The end won")
  @Outcome(id = "nothing / error", expect = ACCEPTABLE, desc = "The cancel won")
  @State
  public static class CancelAgainstEnd extends OneStream {
    public CancelAgainstEnd() {
      super(Kind.TWO_WAY);
      open();
      takeItems();
      world.settle();
      results.tryEmitComplete().orThrow();
      sendFrom(world.serviceLoop);
    }

    @Actor
    public void loop() {
      turn(world.callerLoop);
    }

    @Actor
    public void cancel() {
      meet();
      caller.subscription.cancel();
    }

    @Arbiter
    public void judge(L_Result result) {
      result.r1 = outcome();
    }
  }

  @JCStressTest
  @Outcome(id = "error / error", expect = ACCEPTABLE, desc = "The failure won")
  @Outcome(id = "nothing / error", expect = ACCEPTABLE, desc = "The cancel won")
  @State
  public static class CancelAgainstSourceFailure extends OneStream {
    public CancelAgainstSourceFailure() {
      super(Kind.TWO_WAY);
      open();
      takeItems();
      world.settle();
      source.tryEmitError(new IllegalStateException("on purpose")).orThrow();
    }

    @Actor
    public void loop() {
      turn(world.callerLoop);
    }

    @Actor
    public void cancel() {
      meet();
      caller.subscription.cancel();
    }

    @Arbiter
    public void judge(L_Result result) {
      world.settle();
      results.tryEmitComplete();
      result.r1 = outcome();
    }
  }

  @JCStressTest
  @Outcome(id = "item item complete / nothing", expect = ACCEPTABLE, desc = "No demand was lost")
  @State
  public static class RequestAgainstOpen extends OneStream {
    public RequestAgainstOpen() {
      super(Kind.TWO_WAY);
      caller.subscription.request(1);
    }

    @Actor
    public void loop() {
      turn(world.callerLoop);
    }

    @Actor
    public void request() {
      meet();
      caller.subscription.request(1);
    }

    @Arbiter
    public void judge(L_Result result) {
      results.tryEmitNext(new byte[1]).orThrow();
      results.tryEmitNext(new byte[1]).orThrow();
      results.tryEmitComplete().orThrow();
      result.r1 = outcome();
    }
  }

  @JCStressTest
  @Outcome(id = "complete / item complete", expect = ACCEPTABLE, desc = "No signal was lost")
  @State
  public static class SourceAgainstCredit extends OneStream {
    public SourceAgainstCredit() {
      super(Kind.STREAMED_ARGUMENTS);
      open();
      takeItems();
      sendFrom(world.serviceLoop);
    }

    @Actor
    public void loop() {
      turn(world.callerLoop);
    }

    @Actor
    public void emit() {
      meet();
      source.tryEmitNext(new byte[1]).orThrow();
      source.tryEmitComplete().orThrow();
    }

    @Arbiter
    public void judge(L_Result result) {
      world.settle();
      results.tryEmitComplete().orThrow();
      result.r1 = outcome();
    }
  }

  @JCStressTest
  @Outcome(id = "nothing / error", expect = ACCEPTABLE, desc = "It hears of the end once")
  @State
  public static class HandlerSubscribesAgainstCancel extends OneStream {
    public HandlerSubscribesAgainstCancel() {
      super(Kind.STREAMED_ARGUMENTS);
      open();
      caller.subscription.cancel();
      sendFrom(world.callerLoop);
    }

    @Actor
    public void loop() {
      turn(world.serviceLoop);
    }

    @Actor
    public void subscribe() {
      meet();
      takeItems();
    }

    @Arbiter
    public void judge(L_Result result) {
      result.r1 = outcome();
    }
  }

  @JCStressTest
  @Outcome(id = "complete / item complete", expect = ACCEPTABLE, desc = "No demand was lost")
  @State
  public static class HandlerRequestsAgainstOpen extends OneStream {
    public HandlerRequestsAgainstOpen() {
      super(Kind.TWO_WAY);
      open();
      source.tryEmitNext(new byte[1]).orThrow();
      source.tryEmitComplete().orThrow();
      items.subscribe(handler);
    }

    @Actor
    public void loop() {
      turn(world.serviceLoop);
    }

    @Actor
    public void request() {
      meet();
      handler.subscription.request(1);
    }

    @Arbiter
    public void judge(L_Result result) {
      world.settle();
      results.tryEmitComplete().orThrow();
      result.r1 = outcome();
    }
  }
}
