package io.ringcall.internal.replica;

import io.ringcall.internal.config.Values;
import io.ringcall.internal.loop.Alarm;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.replica.Health.Standing;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Keeps calls away from replicas that fail more than the others do. Every judgement is a
 * comparison, so trouble that all of them share singles out none. At least one connected replica is
 * always in good standing. Owned by the loop.
 */
public final class Outliers {
  /** How far a replica's share of errors must exceed the others' for it to be rationed. */
  private static final double RATIONING_MARGIN = 0.25;

  /** So many faults in a row ration it too, if no other has failed its last call. */
  private static final int RATIONING_RUN = 4;

  /** How far its share of faults must exceed that of most others for it to be ejected. */
  private static final double EJECTION_MARGIN = 0.1;

  /** How many standard errors that gap must also span, so that chance ejects nobody. */
  private static final double EJECTION_CONFIDENCE = 3.5;

  /** So many like outcomes in a row count for more than all that came before them. */
  private static final int TELLING_RUN = 16;

  private static final long FIRST_EJECTION_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long MAX_EJECTION_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final EventLoop loop;
  private final Runnable onChange;
  private final Alarm review;
  private List<? extends Replica<?>> connected = List.of();
  private long turns;

  // Written by the loop alone.
  private volatile int ejected;

  /** {@code onChange} runs, as a task of its own, when a replica is ejected or may be probed. */
  public Outliers(EventLoop loop, Runnable onChange) {
    this.loop = loop;
    this.onChange = onChange;
    this.review = loop.newAlarm(this::review);
  }

  /** How many connected replicas are ejected. Any thread. */
  public int ejected() {
    return ejected;
  }

  /** Takes the replicas that are connected now. */
  public void setConnected(List<? extends Replica<?>> replicas) {
    connected = replicas;
    recount();
    for (Replica<?> replica : connected) {
      if (ejected > maxEjected() && replica.health.isEjected()) {
        reinstate(replica, "too few others are connected");
      }
    }
    scheduleProbes();
  }

  /** Whether the replica is out of service, with no probe due. */
  public boolean bars(Replica<?> replica) {
    Standing standing = replica.health.standing;
    return standing == Standing.EJECTED || standing == Standing.PROBED;
  }

  /** Whether the replica is rationed, and the others have not each had a call since its last. */
  public boolean hasHadItsShare(Replica<?> replica) {
    Health health = replica.health;
    return health.standing == Standing.RATIONED
        && turns - health.lastTurn < connected.size() - ejected - 1;
  }

  public void onSent(Replica<?> replica) {
    Health health = replica.health;
    health.lastTurn = ++turns;
    if (health.standing == Standing.DUE_FOR_PROBE) {
      // A probe that is cancelled, or is a long stream, says nothing, so another must follow.
      health.standing = Standing.PROBED;
      health.probeAtNanos = loop.nanoTime() + FIRST_EJECTION_NANOS;
      scheduleProbes();
    }
  }

  public void onSuccess(Replica<?> replica) {
    replica.health.countAnswer();
    if (replica.health.standing != Standing.GOOD) {
      onAnswer(replica);
    }
  }

  /** The replica has answered with an error that is the application's or the caller's own. */
  public void onError(Replica<?> replica) {
    replica.health.errors++;
    replica.health.countAnswer();
    onAnswer(replica);
  }

  /** The replica has failed a call, for the reason that {@code problem} gives. */
  public void onFault(Replica<?> replica, String problem) {
    Health health = replica.health;
    health.countFault();
    if (health.standing == Standing.PROBED) {
      eject(health, FIRST_EJECTION_NANOS);
    } else if (!health.isEjected()) {
      judge(replica, problem);
    }
  }

  private void onAnswer(Replica<?> replica) {
    if (replica.health.standing == Standing.PROBED) {
      reinstate(replica, "it has answered a probe");
    } else {
      ration();
    }
  }

  private void judge(Replica<?> replica, String problem) {
    Health health = replica.health;
    if (ejected < maxEjected() && (standsOut(health) || failsAlone(health))) {
      if (loop.nanoTime() - health.reinstatedNanos > MAX_EJECTION_NANOS) {
        health.strikes = 0;
      }
      loop.log()
          .warn(
              "a replica was ejected",
              "ejecting %s for %s, as it fails far more calls than the other replicas; the last: %s"
                  .formatted(replica, Values.format(eject(health, 0)), problem));
      return;
    }
    ration();
    if (ejected > 0 && health.faultRate() > EJECTION_MARGIN) {
      probeEarly();
    }
  }

  /** Whether most of the others in service do better, by more than chance explains. */
  private boolean standsOut(Health suspect) {
    int others = 0;
    int better = 0;
    double calls = 0;
    double faults = 0;
    for (Replica<?> replica : connected) {
      Health other = replica.health;
      if (other != suspect && !other.isEjected()) {
        others++;
        if (other.faultRate() < suspect.faultRate() - EJECTION_MARGIN) {
          better++;
          calls += other.calls;
          faults += other.faults;
        }
      }
    }
    if (2 * better <= others) {
      return false;
    }
    double common = (faults + suspect.faults) / (calls + suspect.calls);
    double standardError = Math.sqrt(common * (1 - common) * (1 / calls + 1.0 / suspect.calls));
    return suspect.faultRate() - faults / calls > EJECTION_CONFIDENCE * standardError;
  }

  /**
   * Whether it now fails every call, and most of the others in service none. Rates are slow to show
   * that after trouble that the others had too.
   */
  private boolean failsAlone(Health suspect) {
    if (suspect.faultsInARow < TELLING_RUN) {
      return false;
    }
    int well = 0;
    for (Replica<?> replica : connected) {
      well += !replica.health.isEjected() && replica.health.answersInARow >= TELLING_RUN ? 1 : 0;
    }
    return 2 * well > connected.size() - ejected - 1;
  }

  /** Returns for how long, unless {@link #probeEarly} cuts that to {@code leastNanos}. */
  private long eject(Health health, long leastNanos) {
    long nanos = FIRST_EJECTION_NANOS << health.strikes;
    if (nanos < MAX_EJECTION_NANOS) {
      health.strikes++;
    } else {
      nanos = MAX_EJECTION_NANOS;
    }
    health.standing = Standing.EJECTED;
    long now = loop.nanoTime();
    health.earliestProbeNanos = now + leastNanos;
    health.probeAtNanos = now + nanos;
    recount();
    review.setAfter(0);
    return nanos;
  }

  // Where the rest fail too, as under overload, the ejected may only have been the first to.
  private void probeEarly() {
    long now = loop.nanoTime();
    for (Replica<?> replica : connected) {
      Health health = replica.health;
      if (health.standing == Standing.EJECTED && health.earliestProbeNanos - now <= 0) {
        health.standing = Standing.DUE_FOR_PROBE;
      }
    }
  }

  private void reinstate(Replica<?> replica, String why) {
    replica.health.reinstate(loop.nanoTime());
    loop.log().info("an ejected replica came back", replica + " is back in service, as " + why);
    recount();
  }

  private void review() {
    long now = loop.nanoTime();
    for (Replica<?> replica : connected) {
      if (bars(replica) && replica.health.probeAtNanos - now <= 0) {
        replica.health.standing = Standing.DUE_FOR_PROBE;
      }
    }
    scheduleProbes();
    onChange.run();
  }

  private void scheduleProbes() {
    if (ejected == 0) {
      review.cancel();
    }
    for (Replica<?> replica : connected) {
      if (bars(replica)) {
        review.setNoLaterThan(replica.health.probeAtNanos);
      }
    }
  }

  private void recount() {
    ejected = (int) connected.stream().filter(replica -> replica.health.isEjected()).count();
    ration();
  }

  // A replica that fails quickly always has the most free slots, and would draw nearly every call.
  private void ration() {
    int others = connected.size() - ejected - 1;
    double sum = 0;
    int failing = 0;
    for (int i = 0; i < connected.size(); i++) {
      Health health = connected.get(i).health;
      sum += health.isEjected() ? 0 : health.errorRate();
      failing += !health.isEjected() && health.faultsInARow > 0 ? 1 : 0;
    }
    for (int i = 0; i < connected.size(); i++) {
      Health health = connected.get(i).health;
      if (!health.isEjected()) {
        double own = health.errorRate();
        boolean failsByItself = failing == 1 && health.faultsInARow >= RATIONING_RUN;
        boolean worse =
            others > 0 && (failsByItself || own > (sum - own) / others + RATIONING_MARGIN);
        health.standing = worse ? Standing.RATIONED : Standing.GOOD;
      }
    }
  }

  private int maxEjected() {
    return connected.size() / 2;
  }
}
