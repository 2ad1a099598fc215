package io.ringcall.internal.caller;

import io.ringcall.DeviceCallException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A second attempt at an idempotent call, made while the first is still unanswered. Whichever is
 * answered first ends the call, and the other is cancelled. Owned by the loop.
 */
final class Hedge<A extends @Nullable Object, R extends @Nullable Object> extends Exchange<A, R> {
  private enum Phase {
    UNSENT,
    RACING,
    /** The original has failed, and waits for this outcome, whatever it is. */
    ALONE,
    ENDED
  }

  final Exchange<A, R> original;

  private final HeldReply reply;
  private Phase phase = Phase.UNSENT;

  private Hedge(Exchange<A, R> original, HeldReply reply) {
    super(original.route.withListener(reply), original.function, original.argument);
    this.original = original;
    this.reply = reply;
  }

  static <A extends @Nullable Object, R extends @Nullable Object> Hedge<A, R> of(
      Exchange<A, R> original) {
    Attempts shared = original.ownAttempts();
    Hedge<A, R> hedge = new Hedge<>(original, new HeldReply());
    shared.hedge = hedge;
    return hedge;
  }

  /** Sends it, once it has been counted in. */
  void launch() {
    phase = Phase.RACING;
    deadlineNanos = original.deadlineNanos;
    deadlineInherited = original.deadlineInherited;
    ownAttempts().mayHaveRun = true;
    run();
  }

  /** The original has failed. Returns true if this is under way, and will end the call. */
  boolean takeOver() {
    if (phase == Phase.RACING) {
      phase = Phase.ALONE;
    }
    return phase == Phase.ALONE;
  }

  /** The call has ended. */
  void withdraw() {
    Phase before = phase;
    phase = Phase.ENDED;
    if (before == Phase.UNSENT) {
      unlink();
    } else if (before != Phase.ENDED) {
      abandon();
    }
  }

  @Override
  protected boolean hasEnded() {
    return phase == Phase.ENDED || original.hasEnded();
  }

  @Override
  protected void onItem(R item) {
    throw new IllegalStateException("a stream is never hedged");
  }

  @Override
  protected void onEnd(@Nullable R result, @Nullable Throwable error) {
    boolean alone = phase == Phase.ALONE;
    phase = Phase.ENDED;
    // Status 0 is a failure at this end, and so no answer.
    if (!alone
        && error instanceof DeviceCallException failure
        && (failure.status() == 0 || Balancer.isFault(failure))) {
      return;
    }
    Connection slow = original.connection;
    if (slow != null) {
      route.dispatcher().balancer.onFault(slow, function.name() + " was answered by its hedge");
    }
    original.abandon();
    reply.passTo(original.route.replyListener());
    original.end(result, error);
  }

  /** Keeps the hedge's metadata from the call's listener, unless the hedge wins. */
  private static final class HeldReply implements Route.ReplyListener {
    private final List<Consumer<Route.ReplyListener>> events = new ArrayList<>(0);

    @Override
    public void onSent(String replica) {
      events.add(listener -> listener.onSent(replica));
    }

    @Override
    public void onMetadata(Map<String, String> metadata, boolean trailers) {
      events.add(listener -> listener.onMetadata(metadata, trailers));
    }

    void passTo(Route.@Nullable ReplyListener listener) {
      if (listener != null) {
        events.forEach(event -> event.accept(listener));
      }
    }
  }
}
