package io.ringcall.benchmarks.buffers;

import static java.nio.ByteBuffer.wrap;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.ringcall.Out;
import io.ringcall.SharedBuffer;
import io.ringcall.client.Device;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import reactor.core.publisher.Mono;

/**
 * Times one blocking call at a time, in rows that take short turns. Arguments: "serve", or "call",
 * the three words that the server printed, and a pattern that chooses rows. The caller prints how
 * many rows it has, gives a turn to each row whose number it reads, and measures when its input
 * ends.
 *
 * <p>Every call is checked by a stamp at each end of its block. A "sum" also reads every byte.
 */
public final class BufferRates {
  private static final int BLOCK = 16 << 20;
  private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final int ROUNDS = 15;

  public interface Blocks {
    Mono<Long> put(SharedBuffer data);

    Mono<Long> sum(SharedBuffer data);

    Mono<Long> get(long stamp, @Out(keep = false) SharedBuffer into);

    Mono<Long> update(long stamp, @Out SharedBuffer into);
  }

  private static final class Handlers implements Blocks {
    @Override
    public Mono<Long> put(SharedBuffer data) {
      return Mono.just(stampOf(data.bytes()));
    }

    @Override
    public Mono<Long> sum(SharedBuffer data) {
      return Mono.just(sumOf(data.bytes()));
    }

    @Override
    public Mono<Long> get(long stamp, SharedBuffer into) {
      return Mono.just(stampOf(stamp(into.bytes(), stamp)));
    }

    @Override
    public Mono<Long> update(long stamp, SharedBuffer into) {
      return get(stamp, into);
    }
  }

  /**
   * @param peer the name of the row that it is compared with, which may be its own
   * @param call makes one call with a stamp, and returns the stamp that came through
   */
  private record Row(String name, String peer, LongUnaryOperator call) {
    Row(String name, LongUnaryOperator call) {
      this(name, name, call);
    }
  }

  private BufferRates() {}

  public static void main(String[] args) throws Exception {
    if (args[0].equals("serve")) {
      serve();
    } else {
      List<Row> rows =
          choose(rows(args[1], args[2], Integer.parseInt(args[3])), Pattern.compile(args[4]));
      warmUp(rows);
      print(rows, measure(rows));
      Runtime.getRuntime().halt(0);
    }
  }

  private static void serve() throws Exception {
    Service service = Service.of(Blocks.class, new Handlers());
    Server shm =
        Server.bind("shm://buffers-" + ProcessHandle.current().pid(), service)
            .blockOptional()
            .orElseThrow();
    Runtime.getRuntime().addShutdownHook(new Thread(shm::close));
    Server tcp = Server.bind("tcp://127.0.0.1:0", service).blockOptional().orElseThrow();
    byte[] block = new byte[BLOCK];
    int port =
        GrpcBlocks.serve(
            request -> {
              long stamp = stampOf(wrap(request));
              return request.length != BLOCK
                  ? stamp(block, stamp)
                  : stamp(new byte[Long.BYTES], stamp == 0 ? sumOf(wrap(request)) : stamp);
            });
    System.out.println(shm.address() + " " + tcp.address() + " " + port);
    Thread.currentThread().join();
  }

  private static List<Row> rows(String shmAddress, String tcpAddress, int grpcPort) {
    Device shm = Device.at(shmAddress);
    Device tcp = Device.at(tcpAddress);
    UnaryOperator<byte[]> grpc = GrpcBlocks.connect(grpcPort);
    Service service = Service.of(Blocks.class, new Handlers());
    Device local =
        Device.at(Server.bind("local://buffers", service).blockOptional().orElseThrow().address());
    byte[] zeros = new byte[BLOCK];
    long zerosSum = sumOf(wrap(zeros));
    return List.of(
        new Row("put 4 KiB, local", put(local, 4 << 10)),
        new Row("put 64 MiB, local", "put 4 KiB, local", put(local, 64 << 20)),
        new Row("put 4 KiB, shm", put(shm, 4 << 10)),
        new Row("put 64 MiB, shm", "put 4 KiB, shm", put(shm, 64 << 20)),
        new Row("put, gRPC", send(grpc, BLOCK)),
        new Row("put, shm", "put, gRPC", put(shm, BLOCK)),
        new Row("sum, gRPC", stamp -> stamp + stampOf(wrap(grpc.apply(zeros))) - zerosSum),
        new Row("sum, shm", "sum, gRPC", sum(shm, zerosSum)),
        new Row("put, tcp", "put, gRPC", put(tcp, BLOCK)),
        new Row("get, gRPC", send(grpc, Long.BYTES)),
        new Row("get, tcp", "get, gRPC", get(tcp, false)),
        new Row("update, gRPC", send(grpc, BLOCK + 1)),
        new Row("update, tcp", "update, gRPC", get(tcp, true)));
  }

  /** The rows in whose names the pattern is found, and their peers. */
  private static List<Row> choose(List<Row> all, Pattern pattern) {
    List<String> names =
        all.stream()
            .filter(row -> pattern.matcher(row.name).find())
            .flatMap(row -> Stream.of(row.name, row.peer))
            .toList();
    return all.stream().filter(row -> names.contains(row.name)).toList();
  }

  /** The gRPC service answers a request of any length but a block's with a block. */
  private static LongUnaryOperator send(UnaryOperator<byte[]> grpc, int size) {
    byte[] request = new byte[size];
    return stamp -> stampOf(wrap(grpc.apply(stamp(request, stamp))));
  }

  private static LongUnaryOperator put(Device device, int size) {
    Blocks blocks = device.proxy(Blocks.class);
    SharedBuffer buffer = device.allocate(size);
    return stamp -> {
      stamp(buffer.bytes(), stamp);
      return blocks.put(buffer).blockOptional().orElseThrow();
    };
  }

  private static LongUnaryOperator get(Device device, boolean keep) {
    Blocks blocks = device.proxy(Blocks.class);
    SharedBuffer buffer = device.allocate(BLOCK);
    return stamp -> {
      (keep ? blocks.update(stamp, buffer) : blocks.get(stamp, buffer)).block();
      return stampOf(buffer.bytes());
    };
  }

  private static LongUnaryOperator sum(Device device, long wanted) {
    Blocks blocks = device.proxy(Blocks.class);
    SharedBuffer buffer = device.allocate(BLOCK);
    return stamp -> stamp + blocks.sum(buffer).blockOptional().orElseThrow() - wanted;
  }

  /** Answers each turn with its calls in a thousand seconds. */
  private static void warmUp(List<Row> rows) {
    System.out.println(rows.size());
    new BufferedReader(new InputStreamReader(System.in, UTF_8))
        .lines()
        .forEach(
            row -> System.out.println((long) (1e9 / takeTurn(rows.get(Integer.parseInt(row))))));
  }

  /** Each row's mean microseconds for a call, in each round. */
  private static Map<String, double[]> measure(List<Row> rows) {
    Map<String, double[]> micros = new LinkedHashMap<>();
    for (int round = 0; round < ROUNDS; round++) {
      for (Row row : rows) {
        micros.computeIfAbsent(row.name, name -> new double[ROUNDS])[round] = takeTurn(row);
      }
    }
    return micros;
  }

  private static double takeTurn(Row row) {
    callAndCheck(row, -1); // Wakes the loops, and fills the caches.
    long start = System.nanoTime();
    long calls = 0;
    do {
      callAndCheck(row, ++calls);
    } while (System.nanoTime() - start < TURN_NANOS);
    return (System.nanoTime() - start) / 1e3 / calls;
  }

  private static void callAndCheck(Row row, long stamp) {
    if (row.call.applyAsLong(stamp) != stamp) {
      throw new IllegalStateException("a block arrived changed");
    }
  }

  /** A ratio is taken within each round, since the machine's speed changes between rounds. */
  private static void print(List<Row> rows, Map<String, double[]> micros) {
    System.out.println(
        "row\tmedian_us\tmin_us\tmax_us\tpeer\tmedian_speedup\tmin_speedup\tmax_speedup");
    for (Row row : rows) {
      double[] own = Objects.requireNonNull(micros.get(row.name));
      double[] peer = Objects.requireNonNull(micros.get(row.peer));
      double[] speedups = IntStream.range(0, ROUNDS).mapToDouble(i -> peer[i] / own[i]).toArray();
      System.out.println(String.join("\t", row.name, spreadOf(own), row.peer, spreadOf(speedups)));
    }
  }

  private static String spreadOf(double[] rounds) {
    double[] sorted = Arrays.stream(rounds).sorted().toArray();
    return String.format(
        Locale.ROOT, "%.2f\t%.2f\t%.2f", sorted[ROUNDS / 2], sorted[0], sorted[ROUNDS - 1]);
  }

  private static byte[] stamp(byte[] block, long stamp) {
    stamp(wrap(block), stamp);
    return block;
  }

  private static ByteBuffer stamp(ByteBuffer block, long stamp) {
    return block.putLong(0, stamp).putLong(block.capacity() - Long.BYTES, stamp);
  }

  private static long stampOf(ByteBuffer block) {
    return block.getLong(0) & block.getLong(block.capacity() - Long.BYTES);
  }

  private static long sumOf(ByteBuffer block) {
    CRC32 crc = new CRC32();
    crc.update(block);
    return crc.getValue();
  }
}
