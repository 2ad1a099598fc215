package io.ringcall.tcp.internal;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.loop.EventLoop;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;

/** One end of a link, which records what it hears and sends what it is given as room allows. */
final class End implements LinkHandler {
  final EventLoop loop;
  final Link link;
  final BlockingQueue<byte[]> frames = new LinkedBlockingQueue<>();
  final CompletableFuture<Integer> framesAtEndOfInput = new CompletableFuture<>();
  final CompletableFuture<Throwable> closed = new CompletableFuture<>();
  final CompletableFuture<Void> foundNoRoom = new CompletableFuture<>();

  volatile boolean closesAtEndOfInput = true;
  volatile boolean pausesAfterEachFrame;
  volatile boolean echoes;
  volatile String violation;

  private final Queue<byte[]> unsent = new ArrayDeque<>();
  private final Runnable flush;
  private int received;
  private boolean insideLink;

  End(EventLoop loop, Link link) {
    this.loop = loop;
    this.link = link;
    Runnable flushLink = link::flush;
    this.flush = () -> callLink(flushLink);
  }

  void send(byte[]... toSend) {
    Rig.run(
        loop,
        () -> {
          for (byte[] frame : toSend) {
            unsent.add(frame);
          }
          sendWhatFits();
        });
  }

  void setReading(boolean reading) {
    Rig.run(loop, () -> link.setReading(reading));
  }

  void close() {
    Rig.run(loop, () -> callLink(link::close));
  }

  int unsent() {
    return Rig.call(loop, unsent::size);
  }

  byte[] take() throws InterruptedException {
    byte[] frame = frames.poll(Rig.PATIENCE_SECONDS, SECONDS);
    assertThat(frame).as("a frame").isNotNull();
    return frame;
  }

  @Override
  public void onFrame(ByteBuffer buffer, int offset, int length) {
    checkCaller();
    if (echoes) {
      int at = link.claim(length);
      link.sendBuffer().put(at, buffer, offset, length);
      link.commit(length);
      loop.flushLater(flush);
      return;
    }
    received++;
    if (pausesAfterEachFrame) {
      link.setReading(false);
    }
    frames.add(Frames.copy(buffer, offset, length));
  }

  @Override
  public void onWritable() {
    checkCaller();
    sendWhatFits();
  }

  @Override
  public void onEndOfInput() {
    checkCaller();
    framesAtEndOfInput.complete(received);
    if (closesAtEndOfInput) {
      callLink(link::close);
    }
  }

  @Override
  public void onClosed(Throwable cause) {
    checkCaller();
    closed.complete(cause);
  }

  private void sendWhatFits() {
    while (!unsent.isEmpty()) {
      int offset = link.claim(unsent.peek().length);
      if (offset == Link.NO_ROOM) {
        foundNoRoom.complete(null);
        break;
      }
      byte[] frame = unsent.remove();
      link.sendBuffer().put(offset, frame);
      link.commit(frame.length);
    }
    loop.flushLater(flush);
  }

  private void callLink(Runnable call) {
    insideLink = true;
    call.run();
    insideLink = false;
  }

  private void checkCaller() {
    if (!loop.inLoop() || !NettyDriver.of(loop).isPolling()) {
      violation = "called outside a poll of its loop";
    } else if (insideLink) {
      violation = "called from inside the link";
    } else if (closed.isDone()) {
      violation = "called after onClosed";
    }
  }
}
