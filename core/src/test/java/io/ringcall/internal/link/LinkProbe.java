package io.ringcall.internal.link;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.internal.loop.EventLoop;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A handler through which a test's thread uses a link. */
public final class LinkProbe implements LinkHandler {
  public final Link link;
  public final EventLoop loop;
  public final BlockingQueue<byte[]> received = new LinkedBlockingQueue<>();
  public final AtomicInteger refusedClaims = new AtomicInteger();

  /** Runs on the loop for each frame. */
  public volatile Consumer<byte[]> onFrame = received::add;

  private final Queue<byte[]> unsent = new ArrayDeque<>();
  private final CompletableFuture<Throwable> closed = new CompletableFuture<>();
  private boolean blocked;

  LinkProbe(EventLoop loop, Link link) {
    assertThat(loop.retain()).isTrue();
    this.loop = loop;
    this.link = link;
  }

  public void echo() {
    onFrame = this::sendOnLoop;
  }

  public void send(byte[] frame) {
    loop.post(() -> sendOnLoop(frame));
  }

  public void sendOnLoop(byte[] frame) {
    unsent.add(frame);
    if (!blocked) {
      onWritable();
    }
  }

  public byte[] take() throws InterruptedException {
    byte[] frame = received.poll(LinkRig.PATIENCE_SECONDS, TimeUnit.SECONDS);
    assertThat(frame).as("a frame from %s", link.peer()).isNotNull();
    return frame;
  }

  public void assertEchoes(byte[] frame) throws InterruptedException {
    send(frame);
    assertThat(take()).isEqualTo(frame);
  }

  /** Waits for the link to close, and gives the cause. */
  public Throwable awaitClosed() throws Exception {
    return closed.get(LinkRig.PATIENCE_SECONDS, TimeUnit.SECONDS);
  }

  public Throwable close() throws Exception {
    loop.post(link::close);
    return awaitClosed();
  }

  @Override
  public void onFrame(ByteBuffer buffer, int offset, int length) {
    byte[] frame = new byte[length];
    buffer.get(offset, frame);
    onFrame.accept(frame);
  }

  @Override
  public void onWritable() {
    blocked = false;
    while (!blocked && !unsent.isEmpty()) {
      int offset = link.claim(link.maxFrameLength());
      if (offset == Link.NO_ROOM) {
        blocked = true;
        refusedClaims.incrementAndGet();
      } else {
        byte[] frame = unsent.remove();
        link.sendBuffer().put(offset, frame);
        link.commit(frame.length);
      }
    }
    link.flush();
  }

  @Override
  public void onEndOfInput() {
    link.close();
  }

  @Override
  public void onClosed(Throwable cause) {
    loop.release();
    closed.complete(cause);
  }
}
