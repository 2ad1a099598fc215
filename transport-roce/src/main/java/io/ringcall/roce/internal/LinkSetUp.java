package io.ringcall.roce.internal;

import io.ringcall.internal.Log;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Attempt;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.jni.internal.Fabric;
import io.ringcall.jni.internal.PeerPath;
import io.ringcall.jni.internal.VerbsException;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/**
 * A connection being set up, at either end. It knows which step it is at, has one outcome, and
 * frees its queue pair unless it succeeds. Owned by the loop.
 */
abstract class LinkSetUp implements Attempt {
  /** A step that may meet an RDMA failure. */
  interface Step<T> {
    void take(T value) throws VerbsException;
  }

  final EventLoop loop;
  final Endpoint endpoint;
  final Settings settings;

  private String step = "starting";
  private boolean over;
  private boolean cancelled;
  private @Nullable QueueLink link;

  LinkSetUp(EventLoop loop, Endpoint endpoint) {
    this.loop = loop;
    this.endpoint = endpoint;
    this.settings = endpoint.settings();
  }

  abstract void start();

  /** Frees what the subclass holds, after a failure or a cancel. */
  abstract void release();

  /** Tells of a failure, once nothing is held. {@code text} names the step. */
  abstract void report(String text, Throwable cause);

  /** RDMA cannot be had for this connection. */
  void onRdmaFailure(Throwable cause) {
    fail(cause);
  }

  @Override
  public String step() {
    return step;
  }

  @Override
  public final void cancel() {
    cancelled = true;
    giveUp();
  }

  final void begin(String nextStep) {
    step = nextStep;
  }

  final boolean isOver() {
    return over;
  }

  final void findLocalEnd(InetAddress peer, Step<LocalEnd> next) {
    findLocalEnd(peer, null, next);
  }

  final void findLocalEnd(InetAddress peer, @Nullable Fabric peerFabric, Step<LocalEnd> next) {
    begin("looking for an RDMA device");
    OffLoop.run(
        loop,
        () -> EndFinder.find(endpoint, peer, peerFabric),
        end -> take(next, end),
        this::rdmaFailed);
  }

  final <T> void take(Step<T> next, T value) {
    try {
      if (!over) {
        next.take(value);
      }
    } catch (VerbsException | RuntimeException e) {
      rdmaFailed(e);
    }
  }

  /** Owns a new link, and frees it on failure, until {@link #succeed}. */
  final <L extends QueueLink> L adopt(L made) {
    link = made;
    made.handler =
        new SetUpHandler(
            cause -> {
              if (made.equals(link)) {
                rdmaFailed(cause);
              }
            });
    return made;
  }

  final void connect(QueueLink adopted, PeerPath route, Runnable next) {
    begin("connecting the queue pair");
    // A native end must keep time for its probe, and for falling back.
    long patienceNanos =
        settings.scheme() != RoceTransport.CPU_ROCE
            ? settings.nanos(Option.HANDSHAKE_TIMEOUT) / 4
            : Long.MAX_VALUE;
    adopted.connect(route, patienceNanos, next);
  }

  final void dropLink() {
    if (link != null) {
      link.end();
      link = null;
    }
  }

  /** From here on the link, if there is one, is its user's. */
  final void succeed() {
    over = true;
    link = null;
  }

  final void fail(Throwable cause) {
    if (!over) {
      String text = "failed while " + step() + ": " + Log.describe(cause);
      giveUp();
      loop.post(() -> report(text, cause));
    }
  }

  final boolean isCancelled() {
    return cancelled;
  }

  private void giveUp() {
    if (!over) {
      over = true;
      dropLink();
      release();
    }
  }

  final void rdmaFailed(Throwable cause) {
    if (!over) {
      dropLink();
      onRdmaFailure(cause);
    }
  }
}
