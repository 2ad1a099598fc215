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
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.zip.CRC32;
import reactor.core.publisher.Mono;

/**
 * Times one blocking call at a time, in rows that take short turns. Arguments: "serve", or "call"
 * and the three words that the server printed. The caller prints how many rows it has, gives a turn
 * to each row whose number it reads, and measures when its input ends.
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

  /** Makes one call with this stamp, and returns the stamp that came through. */
  private interface Row {
    long call(long stamp);
  }

  private BufferRates() {}

  public static void main(String[] args) throws Exception {
    if (args[0].equals("serve")) {
      serve();
    } else {
      Map<String, Row> rows = rows(args[1], args[2], Integer.parseInt(args[3]));
      warmUp(List.copyOf(rows.values()));
      print(measure(rows));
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
              return request.length < BLOCK
                  ? stamp(block, stamp)
                  : stamp(new byte[Long.BYTES], stamp == 0 ? sumOf(wrap(request)) : stamp);
            });
    System.out.println(shm.address() + " " + tcp.address() + " " + port);
    Thread.currentThread().join();
  }

  private static Map<String, Row> rows(String shmAddress, String tcpAddress, int grpcPort) {
    Device shm = Device.at(shmAddress);
    Service service = Service.of(Blocks.class, new Handlers());
    Device local =
        Device.at(Server.bind("local://buffers", service).blockOptional().orElseThrow().address());
    Device tcp = Device.at(tcpAddress);
    UnaryOperator<byte[]> grpc = GrpcBlocks.connect(grpcPort);
    byte[] block = new byte[BLOCK];
    byte[] zeros = new byte[BLOCK];
    long zerosSum = sumOf(wrap(zeros));

    Map<String, Row> rows = new LinkedHashMap<>();
    rows.put("put 4 KiB, local", put(local, 4 << 10));
    rows.put("put 64 MiB, local", put(local, 64 << 20));
    rows.put("put 4 KiB, shm", put(shm, 4 << 10));
    rows.put("put 64 MiB, shm", put(shm, 64 << 20));
    rows.put("put 16 MiB, shm", put(shm, BLOCK));
    rows.put("put 16 MiB, tcp", put(tcp, BLOCK));
    rows.put("put 16 MiB, gRPC", stamp -> stampOf(wrap(grpc.apply(stamp(block, stamp)))));
    rows.put("get 16 MiB, tcp", get(tcp, false));
    rows.put("get 16 MiB, tcp, keep", get(tcp, true));
    rows.put(
        "get 16 MiB, gRPC", stamp -> stampOf(wrap(grpc.apply(stamp(new byte[Long.BYTES], stamp)))));
    rows.put("sum 16 MiB, shm", sum(shm, zerosSum));
    rows.put("sum 16 MiB, gRPC", stamp -> stamp + stampOf(wrap(grpc.apply(zeros))) - zerosSum);
    return rows;
  }

  private static Row put(Device device, int size) {
    Blocks blocks = device.proxy(Blocks.class);
    SharedBuffer buffer = device.allocate(size);
    return stamp -> {
      stamp(buffer.bytes(), stamp);
      return blocks.put(buffer).blockOptional().orElseThrow();
    };
  }

  private static Row get(Device device, boolean keep) {
    Blocks blocks = device.proxy(Blocks.class);
    SharedBuffer buffer = device.allocate(BLOCK);
    return stamp -> {
      (keep ? blocks.update(stamp, buffer) : blocks.get(stamp, buffer)).block();
      return stampOf(buffer.bytes());
    };
  }

  private static Row sum(Device device, long wanted) {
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
  private static Map<String, double[]> measure(Map<String, Row> rows) {
    Map<String, double[]> micros = new LinkedHashMap<>();
    for (int round = 0; round < ROUNDS; round++) {
      for (Map.Entry<String, Row> row : rows.entrySet()) {
        micros.computeIfAbsent(row.getKey(), name -> new double[ROUNDS])[round] =
            takeTurn(row.getValue());
      }
    }
    return micros;
  }

  private static double takeTurn(Row row) {
    row.call(-1); // Wakes the loops, and fills the caches.
    long start = System.nanoTime();
    long calls = 0;
    do {
      if (row.call(++calls) != calls) {
        throw new IllegalStateException("a block arrived changed");
      }
    } while (System.nanoTime() - start < TURN_NANOS);
    return (System.nanoTime() - start) / 1e3 / calls;
  }

  private static void print(Map<String, double[]> micros) {
    System.out.println("row\tmedian_us\tmin_us\tmax_us");
    micros.forEach(
        (name, turns) -> {
          Arrays.sort(turns);
          System.out.printf(
              Locale.ROOT,
              "%s\t%.1f\t%.1f\t%.1f%n",
              name,
              turns[turns.length / 2],
              turns[0],
              turns[turns.length - 1]);
        });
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
