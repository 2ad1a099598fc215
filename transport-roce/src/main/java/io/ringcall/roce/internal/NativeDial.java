package io.ringcall.roce.internal;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Dialect;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Attempt;
import io.ringcall.internal.link.Dialer;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.link.Rejection;
import io.ringcall.internal.loop.Alarm;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.jni.internal.Fabric;
import io.ringcall.jni.internal.VerbsException;
import io.ringcall.tcp.internal.TcpTransport;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A native caller's set-up: find a device, open the socket, offer a queue pair, probe. The caller
 * alone decides between RDMA and the socket, so the two ends cannot disagree.
 */
final class NativeDial extends RoceDial implements SetUpSocket.SetUpEvents {
  static final String FALLBACK_ADVICE = "; with option fallback=tcp, calls would use the socket";

  // The rest of handshake-timeout is for falling back, and for the dialect's own handshake.
  private static final int PROBE_SHARE_OF_TIMEOUT = 3;

  private final Alarm probeDeadline = loop.newAlarm(this::onProbeOverdue);

  private @Nullable LocalEnd end;
  private @Nullable Throwable noRdma;
  private @Nullable Attempt socketAttempt;
  private @Nullable SetUpSocket socket;
  private @Nullable PairOffer offer;
  private boolean probing;

  private record PairOffer(NativeLink link, LocalEnd end, SetUpFrame.PairTerms terms) {}

  NativeDial(EventLoop loop, Endpoint endpoint, Dialer dialer) {
    super(loop, endpoint, dialer);
  }

  static boolean mayFallBack(Settings settings) {
    return settings.get(RoceOptions.FALLBACK).equals("tcp");
  }

  @Override
  void start() {
    findLocalEnd(
        endpoint.socketAddress().getAddress(),
        found -> {
          end = found;
          openSocket();
        });
  }

  @Override
  public String step() {
    return socketAttempt == null ? super.step() : socketAttempt.step();
  }

  @Override
  void release() {
    probeDeadline.cancel();
    if (socketAttempt != null) {
      socketAttempt.cancel();
    }
    if (socket != null) {
      socket.close();
    }
  }

  @Override
  void onRdmaFailure(Throwable cause) {
    probeDeadline.cancel();
    Throwable reason = probing ? probeFailure(Log.describe(cause), cause) : cause;
    if (!mayFallBack(settings)) {
      fail(
          RdmaFailures.isLasting(reason)
              ? RdmaFailures.unavailable(Log.describe(reason) + FALLBACK_ADVICE, reason)
              : reason);
    } else if (socket == null) {
      noRdma = reason;
      openSocket();
    } else if (offer != null) {
      // The service's answer is on its way, and must not be left for the dialect to find.
      noRdma = reason;
    } else {
      stayOnSocket(socket, reason);
    }
  }

  @Override
  public void onFrame(int type, ByteBuffer buffer, int offset, int length)
      throws ProtocolException {
    if (type == NativeFrame.REJECT) {
      fail(Rejection.read(buffer, offset, length));
      return;
    }
    PairOffer made = offer;
    if (made == null || (type != SetUpFrame.ACCEPT && type != SetUpFrame.DECLINE)) {
      throw new ProtocolException(
          "the service sent a frame of type " + type + "; is it roce:// or rdma://?");
    }
    offer = null;
    SetUpFrame.checkVersion(buffer, offset);
    if (noRdma != null) {
      rdmaFailed(noRdma);
    } else if (type == SetUpFrame.DECLINE) {
      String text = "the service cannot use RDMA: " + SetUpFrame.readReason(buffer, offset, length);
      rdmaFailed(
          SetUpFrame.mayPass(buffer, offset)
              ? new IOException(text)
              : RdmaFailures.unavailable(text, null));
    } else {
      take(theirs -> join(made, theirs), SetUpFrame.readTerms(buffer, offset, length));
    }
  }

  @Override
  public void onBadFrame(ProtocolException cause) {
    fail(DeviceCallException.of(Reason.PROTOCOL, 0, false, Log.describe(cause), cause));
  }

  @Override
  public void onSocketLost(Throwable cause) {
    fail(cause);
  }

  private void openSocket() {
    begin("opening the socket");
    Dialer socketDialer =
        new Dialer() {
          @Override
          public LinkHandler onConnected(Link link) {
            return onSocket(link);
          }

          @Override
          public void onFailed(Throwable cause) {
            fail(cause);
          }
        };
    try {
      socketAttempt = new TcpTransport().connect(loop, endpoint, socketDialer);
    } catch (RuntimeException e) {
      fail(e);
    }
  }

  private LinkHandler onSocket(Link link) {
    SetUpSocket opened = new SetUpSocket(loop, link, this);
    socketAttempt = null;
    socket = opened;
    if (noRdma != null) {
      stayOnSocket(opened, noRdma);
    } else {
      take(found -> offer(opened, found), Objects.requireNonNull(end));
    }
    return opened;
  }

  private void offer(SetUpSocket opened, LocalEnd found) throws VerbsException {
    begin("making the queue pair");
    int maxFrameLength = settings.slotSize(Dialect.NATIVE);
    NativeLink link =
        adopt(NativeLink.on(loop, found, maxFrameLength, opened.rdmaPeer(settings.scheme())));
    offer =
        new PairOffer(link, found, SetUpFrame.PairTerms.of(link, found, SetUpFrame.NO_INVITATION));
    begin("waiting for the service to answer the offer of a queue pair");
    opened.send(SetUpFrame.terms(SetUpFrame.OFFER, offer.terms));
  }

  private void join(PairOffer made, SetUpFrame.PairTerms theirs) throws VerbsException {
    theirs.checkReachableFrom(made.end);
    made.link.limitFramesTo(theirs.maxFrameLength());
    if (made.end.fabric() == Fabric.IWARP) {
      // Connecting already tries the path, so it shares the probe's time.
      beginProbing();
      new IwarpHandshake(made.link, made.end, theirs, settings).dial(() -> probe(made.link));
    } else {
      connect(
          made.link,
          made.terms.routeTo(theirs, made.end, settings),
          () -> {
            beginProbing();
            probe(made.link);
          });
    }
  }

  private void beginProbing() {
    begin("probing the RDMA path");
    probing = true;
    probeDeadline.setAfter(settings.nanos(Option.HANDSHAKE_TIMEOUT) / PROBE_SHARE_OF_TIMEOUT);
  }

  private void probe(NativeLink link) {
    link.prove(
        true,
        () -> {
          probeDeadline.cancel();
          succeed();
          Objects.requireNonNull(socket).keepAsDeathNoticeOf(link);
          link.open(dialer::onConnected);
        });
  }

  private void onProbeOverdue() {
    rdmaFailed(new IOException("no answer came within a third of handshake-timeout"));
  }

  private Throwable probeFailure(String detail, Throwable cause) {
    LocalEnd from = Objects.requireNonNull(end);
    String advice =
        switch (from.fabric()) {
          case INFINIBAND -> "that both ports are on one fabric, and option service-level";
          case IWARP -> "the route, and that the service's ephemeral TCP ports are open";
          case ROCE, OTHER -> "the route, the MTU, and that UDP port 4791 is open";
        };
    return RdmaFailures.unavailable(
        "the socket works, but an RDMA probe from %s (%s) did not get through: %s; check %s"
            .formatted(from.gid(), from.port().name(), detail, advice),
        cause);
  }

  private void stayOnSocket(SetUpSocket opened, Throwable reason) {
    Log.warn(
        endpoint.address() + ": staying on the socket (fallback=tcp), as " + Log.describe(reason));
    succeed();
    opened.send(SetUpFrame.reason(SetUpFrame.STAY, reason));
    opened.fallBack(dialer::onConnected, settings);
  }
}
