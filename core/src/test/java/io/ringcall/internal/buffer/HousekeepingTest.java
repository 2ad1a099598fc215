package io.ringcall.internal.buffer;

import static io.ringcall.contract.Ends.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.internal.link.Segment;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import reactor.core.scheduler.Schedulers;

class HousekeepingTest {
  private record Cramped(ByteBuffer bytes, long roomBeside) implements Segment {}

  @Test
  void anApplicationsEventLoopLeavesClosingToAThreadThatMayBlock() {
    CompletableFuture<Boolean> closedOnEventLoop = new CompletableFuture<>();
    Segment segment =
        new Segment() {
          private final ByteBuffer bytes = ByteBuffer.allocateDirect(1);

          @Override
          public ByteBuffer bytes() {
            return bytes;
          }

          @Override
          public void close() {
            closedOnEventLoop.complete(Schedulers.isInNonBlockingThread());
          }
        };

    Schedulers.parallel().schedule(() -> Housekeeping.discard(segment));

    assertThat(closedOnEventLoop.join()).isFalse();
  }

  @Test
  void aClosedSegmentIsCollectedAtOnceWhereThereIsLittleRoomBesideIt() {
    Segment segment = new Cramped(ByteBuffer.allocateDirect(1 << 20), 2 << 20);
    WeakReference<ByteBuffer> pages = new WeakReference<>(segment.bytes());
    // An old object is not freed by the young collections that other tests cause.
    System.gc();

    Housekeeping.discard(segment);
    segment = null;

    until(() -> pages.refersTo(null));
  }

  @Test
  void segmentsThatAreClosedTogetherInAFullFolderShareTheirCollections() {
    Segment segment = new Cramped(ByteBuffer.allocateDirect(1), 0);
    // A collection for each would take minutes.
    for (int i = 0; i < 50_000; i++) {
      Housekeeping.discard(segment);
    }

    AtomicBoolean laterWorkRan = new AtomicBoolean();
    Housekeeping.run(() -> laterWorkRan.set(true));

    until(laterWorkRan::get);
  }
}
