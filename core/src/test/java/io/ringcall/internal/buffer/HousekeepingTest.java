package io.ringcall.internal.buffer;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.internal.link.Segment;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import reactor.core.scheduler.Schedulers;

class HousekeepingTest {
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
}
