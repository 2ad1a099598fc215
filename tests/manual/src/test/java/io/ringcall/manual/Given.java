package io.ringcall.manual;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.client.Device;
import io.ringcall.cudaq.Worker;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import io.ringcall.testkit.RingcallExtension;
import io.ringcall.testkit.ScriptedDevice;
import java.util.BitSet;
import java.util.List;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What the manual's snippets take for granted: the reader's own types, values and methods. */
public abstract class Given {
  public static final int NO_SUCH_ORDER = 404;

  public String[] args;
  public String address;
  public String token;
  public String tenant;
  public String hostName;
  public String query;
  public Service service;
  public Server server;
  public Device device;
  public Calculator calculator;
  public Reports reports;
  public Orders orders;
  public Order order;
  public Store store;
  public Meter meter;
  public Discovery discovery;
  public Flux<Long> ids;
  public Flux<byte[]> chunks;
  public Codec<BitSet> bits;
  public DeviceFunction<String, String> report;
  public List<Worker> workers;
  public MeterRegistry meterRegistry;
  public ObservationRegistry observationRegistry;
  public RingcallExtension ringcall;
  public ScriptedDevice scripted;

  public abstract boolean isValid(String token);

  public abstract void bill(String host, String cost);

  public abstract void program(long queuePair, long remoteKey);

  public abstract Mono<Receipt> suggestInsteadOf(String sku);

  public interface Calculator {
    Mono<Integer> addThem(int a, int b);
  }

  public static class MyCalculator implements Calculator {
    @Override
    public Mono<Integer> addThem(int a, int b) {
      return Mono.just(a + b);
    }
  }

  public static class CalculatorService extends MyCalculator {}

  public interface Orders {
    Mono<Receipt> reserve(Order order) throws OutOfStock;
  }

  public interface Store {
    Mono<Integer> upload(String name, Flux<String> lines);
  }

  public interface Meter {
    String read();
  }

  public interface Discovery {
    Flux<Instance> getInstances(String service);
  }

  public interface Instance {
    String getHost();

    int getPort();
  }

  public abstract static class OutOfStock extends Exception {
    private static final long serialVersionUID = 1;

    public abstract String sku();
  }

  public interface Reports {}

  public interface Routes {}

  public record Order() {}

  public record Receipt() {}

  public record Quote() {}

  public record Interest() {}

  public record Cart() {}

  public record Item() {}

  public record Tag() {}

  public record Level() {}

  public abstract io.grpc.BindableService stockService();
}
