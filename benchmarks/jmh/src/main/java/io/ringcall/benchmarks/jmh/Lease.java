package io.ringcall.benchmarks.jmh;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * A whole call with the least transport: subscribe, lease, deadline, dispatch, reply and release,
 * over {@code local://} with both ends on one loop, so that no cache line changes hands.
 */
@Warmup(iterations = 3, time = 1)
public class Lease extends Timed {
  /** Enough to hide the two hand-overs between JMH's thread and the loop. */
  private static final int CALLS = 50_000;

  private static final String ADDRESS = "local://lease?loop=both&idle=spin";
  private static final DeviceFunction<Void, Boolean> PING =
      DeviceFunction.of("ping", Codec.none(), Codec.of(Boolean.class));

  /** There are 256 slots, so most of 1,024 calls wait for a lease. */
  @Param({"1", "64", "1024"})
  public int inFlight;

  private final Server server =
      Objects.requireNonNull(
          Server.bind(ADDRESS, Service.builder().handleNow(PING, none -> true).build()).block());
  private final Device device = Device.at(ADDRESS);

  @Benchmark
  @OperationsPerInvocation(CALLS)
  public int call() throws Exception {
    Batch batch = new Batch();
    device.scheduler().schedule(batch::start);
    return batch.done.get(1, TimeUnit.MINUTES);
  }

  @TearDown
  public void close() {
    device.close();
    server.close();
  }

  /** Owned by the loop. Each reply starts the next call. */
  private final class Batch implements Consumer<Boolean> {
    private final CompletableFuture<Integer> done = new CompletableFuture<>();
    private final Consumer<Throwable> onError = done::completeExceptionally;

    private int sent;
    private int answered;

    void start() {
      while (sent < inFlight) {
        send();
      }
    }

    @Override
    public void accept(Boolean right) {
      if (!right) {
        onError.accept(new IllegalStateException("a reply was wrong"));
      } else if (++answered == CALLS) {
        done.complete(answered);
      } else if (sent < CALLS) {
        send();
      }
    }

    private void send() {
      sent++;
      device.call(PING).subscribe(this, onError);
    }
  }
}
