package io.ringcall.grpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.grpc.Channel;
import io.grpc.Status.Code;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.protobuf.services.HealthStatusManager;
import io.grpc.protobuf.services.ProtoReflectionServiceV1;
import io.grpc.reflection.v1.ServerReflectionGrpc;
import io.grpc.reflection.v1.ServerReflectionRequest;
import io.grpc.reflection.v1.ServiceResponse;
import io.grpc.testing.integration.EmptyProtos.Empty;
import io.grpc.testing.integration.Messages.EchoStatus;
import io.grpc.testing.integration.Messages.Payload;
import io.grpc.testing.integration.Messages.ResponseParameters;
import io.grpc.testing.integration.Messages.SimpleRequest;
import io.grpc.testing.integration.Messages.SimpleResponse;
import io.grpc.testing.integration.Messages.StreamingInputCallRequest;
import io.grpc.testing.integration.Messages.StreamingInputCallResponse;
import io.grpc.testing.integration.Messages.StreamingOutputCallRequest;
import io.grpc.testing.integration.Messages.StreamingOutputCallResponse;
import io.grpc.testing.integration.TestServiceGrpc;
import io.grpc.testing.integration.TestServiceImpl;
import io.ringcall.DeviceCallException;
import io.ringcall.FunctionName;
import io.ringcall.FunctionPrefix;
import io.ringcall.client.Device;
import io.ringcall.server.Service;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class TwoWorldsTest {
  @FunctionPrefix("grpc.testing.TestService/")
  public interface Tests {
    @FunctionName("UnaryCall")
    Mono<SimpleResponse> unary(SimpleRequest request);

    @FunctionName("StreamingOutputCall")
    Flux<StreamingOutputCallResponse> download(StreamingOutputCallRequest request);

    @FunctionName("StreamingInputCall")
    Mono<StreamingInputCallResponse> upload(Flux<StreamingInputCallRequest> requests);

    @FunctionName("FullDuplexCall")
    Flux<StreamingOutputCallResponse> both(Flux<StreamingOutputCallRequest> requests);
  }

  private static final class ReactiveTests implements Tests {
    @Override
    public Mono<SimpleResponse> unary(SimpleRequest request) {
      EchoStatus status = request.getResponseStatus();
      return request.hasResponseStatus()
          ? Mono.error(DeviceCallException.withStatus(status.getCode(), status.getMessage()))
          : Mono.just(
              SimpleResponse.newBuilder().setPayload(payload(request.getResponseSize())).build());
    }

    @Override
    public Flux<StreamingOutputCallResponse> download(StreamingOutputCallRequest request) {
      return Flux.fromIterable(request.getResponseParametersList())
          .map(
              wanted ->
                  StreamingOutputCallResponse.newBuilder()
                      .setPayload(payload(wanted.getSize()))
                      .build());
    }

    @Override
    public Mono<StreamingInputCallResponse> upload(Flux<StreamingInputCallRequest> requests) {
      return requests
          .reduce(0, (sum, request) -> sum + request.getPayload().getBody().size())
          .map(
              sum -> StreamingInputCallResponse.newBuilder().setAggregatedPayloadSize(sum).build());
    }

    @Override
    public Flux<StreamingOutputCallResponse> both(Flux<StreamingOutputCallRequest> requests) {
      return requests.concatMap(this::download);
    }
  }

  private static final SimpleRequest SEVEN = SimpleRequest.newBuilder().setResponseSize(7).build();
  private static final SimpleRequest MISSING =
      SimpleRequest.newBuilder()
          .setResponseStatus(
              EchoStatus.newBuilder().setCode(Code.NOT_FOUND.value()).setMessage("gone"))
          .build();
  private static final StreamingInputCallRequest FIVE =
      StreamingInputCallRequest.newBuilder().setPayload(payload(5)).build();
  private static final StreamingOutputCallRequest THREE_AND_FOUR =
      StreamingOutputCallRequest.newBuilder()
          .addResponseParameters(ResponseParameters.newBuilder().setSize(3))
          .addResponseParameters(ResponseParameters.newBuilder().setSize(4))
          .build();

  @RegisterExtension final GrpcEnds ends = new GrpcEnds();

  private static Payload payload(int size) {
    return Payload.newBuilder().setBody(ByteString.copyFrom(new byte[size])).build();
  }

  @Test
  void anInterfaceCallsAGrpcService() throws Exception {
    ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    ends.start(ends.serverBuilder().addService(new TestServiceImpl(timer)));
    try (Device device = Device.at(ends.address + "?timeout=30s")) {
      Tests tests = device.proxy(Tests.class);

      assertThat(tests.unary(SEVEN).block().getPayload().getBody()).hasSize(7);
      assertThat(tests.download(THREE_AND_FOUR).count().block()).isEqualTo(2);
      assertThat(tests.upload(Flux.just(FIVE).repeat(99)).block().getAggregatedPayloadSize())
          .isEqualTo(500);
      assertThat(tests.both(Flux.just(THREE_AND_FOUR).repeat(99)).count().block()).isEqualTo(200);
      assertThatThrownBy(tests.unary(MISSING)::block)
          .isInstanceOfSatisfying(
              DeviceCallException.class,
              failure -> {
                assertThat(failure.status()).isEqualTo(Code.NOT_FOUND.value());
                assertThat(failure.text()).isEqualTo("gone");
              });
    } finally {
      timer.shutdown();
    }
  }

  @Test
  void aStubCallsARingcallService() throws Exception {
    Service service = Service.of(Tests.class, new ReactiveTests());
    try (var server = io.ringcall.server.Server.bind(ends.address, service).block()) {
      var stub = TestServiceGrpc.newBlockingV2Stub(ends.open());

      assertThat(stub.unaryCall(SEVEN).getPayload()).isEqualTo(payload(7));
      var download = stub.streamingOutputCall(THREE_AND_FOUR);
      assertThat(download.read().getPayload()).isEqualTo(payload(3));
      var upload = stub.streamingInputCall();
      upload.write(FIVE);
      upload.write(FIVE);
      upload.halfClose();
      assertThat(upload.read().getAggregatedPayloadSize()).isEqualTo(10);
      var both = stub.fullDuplexCall();
      both.write(THREE_AND_FOUR);
      assertThat(List.of(both.read().getPayload(), both.read().getPayload()))
          .containsExactly(payload(3), payload(4));
      assertThatThrownBy(() -> stub.unaryCall(MISSING)).hasMessage("NOT_FOUND: gone");
      assertThatThrownBy(() -> stub.emptyCall(Empty.getDefaultInstance()))
          .hasMessageStartingWith("UNIMPLEMENTED: grpc.testing.TestService/EmptyCall");
    }
  }

  @Test
  void healthAndReflectionWorkBesideARingcallService() throws Exception {
    HealthStatusManager health = new HealthStatusManager();
    ends.start(
        ends.serverBuilder()
            .addService(health.getHealthService())
            .addService(ProtoReflectionServiceV1.newInstance())
            .addService(Service.of(Tests.class, new ReactiveTests())));
    Channel channel = ends.open();

    Iterator<HealthCheckResponse> watch =
        HealthGrpc.newBlockingStub(channel).watch(HealthCheckRequest.getDefaultInstance());
    assertThat(watch.next().getStatus()).isEqualTo(ServingStatus.SERVING);
    health.enterTerminalState();
    assertThat(watch.next().getStatus()).isEqualTo(ServingStatus.NOT_SERVING);

    var reflection = ServerReflectionGrpc.newBlockingV2Stub(channel).serverReflectionInfo();
    reflection.write(ServerReflectionRequest.newBuilder().setListServices("").build());
    assertThat(reflection.read().getListServicesResponse().getServiceList())
        .extracting(ServiceResponse::getName)
        .containsExactlyInAnyOrder("grpc.health.v1.Health", "grpc.reflection.v1.ServerReflection");

    assertThat(TestServiceGrpc.newFutureStub(channel).unaryCall(SEVEN).get().getPayload())
        .isEqualTo(payload(7));
  }
}
