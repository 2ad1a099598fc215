package io.ringcall.roce.internal;

import io.netty.channel.socket.SocketChannel;
import io.ringcall.internal.Log;
import io.ringcall.internal.link.Dialer;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.loop.Alarm;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.jni.internal.VerbsException;
import io.ringcall.tcp.internal.NettyDriver;
import java.io.IOException;
import java.net.ConnectException;
import java.net.ProtocolException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A {@code cpu-roce://} caller's set-up. Its deadline is the dialer's. */
@SuppressWarnings("FutureReturnValueIgnored") // The reader hears of a socket that fails.
final class RendezvousDial extends RoceDial {
  private final Alarm delay = loop.newAlarm(this::open);

  private @Nullable SocketChannel socket;
  private @Nullable PlainCallerLink link;

  RendezvousDial(EventLoop loop, Endpoint endpoint, Dialer dialer) {
    super(loop, endpoint, dialer);
  }

  @Override
  void start() {
    findLocalEnd(endpoint.socketAddress().getAddress(), this::dial);
  }

  @Override
  void release() {
    delay.cancel();
    if (socket != null) {
      socket.close();
    }
  }

  private void dial(LocalEnd end) {
    begin("opening the rendezvous connection");
    NettyDriver netty = NettyDriver.of(loop);
    SocketChannel channel = netty.newSocket(endpoint.socketAddress().getAddress());
    socket = channel;
    channel.config().setConnectTimeoutMillis(0);
    channel
        .pipeline()
        .addLast(
            new Rendezvous.MessageReader(loop, answer -> onAnswer(end, answer), this::onNoAnswer));
    netty.register(channel);
    channel
        .connect(endpoint.socketAddress())
        .addListener(
            connect -> {
              if (!connect.isSuccess()) {
                fail(connect.cause());
              } else if (endpoint.socketAddress().equals(channel.localAddress())) {
                // The kernel has connected a free local port to itself.
                fail(new ConnectException("nothing listens at " + endpoint.address()));
              } else {
                take(found -> introduce(channel, found), end);
              }
            });
  }

  // Only now: a queue pair is dear, and a service that is down is tried again and again.
  private void introduce(SocketChannel channel, LocalEnd end) throws VerbsException {
    begin("making the queue pair");
    String service = endpoint.address().toString();
    PlainCallerLink made = adopt(new PlainCallerLink(loop, end, Geometry.of(settings), service));
    link = made;
    begin("waiting for the service's 12 bytes of the rendezvous");
    channel.writeAndFlush(Rendezvous.of(made, end).toBytes());
  }

  private void onNoAnswer(Throwable cause) {
    String advice =
        "; the service may be full, refuse this address or lack RDMA, as its log will say";
    fail(
        cause instanceof ProtocolException
            ? cause
            : new IOException(Log.describe(cause) + advice, cause));
  }

  private void onAnswer(LocalEnd end, Rendezvous answer) {
    if (isOver()) {
      return;
    }
    release();
    if (answer.key() == 0) {
      fail(new ProtocolException("the service's key is 0"));
      return;
    }
    connect(
        Objects.requireNonNull(link),
        answer.routeFrom(end, settings),
        () -> {
          begin("waiting out first-call-delay, which counts towards handshake-timeout");
          delay.setAfter(settings.nanos(RoceOptions.FIRST_CALL_DELAY));
        });
  }

  private void open() {
    succeed();
    Objects.requireNonNull(link).open(dialer::onConnected);
  }
}
