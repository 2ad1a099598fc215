package io.ringcall.grpc;

import static io.grpc.MethodDescriptor.MethodType.SERVER_STREAMING;
import static io.grpc.MethodDescriptor.MethodType.UNARY;
import static io.ringcall.grpc.Texts.call;
import static io.ringcall.grpc.Texts.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.Status;
import io.grpc.Status.Code;
import io.grpc.protobuf.StatusProto;
import io.grpc.stub.ServerCalls;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MetadataTest {
  private static final Metadata.Key<byte[]> BINARY =
      Metadata.Key.of("blob-bin", Metadata.BINARY_BYTE_MARSHALLER);
  private static final Metadata.Key<String> TEXT = MetadataEntries.textKey("note");

  @RegisterExtension final GrpcEnds ends = new GrpcEnds();

  private static byte[] noise(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }

  private static ServerCall.Listener<String> mirror(
      ServerCall<String, String> call, Metadata headers) {
    call.sendHeaders(headers);
    call.sendMessage("");
    call.close(Status.OK, headers);
    return new ServerCall.Listener<>() {};
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 6000, 8192, 200_000})
  void everyValueSurvivesInHeadersAndTrailers(int length) throws Exception {
    ends.start(
        ends.serverBuilder()
            .maxInboundMetadataSize(1 << 20)
            .addService(Texts.service(UNARY, MetadataTest::mirror)));
    Metadata sent = new Metadata();
    List.of(noise(length), new byte[0], noise(256)).forEach(value -> sent.put(BINARY, value));
    List.of("a, b", "", "c").forEach(value -> sent.put(TEXT, value));

    Recorder reply = new Recorder(ends.open(), UNARY, CallOptions.DEFAULT, sent).ask("");

    assertThat(reply.code()).isEqualTo(Code.OK);
    for (Metadata received : List.of(reply.headers.join(), reply.trailers)) {
      assertThat(received.keys()).containsExactlyInAnyOrder("blob-bin", "note");
      assertThat(received.getAll(BINARY)).containsExactly(noise(length), new byte[0], noise(256));
      assertThat(received.getAll(TEXT)).containsExactly("a, b", "", "c");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 100_000})
  void aStatusKeepsItsDescriptionAndDetails(int length) throws Exception {
    com.google.rpc.Status rich =
        com.google.rpc.Status.newBuilder()
            .setCode(Code.NOT_FOUND.value())
            .setMessage("\uD83D\uDE08é".repeat(length / 4))
            .addDetails(Any.newBuilder().setValue(ByteString.copyFrom(noise(length))))
            .build();
    ends.start(
        ends.serverBuilder()
            .addService(
                Texts.unary((in, out) -> out.onError(StatusProto.toStatusRuntimeException(rich)))));

    assertThatThrownBy(() -> call(ends.open(), ""))
        .satisfies(e -> assertThat(StatusProto.fromThrowable(e)).isEqualTo(rich))
        .hasMessage("NOT_FOUND: " + rich.getMessage());
  }

  @Test
  void everyCodeArrivesAsItselfAfterTheMessagesBeforeIt() throws Exception {
    String large = "x".repeat(100_000);
    ServerCallHandler<String, String> handler =
        ServerCalls.asyncServerStreamingCall(
            (name, out) -> {
              out.onNext(large);
              out.onError(Code.valueOf(name).toStatus().withDescription(name).asException());
            });
    ends.start(ends.serverBuilder().addService(Texts.service(SERVER_STREAMING, handler)));
    Channel channel = ends.open();

    for (Code code : Code.values()) {
      Recorder reply = new Recorder(channel, SERVER_STREAMING).ask(code.name());
      assertThat(reply.code()).isEqualTo(code);
      assertThat(reply.status.join().getDescription()).isEqualTo(code.name());
      assertThat(reply.messages).containsExactly(large);
    }
  }

  @Test
  void eachEndKeepsItsLimit() throws Exception {
    ends.start(
        ends.serverBuilder()
            .maxInboundMetadataSize(2000)
            .addService(Texts.service(UNARY, MetadataTest::mirror)));
    Channel channel = ends.open(ends.channelBuilder().maxInboundMetadataSize(1000));

    for (int length : new int[] {1500, 2500, 25_000}) {
      Metadata sent = note(length);
      Status status = new Recorder(channel, UNARY, CallOptions.DEFAULT, sent).ask("").status.join();
      assertThat(status.getCode()).isEqualTo(Code.RESOURCE_EXHAUSTED);
      assertThat(status.getDescription())
          .contains(length < 2000 ? "1000" : "2000", "maxInboundMetadataSize");
    }
  }

  @Test
  void aServerTakes8KiBOfHeadersUnlessItIsToldOtherwise() throws Exception {
    ends.start(ends.serverBuilder().addService(Texts.answering(in -> in)));
    Channel channel = ends.open();

    Recorder within = new Recorder(channel, UNARY, CallOptions.DEFAULT, note(8000)).ask("");
    Recorder beyond = new Recorder(channel, UNARY, CallOptions.DEFAULT, note(8200)).ask("");

    assertThat(within.code()).isEqualTo(Code.OK);
    assertThat(beyond.code()).isEqualTo(Code.RESOURCE_EXHAUSTED);
    assertThat(beyond.status.join().getDescription()).contains("8192", "maxInboundMetadataSize");
  }

  @Test
  void largeTrailersArriveBesideThoseOfARingcallInterceptor() throws Exception {
    Recorder reply = trailersBehindAnInterceptor(20_000);

    assertThat(reply.code()).isEqualTo(Code.ABORTED);
    assertThat(reply.trailers.get(TEXT)).hasSize(20_000);
    assertThat(reply.trailers.get(MetadataEntries.textKey("cost"))).hasSize(100);
  }

  @Test
  void trailersThatARingcallInterceptorLeftNoRoomForEndTheCall() throws Exception {
    Recorder reply = trailersBehindAnInterceptor(8150);

    assertThat(reply.code()).isEqualTo(Code.RESOURCE_EXHAUSTED);
    assertThat(reply.status.join().getDescription()).contains("trailers", "8192");
  }

  private Recorder trailersBehindAnInterceptor(int length) throws Exception {
    Service service =
        ends.serverBuilder()
            .addService(
                Texts.unary((in, out) -> out.onError(Status.ABORTED.asException(note(length)))))
            .buildService();
    Server.Builder builder =
        Server.builder(ends.address)
            .interceptor(
                (call, next) -> {
                  call.putReplyTrailer("cost", "9".repeat(100));
                  return next;
                });
    try (Server server = builder.bind(service).block()) {
      Recorder reply =
          new Recorder(ends.open(RingcallChannelBuilder.forTarget(server.address())), UNARY)
              .ask("");
      reply.status.get(20, TimeUnit.SECONDS);
      return reply;
    }
  }

  private static Metadata note(int length) {
    Metadata metadata = new Metadata();
    metadata.put(TEXT, "x".repeat(length));
    return metadata;
  }

  @Test
  void trailersBeyondTheWiresLimitFailTheCallByName() throws Exception {
    Metadata huge = new Metadata();
    huge.put(BINARY, noise(1 << 20));
    ends.start(
        ends.serverBuilder()
            .addService(Texts.unary((in, out) -> out.onError(Status.ABORTED.asException(huge)))));

    Status status = failureOf(() -> call(ends.open(), ""));

    assertThat(status.getCode()).isEqualTo(Code.RESOURCE_EXHAUSTED);
    assertThat(status.getDescription()).contains("trailers", "1048576");
  }
}
