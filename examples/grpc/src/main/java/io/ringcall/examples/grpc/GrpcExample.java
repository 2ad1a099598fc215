package io.ringcall.examples.grpc;

import io.grpc.BindableService;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.ringcall.FunctionName;
import io.ringcall.FunctionPrefix;
import io.ringcall.client.Device;
import io.ringcall.grpc.RingcallChannelBuilder;
import io.ringcall.grpc.RingcallServerBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.Consumer;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Serves one object on HTTP/2 and on shared memory, and calls it in each way. */
public final class GrpcExample {
  /** The gRPC service as a Ringcall interface. */
  @FunctionPrefix("shop.Stock/")
  public interface Stock {
    @FunctionName("Count")
    Mono<Level> count(Item item);

    @FunctionName("CountEach")
    Flux<Level> countEach(Flux<Item> items);
  }

  private static final Item APPLE = Item.newBuilder().setName("apple").build();

  private GrpcExample() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    run("shm://stock", System.out::println);
  }

  static void run(String address, Consumer<String> out) throws IOException, InterruptedException {
    BindableService service = new StockService();
    Server http2 =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(service)
            .build()
            .start();
    Server ringcall = RingcallServerBuilder.forAddress(address).addService(service).build().start();

    ManagedChannel before =
        NettyChannelBuilder.forAddress("127.0.0.1", http2.getPort()).usePlaintext().build();
    ManagedChannel after = RingcallChannelBuilder.forTarget(address).build();
    try (Device device = Device.at(address)) {
      out.accept("stubs on HTTP/2: " + withStubs(before));
      out.accept("stubs on Ringcall: " + withStubs(after));

      Stock stock = device.proxy(Stock.class);
      out.accept("an interface: " + describe(stock.count(APPLE), stock.countEach(apples())));
    } finally {
      before.shutdown();
      after.shutdown();
      http2.shutdown().awaitTermination();
      ringcall.shutdown().awaitTermination();
    }
  }

  private static String withStubs(ManagedChannel channel) {
    Level one = StockGrpc.newBlockingStub(channel).count(APPLE);
    return describe(Mono.just(one), ReactorStockGrpc.newReactorStub(channel).countEach(apples()));
  }

  private static Flux<Item> apples() {
    return Flux.range(0, 10_000).map(index -> APPLE);
  }

  private static String describe(Mono<Level> one, Flux<Level> many) {
    return "%d, and %d in all"
        .formatted(
            one.map(Level::getUnits).block(),
            many.map(Level::getUnits).reduce(Integer::sum).block());
  }
}
