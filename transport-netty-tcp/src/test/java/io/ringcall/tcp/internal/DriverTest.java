package io.ringcall.tcp.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.netty.channel.unix.FileDescriptor;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.transport.Transports;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

class DriverTest {
  private static final long FOR_EVER = Long.MAX_VALUE;

  @Test
  void bothSchemesAreFound() {
    assertThat(Transports.of(TcpTransport.TCP))
        .isInstanceOf(TcpTransport.class)
        .isSameAs(Transports.of(TcpTransport.TLS));
  }

  /** A lost wake shows as a test that times out. */
  abstract static class AnyBackend {
    NettyDriver driver;

    @BeforeEach
    void open() {
      driver =
          NettyDriver.of(
              new EventLoop(
                  "test", System::nanoTime, loop -> new NettyDriver(loop, Thread.currentThread())));
    }

    @AfterEach
    void closeAndWake() {
      driver.close();
      driver.wake();
    }

    @Test
    void aWakeBeforeAWaitOutlivesAPoll() {
      CompletableFuture.runAsync(driver::wake).join();
      assertThat(driver.poll()).isZero();
      driver.await(FOR_EVER);
    }

    @Test
    void noWakeIsLost() {
      AtomicInteger sent = new AtomicInteger();
      for (int round = 1; round <= 2000; round++) {
        CompletableFuture<Void> waker =
            CompletableFuture.runAsync(
                () -> {
                  sent.incrementAndGet();
                  driver.wake();
                });
        while (sent.get() < round) {
          driver.await(FOR_EVER);
        }
        waker.join();
      }
      assertThat(driver.poll()).isZero();
    }

    @Test
    void deferredWorkEndsAWaitAndRunsInThePoll() {
      AtomicInteger runs = new AtomicInteger();
      driver.defer(runs::incrementAndGet);
      driver.await(FOR_EVER);
      assertThat(runs).hasValue(0);
      assertThat(driver.poll()).isOne();
      assertThat(runs).hasValue(1);
    }
  }

  @Nested
  class Default extends AnyBackend {
    @Test
    void aWatchedDescriptorEndsAWaitAndOutlivesTheDriver() throws Exception {
      assumeTrue(driver.canWatch());
      FileDescriptor[] pipe = FileDescriptor.pipe();
      ByteBuffer oneByte = ByteBuffer.allocateDirect(1);
      AtomicInteger readable = new AtomicInteger();
      Watch watch = driver.watch(pipe[0].intValue(), readable::incrementAndGet);
      pipe[1].write(oneByte, 0, 1);
      driver.await(FOR_EVER);
      watch.cancel();
      driver.poll();
      assertThat(readable).hasValue(1);

      driver.watch(pipe[0].intValue(), readable::incrementAndGet);
      driver.close();
      assertThat(pipe[0].read(oneByte, 0, 1)).isOne();
      pipe[0].close();
      pipe[1].close();
    }
  }

  @Nested
  @ExtendWith(OnNio.class)
  class Nio extends AnyBackend {
    @Test
    void cannotWatch() {
      assertThatIllegalStateException()
          .isThrownBy(() -> driver.watch(0, () -> {}))
          .withMessageContaining("epoll");
    }
  }
}
