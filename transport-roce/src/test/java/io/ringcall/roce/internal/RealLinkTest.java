package io.ringcall.roce.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.link.LinkProbe;
import io.ringcall.internal.link.LinkRig;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("softroce")
class RealLinkTest extends LinkCases {
  @Override
  String service(String scheme, String options) {
    return Guest.service(scheme, options);
  }

  @Override
  String caller(Address address, String options) {
    return Guest.caller(address, options);
  }

  @Override
  int laps() {
    return 3;
  }

  // Not on the fake, which allocates.
  @ParameterizedTest
  @ValueSource(strings = {"cpu-roce", "roce", "rdma"})
  void aFrameAllocatesNothing(String scheme) throws Exception {
    LinkRig.Served served = rig.listen(service(scheme, ""));
    LinkProbe caller = rig.connect(caller(served.address(), ""));
    Bouncer atCaller = new Bouncer(caller, Frames.of(scheme, 0, 32));
    Bouncer atService = new Bouncer(served.nextLink(), Frames.of(scheme, 0, 32));
    assertThat(atService.probe.loop).isSameAs(caller.loop);
    caller.loop.post(
        () -> {
          ((QueueLink) atService.probe.link).handler = atService;
          ((QueueLink) caller.link).handler = atCaller;
          atCaller.onWritable();
        });
    assertThat(atCaller.allocatedBytes.get(1, TimeUnit.MINUTES))
        .as("less than the smallest object for each round trip")
        .isLessThan(8L * Bouncer.FRAMES);
  }

  /**
   * Answers each frame with another, and gives the least that a run allocated. What a frame
   * allocates shows in every run; what happens once, such as loading a class, does not.
   */
  private static final class Bouncer implements LinkHandler {
    static final int FRAMES = 300;
    static final int RUNS = 4;

    final CompletableFuture<Long> allocatedBytes = new CompletableFuture<>();
    final LinkProbe probe;

    private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private final byte[] frame;
    private int count;
    private long bytesAtStart;
    private long leastBytes = Long.MAX_VALUE;

    Bouncer(LinkProbe probe, byte[] frame) {
      this.probe = probe;
      this.frame = frame;
    }

    @Override
    public void onFrame(ByteBuffer buffer, int offset, int length) {
      if (++count % FRAMES == 0) {
        long bytes = threads.getCurrentThreadAllocatedBytes();
        leastBytes = Math.min(leastBytes, bytes - bytesAtStart);
        bytesAtStart = bytes;
      }
      if (count == RUNS * FRAMES) {
        allocatedBytes.complete(leastBytes);
      }
      if (count <= RUNS * FRAMES) {
        onWritable();
      }
    }

    @Override
    public void onWritable() {
      int offset = probe.link.claim(frame.length);
      if (offset != Link.NO_ROOM) {
        // The count becomes the plain dialect's request id.
        probe.link.sendBuffer().put(offset, frame).putInt(offset + 12, count);
        probe.link.commit(frame.length);
        probe.link.flush();
      }
    }

    @Override
    public void onEndOfInput() {}

    @Override
    public void onClosed(Throwable cause) {
      probe.onClosed(cause);
    }
  }
}
