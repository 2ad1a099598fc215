package io.ringcall.benchmarks;

import io.aeron.Aeron;
import io.aeron.ExclusivePublication;
import io.aeron.FragmentAssembler;
import io.aeron.Publication;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.FragmentHandler;
import java.nio.charset.StandardCharsets;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.AgentInvoker;
import org.agrona.concurrent.SleepingMillisIdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Aeron ping-pong with one spinning thread per process. For "ipc" the server embeds a driver that
 * sleeps, as it is off the data path. For "udp" each process embeds a threadless driver and runs it
 * in its own spin loop, since two cores leave none for sender and receiver threads.
 */
@SuppressWarnings("NullAway.Init") // Set by serve or connect, whichever this process runs.
public final class AeronPeer implements Peer {
  private static final int PING = 1;
  private static final int PONG = 2;
  private static final int TERM_LENGTH = 4 << 20;
  private static final String UDP = "aeron:udp?interface=" + HOST + "|endpoint=";

  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private Aeron aeron;
  private AgentInvoker driver;
  private ExclusivePublication out;

  @Override
  public String serve(Setup setup) {
    Subscription in = subscribe(setup, "server", PING);
    String address = in.tryResolveChannelEndpointPort();
    spin(
        in,
        (buffer, offset, length, header) -> {
          if (out == null) { // The first message names the channel for replies.
            out =
                aeron.addExclusivePublication(
                    buffer.getStringWithoutLengthAscii(offset, length), PONG);
          } else {
            offer(buffer, offset, length);
          }
        });
    return address;
  }

  @Override
  public Client connect(Setup setup, String address, Load load) {
    Subscription in = subscribe(setup, "client", PONG);
    out = aeron.addExclusivePublication(address, PING);
    UnsafeBuffer view =
        new UnsafeBuffer(in.tryResolveChannelEndpointPort().getBytes(StandardCharsets.US_ASCII));
    offer(view, 0, view.capacity());
    while (!in.isConnected()) {
      idle();
    }
    spin(
        in,
        (buffer, offset, length, header) -> {
          buffer.getBytes(offset, load.reply, 0, Math.min(length, load.reply.length));
          load.onReply(length);
        });
    return new Client(
        tasks::add,
        request -> {
          view.wrap(request);
          offer(view, 0, request.length);
        });
  }

  private Subscription subscribe(Setup setup, String role, int stream) {
    boolean udp = setup.variant().equals("udp");
    String dir = setup.dir().resolve(udp ? role : "driver").toString();
    if (udp || role.equals("server")) {
      driver =
          MediaDriver.launch(
                  new MediaDriver.Context()
                      .aeronDirectoryName(dir)
                      .threadingMode(udp ? ThreadingMode.INVOKER : ThreadingMode.SHARED)
                      .sharedIdleStrategy(new SleepingMillisIdleStrategy(1))
                      .termBufferSparseFile(false)
                      .ipcTermBufferLength(TERM_LENGTH)
                      .publicationTermBufferLength(TERM_LENGTH)
                      .errorHandler(Main::fail))
              .sharedAgentInvoker();
    }
    aeron =
        Aeron.connect(
            new Aeron.Context()
                .aeronDirectoryName(dir)
                .driverAgentInvoker(driver)
                .useConductorAgentInvoker(udp)
                .preTouchMappedMemory(true)
                .errorHandler(Main::fail));
    Subscription in = aeron.addSubscription(udp ? UDP + HOST + ":0" : "aeron:ipc", stream);
    while (udp && in.resolvedEndpoint() == null) {
      idle();
    }
    return in;
  }

  private void spin(Subscription in, FragmentHandler onMessage) {
    FragmentHandler assembler = new FragmentAssembler(onMessage);
    new Thread(
            () -> {
              while (true) {
                if (in.poll(assembler, 256) == 0) {
                  Runnable task = tasks.poll();
                  if (task != null) {
                    task.run();
                  }
                  idle();
                }
              }
            },
            "spin")
        .start();
  }

  private void offer(DirectBuffer buffer, int offset, int length) {
    for (long result; (result = out.offer(buffer, offset, length)) < 0; idle()) {
      if (result == Publication.CLOSED || result == Publication.MAX_POSITION_EXCEEDED) {
        throw new IllegalStateException("offer returned " + result);
      }
    }
  }

  private void idle() {
    if (driver == null) {
      Thread.onSpinWait();
    } else {
      driver.invoke();
      aeron.conductorAgentInvoker().invoke();
    }
  }
}
