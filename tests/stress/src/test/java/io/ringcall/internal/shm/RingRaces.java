package io.ringcall.internal.shm;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.J_Result;
import org.openjdk.jcstress.infra.results.ZJ_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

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
  @Outcome(id = "22", expect = ACCEPTABLE, desc = "The two frames that were not gathered")
  @Outcome(id = "2222", expect = ACCEPTABLE, desc = "The whole burst")
  @State
  public static class BurstAgainstRead extends RingEnds {
    public BurstAgainstRead() {
      writer.commit(1);
      writer.commit(10);
      writer.commit(100);
    }

    @Actor
    public void write() {
      writer.send(1000);
    }

    @Actor
    public void read(J_Result result) {
      reader.link.poll();
      result.r1 = reader.total;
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
  @Outcome(id = "false", expect = ACCEPTABLE, desc = "Whenever it slept, the bell rang")
  @Outcome(id = "true", expect = FORBIDDEN, desc = "A lost wake-up")
  @State
  public static class FrameAgainstSleep extends RingEnds {
    @Actor
    public void sleep(Z_Result result) {
      result.r1 = losesWakeUp(reader, writer, () -> {});
    }

    @Actor
    public void write() {
      inEachRound(() -> writer.send(1));
    }
  }

  @JCStressTest
  @Outcome(id = "false", expect = ACCEPTABLE, desc = "Whenever it slept, the bell rang")
  @Outcome(id = "true", expect = FORBIDDEN, desc = "A lost wake-up")
  @State
  public static class RoomAgainstSleep extends RingEnds {
    @Actor
    public void sleep(Z_Result result) {
      result.r1 = losesWakeUp(writer, reader, this::fillRing);
    }

    @Actor
    public void read() {
      inEachRound(reader.link::poll);
    }
  }
}
