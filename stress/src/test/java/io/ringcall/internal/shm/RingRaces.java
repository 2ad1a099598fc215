package io.ringcall.internal.shm;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.J_Result;
import org.openjdk.jcstress.infra.results.ZJ_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** The two ends of a ring against each other. Any outcome that is not listed is forbidden. */
public final class RingRaces {
  private RingRaces() {}

  @JCStressTest
  @Outcome(id = "-1", expect = ACCEPTABLE, desc = "No frame yet")
  @Outcome(id = "2", expect = ACCEPTABLE, desc = "The whole frame")
  @State
  public static class WriteAgainstRead extends RingEnds {
    @Actor
    public void write() {
      writer.send(1);
    }

    @Actor
    public void read(J_Result result) {
      reader.link.poll();
      result.r1 = reader.firstSum;
    }
  }

  @JCStressTest
  @Outcome(id = "false, 2", expect = ACCEPTABLE, desc = "No room yet")
  @Outcome(id = "true, 2", expect = ACCEPTABLE, desc = "The room was reused after the read")
  @State
  public static class ReuseAgainstRead extends RingEnds {
    public ReuseAgainstRead() {
      fillRing();
    }

    @Actor
    public void write(ZJ_Result result) {
      result.r1 = writer.send(100);
    }

    @Actor
    public void read(ZJ_Result result) {
      reader.link.poll();
      result.r2 = reader.firstSum;
    }
  }

  @JCStressTest
  @Outcome(id = "false, .*", expect = ACCEPTABLE, desc = "It saw the frame")
  @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "It parked, and the bell rang")
  @Outcome(id = "true, false", expect = FORBIDDEN, desc = "A lost wake-up")
  @State
  public static class FrameAgainstPark extends RingEnds {
    @Actor
    public void park(ZZ_Result result) {
      result.r1 = reader.link.tryPark();
    }

    @Actor
    public void write(ZZ_Result result) {
      writer.send(1);
      result.r2 = writer.rang;
    }
  }

  @JCStressTest
  @Outcome(id = "false, .*", expect = ACCEPTABLE, desc = "It saw the room")
  @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "It parked, and the bell rang")
  @Outcome(id = "true, false", expect = FORBIDDEN, desc = "A lost wake-up")
  @State
  public static class RoomAgainstPark extends RingEnds {
    public RoomAgainstPark() {
      fillRing();
      writer.send(1);
    }

    @Actor
    public void park(ZZ_Result result) {
      result.r1 = writer.link.tryPark();
    }

    @Actor
    public void read(ZZ_Result result) {
      reader.link.poll();
      result.r2 = reader.rang;
    }
  }
}
