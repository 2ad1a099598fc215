package io.ringcall.tcp.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.netty.channel.unix.FileDescriptor;
import io.ringcall.Idle;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.loop.LoopSpec;
import io.ringcall.internal.loop.Loops;
import io.ringcall.internal.transport.Transports;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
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

  @Test
  void aNettyThatIsTooOldIsNamed() {
    NettyVersion.check("4.1.100.Final");
    NettyVersion.check("4.2.0.Final");
    assertThatIllegalStateException()
        .isThrownBy(() -> NettyVersion.check("4.1.99.Final"))
        .withMessageContainingAll("need Netty 4.1.100 or later", "4.1.99.Final");
  }

  /** A lost wake shows as a test that times out. */
  abstract static class AnyBackend {
    EventLoop loop;
    NettyDriver driver;

    @BeforeEach
    void open() {
      loop = Loops.acquire(new LoopSpec("test", Idle.SLEEP, "", 0, null, null), NettyDriver::new);
      driver = NettyDriver.of(loop);
    }

    @AfterEach
    void closeAndWake() throws Exception {
      Thread thread = Rig.call(loop, Thread::currentThread);
      loop.release();
      thread.join();
      driver.wake();
    }

    @Test
    void noWakeIsLost() {
      for (int round = 0; round < 2000; round++) {
        CompletableFuture<Void> ran = new CompletableFuture<>();
        loop.post(() -> ran.complete(null));
        ran.join();
      }
    }

    @Test
    void workThatIsDeferredInAWaitEndsItAndRunsInAPoll() {
      CompletableFuture<Boolean> polling = new CompletableFuture<>();
      Runnable deferring = () -> driver.defer(() -> polling.complete(driver.isPolling()));
      var unused = driver.eventLoop().schedule(deferring, 20, TimeUnit.MILLISECONDS);
      assertThat(polling.join()).isTrue();
    }

    @Test
    void anAlarmEndsAWaitThatWasToLastLonger() throws Exception {
      CompletableFuture<Void> rang = new CompletableFuture<>();
      Rig.run(loop, () -> loop.newAlarm(() -> {}).setAfter(TimeUnit.HOURS.toNanos(1)));
      Rig.run(loop, () -> loop.newAlarm(() -> rang.complete(null)).setAfter(20_000_000));
      rang.get(30, TimeUnit.SECONDS);
    }
  }

  @Nested
  class Default extends AnyBackend {
    private NettyDriver turnedByHand() {
      assumeTrue(driver.canWatch());
      return NettyDriver.of(
          new EventLoop(
              "test", System::nanoTime, own -> new NettyDriver(own, Thread.currentThread())));
    }

    @Test
    void aWakeBeforeAWaitOutlivesAPoll() {
      NettyDriver driver = turnedByHand();
      CompletableFuture.runAsync(driver::wake).join();
      assertThat(driver.poll()).isZero();
      driver.await(FOR_EVER);
      driver.close();
    }

    @Test
    void aWatchedDescriptorEndsAWaitAndOutlivesTheDriver() throws Exception {
      NettyDriver driver = turnedByHand();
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
