package io.ringcall.tcp.internal;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.ringcall.Dialect;
import io.ringcall.internal.Heap;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.link.Peer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A connected socket as a link: the last handler of its pipeline. Netty's events may come from
 * inside a wait or a flush, so they only change state; {@link #catchUp} tells the link's handler,
 * in a poll. The exception is the hot path, where a poll delivers frames as it reads them.
 */
final class TcpLink extends ChannelInboundHandlerAdapter implements Link, Framer.Sink {
  private enum State {
    OPEN,
    /** The handler has asked to close, and may still be writing into its last claim. */
    CLOSE_REQUESTED,
    /** Sending what is left. */
    CLOSING,
    /** Frames that were read before the failure are still delivered. */
    FAILED,
    CLOSED
  }

  private final SocketHandler connection;
  private final NettyDriver driver;
  private final Dialect dialect;
  private final Peer peer;
  private final int maxFrameLength;
  private final Framer framer;
  private final ReceiveBuffer inbox;
  private final SendBuffer outbox;
  private final Runnable catchUp = this::catchUp;

  private State state = State.OPEN;
  private @Nullable LinkHandler handler;
  private @Nullable Throwable failure;
  private boolean catchUpDeferred;
  private boolean reading = true;
  private boolean wantsRoom;
  private boolean inputEnded;
  private boolean endOfInputReported;
  private boolean socketClosed;

  TcpLink(SocketHandler connection, Dialect dialect) {
    this.connection = connection;
    this.driver = connection.driver();
    this.dialect = dialect;
    this.peer = connection.peer();
    this.maxFrameLength = connection.settings().slotSize(dialect);
    this.framer = new Framer(dialect, maxFrameLength, connection.settings().isServer());
    this.inbox = new ReceiveBuffer(driver.blocks(), framer, this);
    this.outbox = new SendBuffer(connection, this::onDrained);
  }

  /** Hands the link to its user, in a poll. Until then it holds what arrives. */
  void open(Function<Link, LinkHandler> user) {
    try {
      handler = user.apply(this);
    } catch (RuntimeException | Error e) {
      abandon();
      throw e;
    }
    catchUpLater();
  }

  /** Frees a link that will never have a handler. */
  void abandon() {
    state = State.CLOSED;
    connection.abort();
    inbox.discard();
    outbox.discard();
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
    return maxFrameLength;
  }

  @Override
  public int claim(int maxLength) {
    if (state != State.OPEN) {
      return NO_ROOM;
    }
    try {
      int offset = outbox.claim(maxLength);
      wantsRoom |= offset == NO_ROOM;
      return offset;
    } catch (OutOfMemoryError noDirectMemory) {
      Heap.awaitRoomAfter(noDirectMemory);
      fail(noDirectMemory);
      return NO_ROOM;
    }
  }

  @Override
  public ByteBuffer sendBuffer() {
    return outbox.view();
  }

  @Override
  public void commit(int length) {
    if (state == State.OPEN) {
      outbox.commit(length);
    }
  }

  @Override
  public void flush() {
    if (state == State.OPEN) {
      outbox.flush();
    }
  }

  @Override
  public void setReading(boolean reading) {
    if (reading && !this.reading) {
      catchUpLater();
    }
    this.reading = reading;
  }

  @Override
  public void close() {
    if (state == State.OPEN) {
      state = State.CLOSE_REQUESTED;
      catchUpLater();
    } else if (state == State.FAILED) {
      state = State.CLOSING;
    }
  }

  @Override
  public boolean wantsFrame() {
    return reading && (state == State.OPEN || state == State.FAILED);
  }

  @Override
  public void onFrame(ByteBuffer buffer, int offset, int length) {
    Objects.requireNonNull(handler).onFrame(buffer, offset, length);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    ByteBuf bytes = (ByteBuf) message;
    try {
      if (state != State.OPEN) {
        return;
      }
      if (driver.isPolling() && handler != null) {
        inbox.deliver(bytes);
        if (!reading || framer.isLost()) {
          catchUpLater();
        }
      } else {
        inbox.hold(bytes);
        catchUpLater();
      }
    } catch (RuntimeException | Error e) {
      failToDeliver(e);
    } finally {
      bytes.release();
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (SocketHandler.isEndOfInput(event)) {
      inputEnded = true;
      catchUpLater();
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    Heap.awaitRoomAfter(cause);
    fail(connection.explain(cause));
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    socketClosed = true;
    if (state == State.OPEN) {
      fail(new IOException("the connection was closed"));
    }
    catchUpLater();
  }

  private void onDrained() {
    if (wantsRoom) {
      catchUpLater();
    }
  }

  private void fail(Throwable cause) {
    if (state == State.OPEN) {
      state = State.FAILED;
      failure = cause;
      connection.abort();
    }
  }

  // Nothing that follows a bad frame may be delivered.
  private void failToDeliver(Throwable cause) {
    Heap.awaitRoomAfter(cause);
    fail(cause);
    inbox.discard();
  }

  private void catchUpLater() {
    if (!catchUpDeferred) {
      driver.defer(catchUp);
      catchUpDeferred = true;
    }
  }

  private void catchUp() {
    catchUpDeferred = false;
    LinkHandler user = handler;
    if (user == null || state == State.CLOSED) {
      return;
    }
    try {
      deliverBacklog(user);
    } catch (RuntimeException | Error e) {
      failToDeliver(e);
    }
    if (state == State.CLOSE_REQUESTED) {
      state = State.CLOSING;
      inbox.discard();
      outbox.flush();
      connection.closeGently();
    }
    if (socketClosed) {
      state = State.CLOSED;
      inbox.discard();
      outbox.discard();
      user.onClosed(failure);
    }
  }

  private void deliverBacklog(LinkHandler user) {
    if (state == State.OPEN && wantsRoom && outbox.hasRoom()) {
      wantsRoom = false;
      user.onWritable();
    }
    inbox.deliverHeld();
    if (state != State.OPEN) {
      return;
    }
    // Reading is turned off, which is a system call, only once a paused link has received bytes.
    boolean caughtUp = reading || inbox.isEmpty();
    connection.socket().config().setAutoRead(caughtUp && !framer.isLost());
    if (caughtUp && (inputEnded || framer.isLost()) && !endOfInputReported) {
      endOfInputReported = true;
      user.onEndOfInput();
    }
  }
}
