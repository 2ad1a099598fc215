package io.ringcall.benchmarks.duel;

import static io.ringcall.benchmarks.duel.RingcallEnds.ECHO;
import static java.util.Objects.requireNonNull;

import io.ringcall.benchmarks.duel.RingcallEnds.PlainEcho;
import io.ringcall.benchmarks.duel.Shop.Line;
import io.ringcall.benchmarks.duel.Shop.Order;
import io.ringcall.client.Device;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.apache.fory.Fory;
import org.apache.fory.logging.LoggerFactory;
import reactor.core.publisher.Flux;

/** The rows, by name. A number after a dash is the calls in flight. */
final class Workloads {
  private static final int LINES = 16;
  private static final byte[] SMALL = randomBytes(32);
  private static final byte[] LARGE = randomBytes(1 << 20);
  private static final Order ORDER = order();

  private Workloads() {}

  static Map<String, Workload> connect(String dir) {
    Map<String, Workload> rows = new TreeMap<>();

    AeronEcho aeron = AeronEcho.forClient(dir);
    rows.put("aeron-1", calls -> aeron.call(SMALL, 1, calls));
    rows.put("aeron-64", calls -> aeron.call(SMALL, 64, calls));
    rows.put("aeron-1MiB", calls -> aeron.call(LARGE, 1, calls));

    Fory fory = fory();
    rows.put(
        "fory-order", repeated(() -> isWhole((Order) fory.deserialize(fory.serialize(ORDER)))));

    Device device = RingcallEnds.bare(dir);
    rows.put("mono-1", echo(device, 1, SMALL));
    rows.put("mono-64", echo(device, 64, SMALL));
    rows.put("1MiB", echo(device, 1, LARGE));
    rows.put("intercepted-64", echo(RingcallEnds.intercepted(dir), 64, SMALL));
    rows.put("metered-64", echo(RingcallEnds.metered(dir), 64, SMALL));
    rows.put("block", repeated(() -> isSmall(requireNonNull(device.call(ECHO, SMALL).block()))));
    rows.put(
        "each",
        calls -> {
          Flux<byte[]> requests = Flux.range(0, (int) calls).map(i -> SMALL);
          return count(device.callEach(ECHO, requests).filter(Workloads::isSmall));
        });

    PlainEcho plain = device.proxy(PlainEcho.class);
    rows.put("plain", repeated(() -> isSmall(plain.echoTyped(SMALL))));

    Shop shop = device.proxy(Shop.class);
    rows.put("order-64", ClosedLoop.on(device, 64, () -> shop.place(ORDER), Workloads::isWhole));
    rows.put("stream", items -> count(shop.count((int) items)));
    return rows;
  }

  private static Workload echo(Device device, int inFlight, byte[] request) {
    return ClosedLoop.on(
        device,
        inFlight,
        () -> device.call(ECHO, request),
        reply -> reply.length == request.length);
  }

  /** Runs on the process's main thread, which is an ordinary one. */
  private static Workload repeated(BooleanSupplier operation) {
    return operations -> {
      long right = 0;
      for (long i = 0; i < operations; i++) {
        right += operation.getAsBoolean() ? 1 : 0;
      }
      return right;
    };
  }

  private static long count(Flux<?> results) {
    return requireNonNull(results.count().block());
  }

  private static boolean isSmall(byte[] reply) {
    return reply.length == SMALL.length;
  }

  private static boolean isWhole(Order order) {
    return order.lines().size() == LINES;
  }

  private static Fory fory() {
    LoggerFactory.disableLogging(); // Fory logs to the standard output, where the figures go.
    Fory fory = Fory.builder().withRefTracking(false).build();
    fory.register(Order.class);
    fory.register(Line.class);
    return fory;
  }

  private static Order order() {
    List<Line> lines = new ArrayList<>();
    for (int i = 0; i < LINES; i++) {
      lines.add(new Line("sku-" + (1000 + i), i, 199L * i));
    }
    return new Order(new UUID(1, 2), "customer-4711", Instant.ofEpochSecond(1_800_000_000), lines);
  }

  private static byte[] randomBytes(int length) {
    byte[] bytes = new byte[length];
    new Random(1).nextBytes(bytes);
    return bytes;
  }
}
