package io.ringcall.tcp.internal;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.ringcall.DeviceCallException;
import io.ringcall.Dialect;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.link.Admission;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.link.RefusedException;
import io.ringcall.internal.loop.Alarm;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Status;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A service's set-up of one accepted socket: TLS if it is asked for, then the first byte, which
 * tells the dialect. A refused caller is still taken through TLS, so that it can read why.
 */
final class TcpArrival extends SocketSetUp {
  private static final byte TLS_HANDSHAKE_RECORD = 22;

  private final TcpListener listener;
  private final @Nullable Admission admission;
  private final @Nullable RefusedException refusal;
  private final Alarm deadline;

  /** Takes either an admission or a refusal. Any thread; the rest is for the connection's loop. */
  TcpArrival(
      TcpListener listener,
      SocketHandler connection,
      @Nullable Admission admission,
      @Nullable RefusedException refusal) {
    super(connection);
    this.listener = listener;
    this.admission = admission;
    this.refusal = refusal;
    this.deadline = connection.driver().loop().newAlarm(this::abandon);
  }

  void start() {
    try {
      deadline.setAfter(connection.settings().nanos(Option.HANDSHAKE_TIMEOUT));
      connection
          .register(this)
          .addListener(
              registration -> {
                if (registration.isSuccess()) {
                  onRegistered();
                } else {
                  fail(registration.cause());
                }
              });
    } catch (RuntimeException e) {
      // Some systems will not set options on a socket that its peer has already reset.
      fail(e);
    }
  }

  /** Closes the socket and gives up the admission, unless there has been an outcome. */
  void abandon() {
    if (giveUp()) {
      connection.abort();
      leave();
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    ByteBuf bytes = (ByteBuf) message;
    if (isDecided() || !bytes.isReadable()) {
      bytes.release();
      return;
    }
    if (HttpProbe.isStartOf(bytes)) {
      bytes.release();
      if (turnAway()) {
        connection.sendLast(HttpProbe.answer());
      }
      return;
    }
    boolean marked = bytes.getByte(bytes.readerIndex()) == NativeFrame.MARK;
    succeed(marked ? Dialect.NATIVE : Dialect.PLAIN);
    context.fireChannelRead(bytes);
  }

  @Override
  void onTlsStarted() {
    connection.insert(new ClearTextCheck());
  }

  @Override
  void onSecured() {
    if (refusal != null) {
      reject(refusal.status(), String.valueOf(refusal.getMessage()));
    }
  }

  @Override
  void onBadCertificate(DeviceCallException fault) {
    listener.logFailure(connection, fault);
    reject(Status.UNAUTHENTICATED, String.valueOf(fault.getMessage()));
  }

  @Override
  LinkHandler onLink(Link link) {
    deadline.cancel();
    listener.forget(this);
    return Objects.requireNonNull(admission).open(link);
  }

  @Override
  void onFailure(Throwable cause) {
    listener.logFailure(connection, cause);
    leave();
  }

  private void onRegistered() {
    Tls tls = listener.tls();
    if (admission == null && !connection.keepAsStray()) {
      abandon();
    } else if (tls == null) {
      onSecured();
    } else {
      secure(tls, listener.address());
    }
  }

  private void reject(int status, String text) {
    if (turnAway()) {
      connection.sendLast(Unpooled.wrappedBuffer(NativeFrame.reject(status, text)));
    }
  }

  private boolean turnAway() {
    if (!giveUp()) {
      return false;
    }
    leave();
    return connection.keepAsStray();
  }

  private void leave() {
    deadline.cancel();
    listener.forget(this);
    if (admission != null) {
      admission.cancel();
    }
  }

  /** Answers a caller that does not speak TLS in words that it can read. */
  private final class ClearTextCheck extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      ByteBuf bytes = (ByteBuf) message;
      if (bytes.getByte(bytes.readerIndex()) == TLS_HANDSHAKE_RECORD) {
        context.pipeline().remove(this);
        context.fireChannelRead(bytes);
        return;
      }
      bytes.release();
      if (turnAway()) {
        connection.rejectInClear(
            Status.PROTOCOL,
            "this port takes only TLS; call it with tls://, or roce:// with tls=true");
      }
    }
  }
}
