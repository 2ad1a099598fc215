package io.ringcall.internal.caller;

import io.ringcall.DeviceCallException;
import io.ringcall.internal.Log;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.replica.KeyHash;
import io.ringcall.internal.replica.Outliers;
import io.ringcall.internal.replica.Replica;
import io.ringcall.internal.wire.Status;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Chooses each exchange's connection: its key's if it has a key, and else the one with the most
 * room among those that {@link Outliers} allows. Owned by the loop.
 */
final class Balancer {
  private final Outliers outliers;

  /** The connections that take calls, one for each connected replica. */
  private Connection[] members = {};

  /**
   * The member, if there is just one. There is then nothing to choose, and none to compare it to.
   */
  private @Nullable Connection sole;

  private int lastChosen;

  /** {@code onChange} runs when an exchange that waits may have somewhere else to go. */
  Balancer(EventLoop loop, Runnable onChange) {
    this.outliers = new Outliers(loop, onChange);
  }

  /** Whether a failure is the replica's doing, and not the application's answer or the caller's. */
  static boolean isFault(DeviceCallException error) {
    return switch (error.reason()) {
      case OVERLOADED, UNAVAILABLE, TIMEOUT, UNKNOWN_FUNCTION -> true;
      case HANDLER_FAILED -> error.status() == Status.HANDLER_FAILED;
      default -> false;
    };
  }

  void setMembers(List<Connection> connections) {
    members = connections.toArray(Connection[]::new);
    sole = members.length == 1 ? members[0] : null;
    outliers.setConnected(connections.stream().map(Connection::replica).toList());
  }

  /** How many replicas are connected. */
  int size() {
    return members.length;
  }

  /** Any thread. */
  int ejected() {
    return outliers.ejected();
  }

  /** Null if the exchange must wait. A retry avoids the replicas that it has had, where it can. */
  @Nullable Connection choose(Exchange<?, ?> exchange) {
    if (sole != null) {
      return sole.roomFor(exchange) > 0 ? sole : null;
    }
    if (exchange.hasKey()) {
      Connection owner = ownerOf(exchange);
      return owner != null && owner.roomFor(exchange) > 0 ? owner : null;
    }
    Connection best = roomiest(exchange, triedBy(exchange), true);
    // A stream does not wait for room, so it takes even what is rationed.
    return best == null && (exchange.attempts() != null || exchange.isStream())
        ? roomiest(exchange, List.of(), !exchange.isStream())
        : best;
  }

  boolean hasUntriedRoomFor(Exchange<?, ?> exchange) {
    Connection next = choose(exchange);
    return next != null && !triedBy(exchange).contains(next.replica());
  }

  /** The connection of an exchange's key, with room or not. Null if there is no connection. */
  @Nullable Connection ownerOf(Exchange<?, ?> exchange) {
    long keyHash = exchange.route.routing().keyHash().orElseThrow();
    Connection owner = highestScoring(keyHash, triedBy(exchange));
    return owner != null ? owner : highestScoring(keyHash, List.of());
  }

  void onSent(Connection on) {
    if (on == sole) {
      return;
    }
    outliers.onSent(on.replica());
    for (int i = 0; i < members.length; i++) {
      if (members[i] == on) {
        lastChosen = i;
      }
    }
  }

  /** Counts a call's outcome, which is null for success. */
  void onOutcome(Connection on, @Nullable DeviceCallException error) {
    if (error == null) {
      outliers.onSuccess(on.replica());
    } else if (isFault(error)) {
      onFault(on, Log.describe(error));
    } else {
      outliers.onError(on.replica());
    }
  }

  void onFault(Connection on, String problem) {
    outliers.onFault(on.replica(), problem);
  }

  /** Takes equals in turn. */
  private @Nullable Connection roomiest(
      Exchange<?, ?> exchange, List<Replica<?>> avoided, boolean rationing) {
    Connection best = null;
    int mostRoom = 0;
    int at = lastChosen;
    for (int i = 0; i < members.length; i++) {
      at = at + 1 < members.length ? at + 1 : 0;
      Connection member = members[at];
      int room = member.roomFor(exchange);
      if (room > mostRoom
          && isAllowed(member, avoided)
          && !(rationing && outliers.hasHadItsShare(member.replica()))) {
        best = member;
        mostRoom = room;
      }
    }
    return best;
  }

  private @Nullable Connection highestScoring(long keyHash, List<Replica<?>> avoided) {
    Connection best = null;
    long highest = Long.MIN_VALUE;
    for (Connection member : members) {
      long score = KeyHash.score(keyHash, member.replica());
      if (score >= highest && isAllowed(member, avoided)) {
        best = member;
        highest = score;
      }
    }
    return best;
  }

  private boolean isAllowed(Connection member, List<Replica<?>> avoided) {
    return !outliers.bars(member.replica())
        && (avoided.isEmpty() || !avoided.contains(member.replica()));
  }

  private static List<Replica<?>> triedBy(Exchange<?, ?> exchange) {
    Attempts attempts = exchange.attempts();
    return attempts == null ? List.of() : attempts.tried;
  }
}
