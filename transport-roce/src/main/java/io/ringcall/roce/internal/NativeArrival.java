package io.ringcall.roce.internal;

import io.ringcall.Dialect;
import io.ringcall.internal.Log;
import io.ringcall.internal.link.Admission;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.loop.Alarm;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Status;
import io.ringcall.jni.internal.Fabric;
import io.ringcall.jni.internal.VerbsException;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A native service's set-up of one caller. Owned by the admission's loop. */
final class NativeArrival extends LinkSetUp implements SetUpSocket.SetUpEvents {
  final SetUpSocket socket;

  private final NativeListener listener;
  private final Admission admission;
  private final @Nullable InetAddress callerIp;
  private final long deadlineNanos;
  private final Alarm deadline;

  private boolean offered;
  private boolean answered;

  NativeArrival(
      NativeListener listener,
      Endpoint endpoint,
      Admission admission,
      Link link,
      @Nullable InetAddress callerIp,
      long deadlineNanos) {
    super(admission.loop(), endpoint);
    this.listener = listener;
    this.admission = admission;
    this.socket = new SetUpSocket(loop, link, this);
    this.callerIp = callerIp;
    this.deadlineNanos = deadlineNanos;
    this.deadline = loop.newAlarm(() -> fail(new IOException("handshake-timeout passed")));
  }

  @Override
  void start() {
    begin("waiting for the caller's offer");
    deadline.setAt(deadlineNanos);
  }

  @Override
  void release() {
    leave();
    socket.close();
    loop.post(admission::cancel);
  }

  @Override
  void report(String text, Throwable cause) {
    String line = "closed the connection from " + socket.peer().address() + ": " + text;
    if (cause instanceof EOFException) {
      Log.debug(line);
    } else {
      listener.warn("a caller's set-up failed", line);
    }
  }

  // Without RDMA the caller falls back to the socket, or leaves. If it was already answered, its
  // probe tells it.
  @Override
  void onRdmaFailure(Throwable cause) {
    listener.warnOfDecline("no RDMA for " + socket.peer().address() + ": " + Log.describe(cause));
    if (!answered) {
      answer(SetUpFrame.reason(SetUpFrame.DECLINE, cause));
    }
    begin("waiting for the caller to fall back");
  }

  @Override
  public void onFrame(int type, ByteBuffer buffer, int offset, int length)
      throws ProtocolException {
    if (type == SetUpFrame.STAY) {
      SetUpFrame.checkVersion(buffer, offset);
      Log.debug(
          socket.peer().address()
              + " stays on the socket, as "
              + SetUpFrame.readReason(buffer, offset, length));
      dropLink();
      succeed();
      leave();
      socket.fallBack(admission::open, settings);
    } else if (type == SetUpFrame.OFFER && !offered) {
      offered = true;
      SetUpFrame.checkVersion(buffer, offset);
      SetUpFrame.PairTerms theirs = SetUpFrame.readTerms(buffer, offset, length);
      Fabric fabric = theirs.extension().fabric();
      // An InfiniBand GID is no IP address, but the socket may have come over IPoIB.
      InetAddress peer =
          fabric == Fabric.INFINIBAND && callerIp != null ? callerIp : theirs.gid().ip();
      findLocalEnd(peer, fabric, end -> accept(end, theirs));
    } else {
      throw new ProtocolException(
          "this port takes %1$s://, and the caller sent a frame of type %2$d; without RDMA, call it with %1$s:// and fallback=tcp"
              .formatted(settings.scheme(), type));
    }
  }

  @Override
  public void onBadFrame(ProtocolException cause) {
    socket.send(NativeFrame.reject(Status.PROTOCOL, Log.describe(cause)));
    fail(cause);
  }

  @Override
  public void onSocketLost(Throwable cause) {
    fail(cause);
  }

  private void accept(LocalEnd end, SetUpFrame.PairTerms theirs) throws VerbsException {
    theirs.checkReachableFrom(end);
    begin("making the queue pair");
    int maxFrameLength = Math.min(settings.slotSize(Dialect.NATIVE), theirs.maxFrameLength());
    Peer peer = socket.rdmaPeer(settings.scheme());
    NativeLink link = adopt(NativeLink.on(loop, end, maxFrameLength, peer));
    if (end.fabric() == Fabric.IWARP) {
      begin("listening through rdma_cm");
      new IwarpHandshake(link, end, theirs, settings)
          .invite(invitation -> awaitProbe(link, SetUpFrame.PairTerms.of(link, end, invitation)));
    } else {
      SetUpFrame.PairTerms ours = SetUpFrame.PairTerms.of(link, end, SetUpFrame.NO_INVITATION);
      connect(link, ours.routeTo(theirs, end, settings), () -> awaitProbe(link, ours));
    }
  }

  private void awaitProbe(NativeLink link, SetUpFrame.PairTerms ours) {
    link.prove(false, () -> open(link));
    answer(SetUpFrame.terms(SetUpFrame.ACCEPT, ours));
    begin("probing the RDMA path");
  }

  private void answer(ByteBuffer frame) {
    answered = true;
    socket.send(frame);
  }

  private void open(NativeLink link) {
    succeed();
    leave();
    socket.keepAsDeathNoticeOf(link);
    link.open(admission::open);
  }

  private void leave() {
    deadline.cancel();
    listener.forget(this);
  }
}
