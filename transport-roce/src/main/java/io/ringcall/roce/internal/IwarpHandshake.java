package io.ringcall.roce.internal;

import io.ringcall.internal.config.Settings;
import io.ringcall.jni.internal.Connector;
import io.ringcall.jni.internal.Connector.Invitation;
import io.ringcall.jni.internal.VerbsException;
import java.util.concurrent.Callable;
import java.util.function.Consumer;

/**
 * Takes an iWARP link through rdma_cm's steps. Each runs off the loop and waits only a moment, so a
 * peer that stalls holds no thread. A failure ends the link. Owned by the loop.
 */
final class IwarpHandshake {
  private final QueueLink link;
  private final Connector connector;
  private final SetUpFrame.PairTerms theirs;

  IwarpHandshake(QueueLink link, LocalEnd end, SetUpFrame.PairTerms theirs, Settings settings)
      throws VerbsException {
    this.link = link;
    this.theirs = theirs;
    this.connector =
        new Connector(
            link.pair, end.verbs().connectionManager(), end.gid(), LocalEnd.trafficClass(settings));
    link.pair.aimAt(theirs.extension().ringAddress(), theirs.key());
    // iWARP ends a connection whose SEND finds no receive.
    link.post();
  }

  /** As the service, whose link hears the caller's probe once the two are connected. */
  void invite(Consumer<Invitation> onListening) {
    step(
        connector::listen,
        invitation -> {
          onListening.accept(invitation);
          advance(() -> {});
        });
  }

  /** As the caller. */
  void dial(Runnable onConnected) {
    step(
        () -> {
          connector.dial(theirs.gid(), theirs.extension().invitation());
          return connector;
        },
        dialled -> advance(onConnected));
  }

  private void advance(Runnable onConnected) {
    step(
        connector::advance,
        connected -> {
          if (connected) {
            onConnected.run();
          } else {
            advance(onConnected);
          }
        });
  }

  private <T> void step(Callable<T> work, Consumer<T> next) {
    link.offLoop(
        work,
        result -> {
          if (link.hasEnded()) {
            abandon();
          } else {
            next.accept(result);
          }
        },
        cause -> {
          link.fail(cause);
          abandon();
        });
  }

  // Closing in mid-connect waits for the peer, so it cannot be left to the loop.
  private void abandon() {
    link.offLoop(
        () -> {
          connector.close();
          return connector;
        },
        closed -> {},
        link::fail);
  }
}
