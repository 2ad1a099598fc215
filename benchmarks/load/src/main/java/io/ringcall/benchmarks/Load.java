package io.ringcall.benchmarks;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.HdrHistogram.SingleWriterRecorder;

/**
 * The closed loop that every Java peer shares: checks a reply, then issues the next call from the
 * same callback. Allocates nothing per call. A payload is an 8-byte call id, then random bytes.
 */
public final class Load {
  private static final VarHandle ID =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** A peer copies each reply here, then calls {@link #onReply}. */
  public final byte[] reply;

  final SingleWriterRecorder latency = new SingleWriterRecorder(1, TimeUnit.MINUTES.toNanos(1), 3);
  final AtomicLong calls = new AtomicLong();

  private final byte[][] requests;
  private final Semaphore drained = new Semaphore(0);
  private volatile boolean running;
  private Consumer<byte[]> sender = request -> {};
  private int inFlight;
  private long sentAt;

  Load(int size, int maxInFlight) {
    // A power of two, so that an id's low bits find its request.
    requests = new byte[Integer.highestOneBit(2 * maxInFlight - 1)][];
    reply = new byte[size];
    Random random = new Random(1);
    for (int slot = 0; slot < requests.length; slot++) {
      requests[slot] = new byte[size];
      random.nextBytes(requests[slot]);
      ID.set(requests[slot], 0, (long) slot);
    }
  }

  void start(Peer.Client client, int inFlight) {
    this.sender = client.send();
    this.inFlight = inFlight;
    running = true;
    client.ioThread().execute(() -> Arrays.stream(requests, 0, inFlight).forEach(this::send));
  }

  /** Makes one call from this thread, and does not wait for it. {@link #stop} must follow. */
  void callOnce(Peer.Client client) {
    sender = client.send();
    inFlight = 1;
    send(requests[0]);
  }

  /** Stops issuing calls, and fails unless every outstanding one is answered. */
  void stop() throws InterruptedException {
    running = false;
    if (!drained.tryAcquire(inFlight, 5, TimeUnit.SECONDS)) {
      throw new IllegalStateException("a call was never answered");
    }
  }

  /** Completes one call, for a peer whose replies are arrays. */
  public void onReply(byte[] bytes) {
    System.arraycopy(bytes, 0, reply, 0, Math.min(bytes.length, reply.length));
    onReply(bytes.length);
  }

  /** Completes one call; {@code length} is the reply's length as received. */
  public void onReply(int length) {
    if (inFlight == 1) { // With more in flight only the rate is reported: spare the clock reads.
      latency.recordValue(System.nanoTime() - sentAt);
    }
    byte[] request = checkAndCount(reply, length);
    ID.set(request, 0, (long) ID.get(request, 0) + requests.length);
    if (running) {
      send(request);
    } else {
      drained.release();
    }
  }

  /** Takes the items of one stream. Each counts as a call, and the last completes the stream. */
  public Consumer<byte[]> newStream() {
    return new Consumer<>() {
      private int left = Peer.STREAM_ITEMS;

      @Override
      public void accept(byte[] item) {
        if (--left == 0) {
          onReply(item);
        } else {
          checkAndCount(item, item.length);
        }
      }
    };
  }

  /** Returns the request that these bytes answer. */
  private byte[] checkAndCount(byte[] bytes, int length) {
    byte[] request = requests[(int) (long) ID.get(bytes, 0) & (requests.length - 1)];
    if (length != request.length || !Arrays.equals(bytes, request)) {
      Main.fail(new IllegalStateException("a reply differs from its request"));
    }
    calls.setRelease(calls.getPlain() + 1);
    return request;
  }

  private void send(byte[] request) {
    if (inFlight == 1) {
      sentAt = System.nanoTime();
    }
    sender.accept(request);
  }
}
