package io.ringcall.roce.internal;

import io.ringcall.Dialect;
import io.ringcall.internal.Log;
import io.ringcall.internal.link.Admission;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.loop.Alarm;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Status;
import io.ringcall.jni.internal.VerbsException;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/** A {@code roce://} service's set-up of one caller. Owned by the admission's loop. */
final class NativeArrival extends Opening implements SetUpSocket.Reader {
  final SetUpSocket socket;

  private final NativeListener listener;
  private final Admission admission;
  private final long deadlineNanos;
  private final Alarm deadline;

  private boolean offered;
  private boolean answered;

  NativeArrival(
      NativeListener listener,
      Endpoint endpoint,
      Admission admission,
      Link link,
      long deadlineNanos) {
    super(admission.loop(), endpoint);
    this.listener = listener;
    this.admission = admission;
    this.socket = new SetUpSocket(loop, link, this);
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
      listener.warn(line);
    }
  }

  // The caller then stays on the socket, or leaves. Once answered, it finds out by its probe.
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
      SetUpFrame.Terms theirs = SetUpFrame.readTerms(buffer, offset, length);
      findLocalEnd(theirs.gid().ip(), end -> accept(end, theirs));
    } else {
      throw new ProtocolException(
          "this port takes roce://, and the caller sent a frame of type %d; without RDMA, call it with roce:// and fallback=tcp"
              .formatted(type));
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

  private void accept(LocalEnd end, SetUpFrame.Terms theirs) throws VerbsException {
    begin("making the queue pair");
    int maxFrameLength = Math.min(settings.slotSize(Dialect.NATIVE), theirs.maxFrameLength());
    NativeLink link = adopt(new NativeLink(loop, end, maxFrameLength, socket.rdmaPeer()));
    SetUpFrame.Terms ours = SetUpFrame.Terms.of(link, end);
    connect(
        link,
        ours.routeTo(theirs, end, settings),
        () -> {
          link.prove(false, () -> open(link));
          answer(SetUpFrame.terms(SetUpFrame.ACCEPT, ours));
          begin("probing the RDMA path");
        });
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
