package io.ringcall.benchmarks.duel;

import io.aeron.Aeron;
import io.aeron.ExclusivePublication;
import io.aeron.FragmentAssembler;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.FragmentHandler;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.agrona.concurrent.SleepingMillisIdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;

/** Either end of an echo of bare messages over Aeron IPC, on the process's main thread. */
final class AeronEcho {
  private static final String CHANNEL = "aeron:ipc";
  private static final int REQUESTS = 1;
  private static final int REPLIES = 2;
  private static final int TERM_LENGTH = 16 << 20;
  private static final int LARGEST_MTU = 65_504;
  private static final int FRAGMENTS_A_POLL = 256;
  private static final int SPINS_BEFORE_NAPS = 50_000;
  private static final long NAP_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  private final ExclusivePublication out;
  private final Subscription in;

  private AeronEcho(String dir, int outStream, int inStream) {
    Aeron aeron =
        Aeron.connect(
            new Aeron.Context().aeronDirectoryName(driverDir(dir)).preTouchMappedMemory(true));
    out = aeron.addExclusivePublication(CHANNEL, outStream);
    in = aeron.addSubscription(CHANNEL, inStream);
  }

  /** Also starts the driver, which may sleep as it is off the data path. */
  static AeronEcho forServer(String dir) {
    MediaDriver.launch(
        new MediaDriver.Context()
            .aeronDirectoryName(driverDir(dir))
            .threadingMode(ThreadingMode.SHARED)
            .sharedIdleStrategy(new SleepingMillisIdleStrategy(1))
            .termBufferSparseFile(false)
            .ipcTermBufferLength(TERM_LENGTH)
            .ipcMtuLength(LARGEST_MTU));
    return new AeronEcho(dir, REPLIES, REQUESTS);
  }

  static AeronEcho forClient(String dir) {
    AeronEcho client = new AeronEcho(dir, REQUESTS, REPLIES);
    while (!client.in.isConnected() || !client.out.isConnected()) {
      LockSupport.parkNanos(NAP_NANOS);
    }
    return client;
  }

  /** Naps when no request comes, to leave the core to the other rows. */
  void answerForever() {
    FragmentHandler echo =
        new FragmentAssembler(
            (buffer, offset, length, header) -> {
              while (out.offer(buffer, offset, length) < 0) {
                Thread.onSpinWait();
              }
            });
    for (int spins = 0; ; ) {
      if (in.poll(echo, FRAGMENTS_A_POLL) > 0) {
        spins = 0;
      } else if (spins < SPINS_BEFORE_NAPS) {
        spins++;
        Thread.onSpinWait();
      } else {
        LockSupport.parkNanos(NAP_NANOS);
      }
    }
  }

  /** Copies each reply into one array, and compares only the last with the request. */
  long call(byte[] request, int inFlight, long calls) {
    UnsafeBuffer view = new UnsafeBuffer(request);
    byte[] reply = new byte[request.length];
    long[] answered = new long[1];
    FragmentHandler onReply =
        new FragmentAssembler(
            (buffer, offset, length, header) -> {
              buffer.getBytes(offset, reply, 0, length);
              answered[0]++;
            },
            request.length * 2);
    for (long sent = 0; answered[0] < calls; ) {
      while (sent < calls
          && sent - answered[0] < inFlight
          && out.offer(view, 0, request.length) > 0) {
        sent++;
      }
      if (in.poll(onReply, FRAGMENTS_A_POLL) == 0) {
        Thread.onSpinWait();
      }
    }
    return Arrays.equals(reply, request) ? answered[0] : 0;
  }

  private static String driverDir(String dir) {
    return dir + "/aeron";
  }
}
