package io.ringcall.benchmarks.goodput;

import io.grpc.CallOptions;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.benchmarks.GrpcPeer;
import io.ringcall.benchmarks.Peer;
import io.ringcall.client.Device;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A service of known capacity, and a connected caller.
 *
 * @param call makes one call, and says whether it succeeded
 */
record Subject(String name, Consumer<Consumer<Boolean>> call) {
  static final Duration TIMEOUT = Duration.ofSeconds(1);

  private static final int THREADS = 16;
  private static final int WORK_MILLIS = 20;
  private static final byte[] REQUEST = new byte[32];

  /** In calls a second. */
  static final int CAPACITY = THREADS * 1000 / WORK_MILLIS;

  static Subject ringcall() {
    DeviceFunction<byte[], byte[]> echo = DeviceFunction.of("echo", Codec.bytes(), Codec.bytes());
    Service service = Service.builder().handleBlocking(echo, Subject::work).build();
    String address = "tcp://" + Peer.HOST + ":0?loop=service&blocking-threads=" + THREADS;
    Server server = Objects.requireNonNull(Server.bind(address, service).block());
    Device device = Device.at(server.address()).withTimeout(TIMEOUT);
    device.ready().block();
    return new Subject(
        "ringcall",
        done ->
            device
                .call(echo, REQUEST)
                .subscribe(reply -> done.accept(true), error -> done.accept(false)));
  }

  static Subject grpc(String name, int maxQueued) throws IOException {
    Executor pool =
        new ThreadPoolExecutor(
            THREADS, THREADS, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(maxQueued));
    ServerServiceDefinition service =
        ServerServiceDefinition.builder("p")
            .addMethod(
                GrpcPeer.ECHO,
                ServerCalls.asyncUnaryCall((request, reply) -> queue(pool, request, reply)))
            .build();
    int port =
        NettyServerBuilder.forAddress(Peer.loopback("0"))
            .directExecutor()
            .addService(service)
            .build()
            .start()
            .getPort();
    ManagedChannel channel = new GrpcPeer().channel(Integer.toString(port));
    return new Subject(
        name,
        done -> {
          CallOptions options =
              CallOptions.DEFAULT.withDeadlineAfter(TIMEOUT.toNanos(), TimeUnit.NANOSECONDS);
          ClientCalls.asyncUnaryCall(
              channel.newCall(GrpcPeer.ECHO, options), REQUEST, new Outcome(done));
        });
  }

  private static void queue(Executor pool, byte[] request, StreamObserver<byte[]> reply) {
    Context call = Context.current();
    try {
      pool.execute(
          () -> {
            if (!call.isCancelled()) {
              reply.onNext(work(request));
              reply.onCompleted();
            }
          });
    } catch (RejectedExecutionException full) {
      reply.onError(Status.RESOURCE_EXHAUSTED.asRuntimeException());
    }
  }

  private static byte[] work(byte[] request) {
    try {
      Thread.sleep(WORK_MILLIS);
    } catch (InterruptedException cancelled) {
      Thread.currentThread().interrupt();
    }
    return request;
  }

  private record Outcome(Consumer<Boolean> done) implements StreamObserver<byte[]> {
    @Override
    public void onNext(byte[] reply) {}

    @Override
    public void onCompleted() {
      done.accept(true);
    }

    @Override
    public void onError(Throwable error) {
      done.accept(false);
    }
  }
}
