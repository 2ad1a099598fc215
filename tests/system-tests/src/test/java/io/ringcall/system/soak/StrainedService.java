package io.ringcall.system.soak;

import static io.ringcall.contract.Ends.PATIENCE;
import static io.ringcall.contract.Ends.SAME;
import static io.ringcall.contract.Ends.intFunction;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import reactor.core.publisher.Mono;

/** A replica of known capacity, which can fall sick or fill its heap. It obeys only "serve". */
public final class StrainedService {
  static final int THREADS = 16;
  static final Duration WORK_TIME = Duration.ofMillis(160);

  /** Its argument, after {@link #WORK_TIME} on the blocking pool. */
  static final DeviceFunction<Integer, Integer> WORK = intFunction("work");

  /** Makes {@link #WORK} throw at once if its argument is 1, and heals it if that is 0. */
  static final DeviceFunction<Integer, Integer> SET_SICK = intFunction("setSick");

  /** Starts to hold the whole heap for that many milliseconds. */
  static final DeviceFunction<Integer, Integer> FILL_HEAP = intFunction("fillHeap");

  /** Its argument, by way of this JVM's own device, once the heap is free again. */
  static final DeviceFunction<Integer, Integer> RELAY = intFunction("relay");

  private volatile boolean sick;
  private volatile boolean heapIsFull;
  private volatile Device itself;

  @SuppressWarnings("unused") // It only keeps the heap full.
  private volatile Object[] ballast;

  private StrainedService() {}

  public static void main(String[] args) {
    StrainedService replica = new StrainedService();
    new BufferedReader(new InputStreamReader(System.in, UTF_8))
        .lines()
        .forEach(line -> System.out.println(replica.serve(line.split(" ", 2)[1])));
  }

  private String serve(String address) {
    Service service =
        Service.builder()
            .handleNow(SAME, n -> n)
            .handleBlocking(WORK, this::work)
            .handleNow(SET_SICK, this::setSick)
            .handleNow(FILL_HEAP, this::startFillingHeap)
            .handle(RELAY, n -> heapIsFull ? Mono.empty() : itself.call(SAME, n))
            .build();
    String bound = Server.bind(address, service).block(PATIENCE).address();
    if (itself == null) {
      itself = Device.at(bound + "?loop=caller&liveness=1s");
    }
    return bound;
  }

  private int work(int n) {
    if (sick) {
      throw new IllegalStateException("sick on purpose");
    }
    LockSupport.parkNanos(WORK_TIME.toNanos());
    return n;
  }

  private int setSick(int flag) {
    sick = flag == 1;
    return flag;
  }

  private int startFillingHeap(int millis) {
    heapIsFull = true;
    new Thread(() -> fillHeap(millis * 1_000_000L), "ballast").start();
    return millis;
  }

  private void fillHeap(long nanos) {
    // The reply leaves first.
    LockSupport.parkNanos(100_000_000);
    try {
      long endNanos = System.nanoTime() + nanos;
      for (int length = 1 << 16; System.nanoTime() - endNanos < 0; ) {
        try {
          Object[] link = new Object[length];
          link[0] = ballast;
          ballast = link;
        } catch (OutOfMemoryError full) {
          length = Math.max(length / 4, 1);
          LockSupport.parkNanos(length == 1 ? 50_000_000 : 0);
        }
      }
    } finally {
      ballast = null;
      heapIsFull = false;
    }
  }
}
