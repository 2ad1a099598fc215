package io.ringcall.grpc;

import static io.grpc.MethodDescriptor.MethodType.BIDI_STREAMING;
import static io.grpc.MethodDescriptor.MethodType.UNARY;
import static io.ringcall.grpc.Texts.answering;
import static io.ringcall.grpc.Texts.call;
import static io.ringcall.grpc.Texts.failureOf;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ConnectivityState;
import io.grpc.Context;
import io.grpc.Grpc;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.Status.Code;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GrpcLifecycleTest {
  @RegisterExtension final GrpcEnds ends = new GrpcEnds();

  private Server serveEcho() throws Exception {
    return ends.start(ends.serverBuilder().addService(answering(in -> in)));
  }

  @Test
  void aChannelIsIdleUntilItIsUsedAndOnceItsServiceHasGone() throws Exception {
    ManagedChannel channel = ends.open();
    CountDownLatch changed = new CountDownLatch(1);
    channel.notifyWhenStateChanged(ConnectivityState.IDLE, changed::countDown);
    Server first = serveEcho();
    assertThat(channel.getState(false)).isEqualTo(ConnectivityState.IDLE);

    assertThat(call(channel, "one")).isEqualTo("one");
    changed.await();
    await().until(() -> channel.getState(false) == ConnectivityState.READY);

    first.shutdownNow().awaitTermination();
    await().until(() -> channel.getState(false) == ConnectivityState.IDLE);
    serveEcho();
    assertThat(call(channel, "two")).isEqualTo("two");

    assertThat(channel.shutdown().getState(true)).isEqualTo(ConnectivityState.SHUTDOWN);
  }

  @Test
  void onlyACallThatWaitsForReadyOutlastsAnAbsentService() throws Exception {
    ManagedChannel channel = ends.open();
    Recorder patient =
        new Recorder(channel, UNARY, CallOptions.DEFAULT.withWaitForReady(), new Metadata())
            .ask("hello");

    assertThat(failureOf(() -> call(channel, "")).getCode()).isEqualTo(Code.UNAVAILABLE);
    assertThat(new Recorder(channel, BIDI_STREAMING).code()).isEqualTo(Code.UNAVAILABLE);
    await().until(() -> channel.getState(false) == ConnectivityState.TRANSIENT_FAILURE);
    assertThat(patient.status).isNotDone();

    serveEcho();
    assertThat(patient.code()).isEqualTo(Code.OK);
  }

  @Test
  void shutdownLetsStartedCallsFinishAtBothEnds() throws Exception {
    CompletableFuture<StreamObserver<String>> held = new CompletableFuture<>();
    Server server =
        ends.start(ends.serverBuilder().addService(Texts.unary((in, out) -> held.complete(out))));
    ManagedChannel channel = ends.open();
    Recorder started = new Recorder(channel, UNARY);
    channel.shutdown();
    started.ask("");
    held.join();
    server.shutdown();

    assertThat(failureOf(() -> call(channel, "")).getCode()).isEqualTo(Code.UNAVAILABLE);
    assertThat(failureOf(() -> call(ends.open(), "")).getCode()).isEqualTo(Code.UNAVAILABLE);
    assertThat(channel.isTerminated() || server.isTerminated()).isFalse();

    held.join().onNext("late");
    held.join().onCompleted();
    assertThat(started.code()).isEqualTo(Code.OK);
    assertThat(channel.awaitTermination(20, SECONDS)).isTrue();
    assertThat(server.awaitTermination(20, SECONDS)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void shutdownNowEndsACallAtBothEnds(boolean ofTheServer) throws Exception {
    CompletableFuture<Context> context = new CompletableFuture<>();
    Server server =
        ends.start(
            ends.serverBuilder()
                .addService(Texts.unary((in, out) -> context.complete(Context.current()))));
    ManagedChannel channel = ends.open();
    Recorder started = new Recorder(channel, UNARY).ask("");
    context.join();

    if (ofTheServer) {
      server.shutdownNow();
    } else {
      channel.shutdownNow();
    }

    assertThat(started.code()).isEqualTo(Code.UNAVAILABLE);
    await().until(context.join()::isCancelled);
  }

  @Test
  void callsGoToEveryReplicaAndKnowWhich() throws Exception {
    List<Integer> ports = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      RingcallServerBuilder builder = RingcallServerBuilder.forAddress("tcp://127.0.0.1:0");
      String index = String.valueOf(i);
      ports.add(ends.start(builder.addService(answering(in -> index))).getPort());
    }
    Channel channel =
        ends.open(
            RingcallChannelBuilder.forTarget(
                "tcp://127.0.0.1:" + ports.get(0) + ",127.0.0.1:" + ports.get(1)));
    Set<Integer> reached = new HashSet<>();

    await()
        .pollInterval(1, MILLISECONDS)
        .until(
            () -> {
              Recorder reply = new Recorder(channel, UNARY).ask("");
              assertThat(reply.code()).isEqualTo(Code.OK);
              int port = ports.get(Integer.parseInt(reply.messages.remove()));
              assertThat(reply.call.getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR))
                  .isEqualTo(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
              return reached.add(port) && reached.size() == 2;
            });
  }

  @Test
  void anAddressInUseFailsToStart() throws Exception {
    serveEcho();

    assertThatThrownBy(this::serveEcho)
        .isInstanceOf(IOException.class)
        .hasMessageContaining(ends.address);
  }

  @Test
  void thePlainDialectIsRefused() {
    assertThatThrownBy(RingcallChannelBuilder.forTarget("tcp://127.0.0.1:1?dialect=plain")::build)
        .hasMessageContaining("native dialect");
    assertThatThrownBy(RingcallServerBuilder.forAddress("udp://127.0.0.1:0")::build)
        .hasMessageContaining("native dialect");
  }
}
