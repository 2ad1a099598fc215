package io.ringcall.grpc;

import static io.grpc.MethodDescriptor.MethodType.BIDI_STREAMING;
import static io.grpc.MethodDescriptor.MethodType.UNARY;
import static io.ringcall.grpc.Texts.answering;
import static io.ringcall.grpc.Texts.call;
import static io.ringcall.grpc.Texts.failureOf;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ConnectivityState;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Deadline;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallExecutorSupplier;
import io.grpc.ServerCallHandler;
import io.grpc.Status;
import io.grpc.Status.Code;
import io.grpc.util.MutableHandlerRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.scheduler.Schedulers;

class GrpcCallTest {
  @RegisterExtension final GrpcEnds ends = new GrpcEnds();

  private final CompletableFuture<ServerCall<String, String>> served = new CompletableFuture<>();
  private final AtomicInteger received = new AtomicInteger();
  private final AtomicInteger readies = new AtomicInteger();
  private final CompletableFuture<String> ending = new CompletableFuture<>();

  /** Serves a two-way stream that the test drives through {@link #served}. */
  private Recorder openStream() throws Exception {
    return openStream(ends.serverBuilder());
  }

  private Recorder openStream(RingcallServerBuilder server) throws Exception {
    ServerCallHandler<String, String> handler =
        (call, headers) -> {
          served.complete(call);
          return new ServerCall.Listener<>() {
            @Override
            public void onMessage(String message) {
              received.incrementAndGet();
            }

            @Override
            public void onReady() {
              readies.incrementAndGet();
            }

            @Override
            public void onCancel() {
              ending.complete("cancelled");
            }

            @Override
            public void onComplete() {
              ending.complete("complete");
            }
          };
        };
    ends.start(server.addService(Texts.service(BIDI_STREAMING, handler)));
    return new Recorder(ends.open(), BIDI_STREAMING);
  }

  @Test
  void aServiceIsNotReadyUntilItsCallerRequests() throws Exception {
    Recorder caller = openStream();
    ServerCall<String, String> call = served.join();
    call.sendHeaders(new Metadata());
    caller.headers.join();
    await().until(() -> readies.get() > 0);
    IntStream.range(0, 100).forEach(i -> call.sendMessage(i + "x".repeat(1000)));
    int before = readies.get();
    caller.call.request(3);

    await().until(() -> caller.messages.size() == 3);
    assertThat(call.isReady()).isFalse();

    caller.call.request(97);
    await().until(() -> call.isReady() && readies.get() > before);
    call.close(Status.OK, new Metadata());
    assertThat(caller.code()).isEqualTo(Code.OK);
    assertThat(caller.messages)
        .containsExactlyElementsOf(
            IntStream.range(0, 100).mapToObj(i -> i + "x".repeat(1000)).toList());
    assertThat(ending.join()).isEqualTo("complete");
  }

  @Test
  void aCallerIsNotReadyUntilItsServiceRequests() throws Exception {
    Recorder caller = openStream();
    await().until(() -> caller.readies.get() > 0 && caller.call.isReady());
    IntStream.range(0, 100).forEach(i -> caller.call.sendMessage("x".repeat(1000)));
    int before = caller.readies.get();
    served.join().request(3);

    await().until(() -> received.get() == 3);
    assertThat(caller.call.isReady()).isFalse();

    served.join().request(97);
    await().until(() -> received.get() == 100 && caller.readies.get() > before);
    assertThat(caller.call.isReady()).isTrue();
  }

  @Test
  void aCancelReachesTheServiceAndOvertakesUnreadMessages() throws Exception {
    Recorder caller = openStream();
    served.join().sendHeaders(new Metadata());
    served.join().sendMessage("unread");
    caller.headers.join();

    caller.call.cancel("enough", null);

    assertThat(caller.code()).isEqualTo(Code.CANCELLED);
    assertThat(caller.messages).isEmpty();
    assertThat(ending.join()).isEqualTo("cancelled");
    assertThat(served.join().isCancelled()).isTrue();
  }

  private CompletableFuture<Status> serveUntilCancelled(Runnable onStart) throws Exception {
    CompletableFuture<Status> seen = new CompletableFuture<>();
    ends.start(
        ends.serverBuilder()
            .addService(
                Texts.unary(
                    (in, out) -> {
                      Context.current()
                          .addListener(
                              context -> seen.complete(Contexts.statusFromCancelled(context)),
                              Runnable::run);
                      onStart.run();
                      seen.join();
                    })));
    return seen;
  }

  @Test
  void aContextsCancelReachesAHandlerThatBlocks() throws Exception {
    Context.CancellableContext context = Context.current().withCancellation();
    CompletableFuture<Status> seen = serveUntilCancelled(() -> context.cancel(null));

    Status status = failureOf(() -> context.call(() -> call(ends.open(), "")));

    assertThat(status.getCode()).isEqualTo(Code.CANCELLED);
    assertThat(seen.join().getCode()).isEqualTo(Code.CANCELLED);
  }

  @Test
  void aDeadlineCancelsTheHandlersContext() throws Exception {
    CompletableFuture<Status> seen = serveUntilCancelled(() -> {});
    ManagedChannel channel = ends.open();
    await().until(() -> channel.getState(true) == ConnectivityState.READY);

    Status status =
        failureOf(() -> call(channel, CallOptions.DEFAULT.withDeadlineAfter(1, SECONDS), ""));

    assertThat(status.getCode()).isEqualTo(Code.DEADLINE_EXCEEDED);
    // The caller's cancel may come just before the service's own deadline, as in gRPC.
    assertThat(seen.join().getCode()).isIn(Code.DEADLINE_EXCEEDED, Code.CANCELLED);
  }

  @Test
  void aDeadlineEndsACallThatIsNeverGivenItsRequest() {
    CallOptions brief = CallOptions.DEFAULT.withDeadlineAfter(1, SECONDS);

    assertThat(new Recorder(ends.open(), UNARY, brief, new Metadata()).code())
        .isEqualTo(Code.DEADLINE_EXCEEDED);
  }

  @Test
  void aCallHasNoDeadlineUnlessItOrTheAddressGivesOne() throws Exception {
    ends.start(
        ends.serverBuilder()
            .addService(
                answering(
                    in -> {
                      Deadline deadline = Context.current().getDeadline();
                      return deadline == null ? "none" : deadline.timeRemaining(HOURS) + "h";
                    })));
    Channel bounded = ends.open(RingcallChannelBuilder.forTarget(ends.address + "?timeout=PT90M"));

    assertThat(call(ends.open(), "")).isEqualTo("none");
    assertThat(call(bounded, "")).isEqualTo("1h");
    assertThat(call(bounded, CallOptions.DEFAULT.withDeadlineAfter(9000, SECONDS), ""))
        .isEqualTo("2h");
  }

  @Test
  void handlersRunOnTheirExecutor() throws Exception {
    ExecutorService own = Executors.newSingleThreadExecutor(work -> new Thread(work, "own"));
    List<UnaryOperator<RingcallServerBuilder>> choices =
        List.of(
            builder -> builder,
            RingcallServerBuilder::directExecutor,
            builder -> builder.executor(own),
            builder ->
                builder.callExecutor(
                    new ServerCallExecutorSupplier() {
                      @Override
                      public <Q, R> Executor getExecutor(ServerCall<Q, R> call, Metadata headers) {
                        return own;
                      }
                    }));
    List<String> threads = new ArrayList<>();
    for (UnaryOperator<RingcallServerBuilder> choice : choices) {
      Server server =
          ends.start(
              choice
                  .apply(ends.serverBuilder())
                  .addService(
                      answering(
                          in ->
                              Schedulers.isInNonBlockingThread()
                                  ? "loop"
                                  : Thread.currentThread().getName().replaceAll("-\\d+", ""))));
      threads.add(call(ends.open(), ""));
      server.shutdownNow().awaitTermination();
    }
    own.shutdown();

    assertThat(threads).containsExactly("ringcall-grpc", "loop", "own", "own");
  }

  @Test
  void aCallerWhoseExecutorRefusesStillHearsOfTheEnd() throws Exception {
    ends.start(ends.serverBuilder().addService(answering(in -> in)));
    ExecutorService refusing = Executors.newSingleThreadExecutor();
    refusing.shutdown();

    Recorder reply =
        new Recorder(ends.open(ends.channelBuilder().executor(refusing)), UNARY).ask("");

    Status status = reply.status.get(20, SECONDS);
    assertThat(status.getCode()).isEqualTo(Code.CANCELLED);
    assertThat(status.getCause()).isInstanceOf(RejectedExecutionException.class);
  }

  @Test
  void aHandlerWhoseExecutorRefusesStillHearsOfTheEnd() throws Exception {
    ExecutorService own = Executors.newSingleThreadExecutor();
    Recorder caller = openStream(ends.serverBuilder().executor(own));
    served.join();
    own.shutdown();
    assertThat(own.awaitTermination(20, SECONDS)).isTrue();

    caller.call.sendMessage("");

    assertThat(caller.code()).isEqualTo(Code.UNKNOWN);
    assertThat(ending.get(20, SECONDS)).isEqualTo("cancelled");
  }

  @Test
  void aBurstBeyondRingcallsUsualLimitsIsNotRefused() throws Exception {
    ManagedChannel channel = ends.open(ends.channelBuilder().directExecutor());
    CallOptions patient = CallOptions.DEFAULT.withWaitForReady();
    List<Recorder> calls =
        IntStream.range(0, 8000)
            .mapToObj(i -> i % 4 == 0 ? BIDI_STREAMING : UNARY)
            .map(type -> new Recorder(channel, type, patient, new Metadata()).ask(""))
            .toList();

    ends.start(ends.serverBuilder().directExecutor().addService(answering(in -> in)));

    assertThat(calls.stream().map(reply -> reply.status.join().toString()).distinct())
        .containsExactly(Status.OK.toString());
  }

  @Test
  void whatAHandlerThrowsStaysInTheService() throws Exception {
    ends.start(
        ends.serverBuilder()
            .addService(
                answering(
                    in -> {
                      throw new IllegalStateException("secret");
                    })));

    Status status = failureOf(() -> call(ends.open(), ""));

    assertThat(status.getCode()).isEqualTo(Code.UNKNOWN);
    assertThat(status.toString()).doesNotContain("secret");
  }

  @Test
  void eachEndHasItsOwnLimitOnMessages() throws Exception {
    ends.start(
        ends.serverBuilder()
            .maxInboundMessageSize(1000)
            .addService(answering(in -> "x".repeat(in.length() * 5000))));
    Channel roomy = ends.open(ends.channelBuilder().maxInboundMessageSize(5_000_000));

    assertThat(call(roomy, "x".repeat(1000))).hasSize(5_000_000);
    for (Status status :
        List.of(
            failureOf(() -> call(roomy, "x".repeat(1001))),
            failureOf(() -> call(ends.open(), "x".repeat(1000))))) {
      assertThat(status.getCode()).isEqualTo(Code.RESOURCE_EXHAUSTED);
      assertThat(status.getDescription()).contains("maxInboundMessageSize");
    }
  }

  @Test
  void aMethodAddedToTheFallbackRegistryIsFoundOnAnOpenConnection() throws Exception {
    MutableHandlerRegistry registry = new MutableHandlerRegistry();
    ends.start(ends.serverBuilder().fallbackHandlerRegistry(registry));
    Channel channel = ends.open();
    assertThat(failureOf(() -> call(channel, "")).getCode()).isEqualTo(Code.UNIMPLEMENTED);

    registry.addService(answering(in -> in + "!"));

    assertThat(call(channel, "found")).isEqualTo("found!");
  }

  @ParameterizedTest
  @EnumSource(MethodType.class)
  void aUnaryMethodCanBeCalledInAnyShape(MethodType type) throws Exception {
    ends.start(ends.serverBuilder().addService(answering(in -> in + "!")));

    Recorder reply = new Recorder(ends.open(), type).ask("hello");

    assertThat(reply.code()).isEqualTo(Code.OK);
    assertThat(reply.messages).containsExactly("hello!");
  }
}
