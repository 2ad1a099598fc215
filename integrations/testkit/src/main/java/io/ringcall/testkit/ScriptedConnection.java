package io.ringcall.testkit;

import io.ringcall.Dialect;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.wire.Body;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A connection with both ends on one loop, which owns it. Each frame travels as a command. */
final class ScriptedConnection {
  private final EventLoop loop;
  private final Dialect dialect;
  private final int frameLength;
  private final ScriptedLink caller;
  private final ScriptedLink service;

  ScriptedConnection(EventLoop loop, Dialect dialect, int frameLength, Peer peer) {
    this.loop = loop;
    this.dialect = dialect;
    this.frameLength = frameLength;
    this.caller = new ScriptedLink(peer, false);
    this.service = new ScriptedLink(peer, true);
  }

  void open(Function<Link, LinkHandler> server, Function<Link, LinkHandler> device) {
    service.handler = server.apply(service);
    caller.handler = device.apply(caller);
  }

  boolean isClosed() {
    return caller.closed && service.closed;
  }

  /** Fails both ends, as a network would. */
  void cut() {
    IOException cause = new IOException("the script dropped the connection");
    service.end(cause);
    caller.end(cause);
  }

  private final class ScriptedLink implements Link {
    private final Peer peer;
    private final boolean serves;
    private final ByteBuffer sendBuffer = Body.allocate(frameLength);
    private @Nullable LinkHandler handler;
    private boolean closed;

    ScriptedLink(Peer peer, boolean serves) {
      this.peer = peer;
      this.serves = serves;
    }

    @Override
    public Dialect dialect() {
      return dialect;
    }

    @Override
    public Peer peer() {
      return peer;
    }

    @Override
    public int maxFrameLength() {
      return frameLength;
    }

    @Override
    public int claim(int maxLength) {
      return closed ? NO_ROOM : 0;
    }

    @Override
    public ByteBuffer sendBuffer() {
      return sendBuffer;
    }

    @Override
    public void commit(int length) {
      if (!closed) {
        ByteBuffer frame = Body.copy(sendBuffer, 0, length);
        if (serves) {
          ScriptedStatus.reveal(dialect, frame);
        }
        loop.post(() -> other().receive(frame));
      }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
      if (!closed) {
        end(null);
        loop.post(other()::onPeerClosed);
      }
    }

    private void receive(ByteBuffer frame) {
      if (!closed) {
        handler().onFrame(frame, 0, frame.capacity());
      }
    }

    private void onPeerClosed() {
      if (!closed) {
        handler().onEndOfInput();
      }
    }

    private void end(@Nullable Throwable cause) {
      if (!closed) {
        closed = true;
        loop.post(() -> handler().onClosed(cause));
      }
    }

    private LinkHandler handler() {
      return Objects.requireNonNull(handler);
    }

    private ScriptedLink other() {
      return serves ? caller : service;
    }
  }
}
