package io.ringcall.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.BindableService;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.protobuf.services.HealthStatusManager;
import io.ringcall.server.ServerInterceptor;
import io.ringcall.spring.internal.RingcallAutoConfiguration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;

class GrpcTest {
  static class Beans {
    final List<String> seen = new CopyOnWriteArrayList<>();

    @RingcallClient("self")
    Channel channel;

    @Bean
    @RingcallService
    BindableService health() {
      return new HealthStatusManager().getHealthService();
    }

    @Bean
    ServerInterceptor ringcallInterceptor() {
      return ServerInterceptor.of(
          (call, next) -> {
            seen.add("ringcall " + call.function());
            return next;
          });
    }

    @Bean
    io.grpc.ServerInterceptor grpcInterceptor() {
      return new io.grpc.ServerInterceptor() {
        @Override
        public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
          seen.add("grpc " + call.getMethodDescriptor().getBareMethodName());
          return next.startCall(call, headers);
        }
      };
    }
  }

  @Test
  void aChannelCallsABindableServiceThroughBothKindsOfInterceptor() {
    AtomicReference<Channel> injected = new AtomicReference<>();
    new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(RingcallAutoConfiguration.class))
        .withUserConfiguration(Beans.class)
        .withPropertyValues(
            "ringcall.server.address=local://spring-grpc",
            "ringcall.devices.self.address=local://spring-grpc")
        .run(
            context -> {
              Beans beans = context.getBean(Beans.class);
              injected.set(beans.channel);
              var stub = HealthGrpc.newBlockingV2Stub(beans.channel);
              HealthCheckRequest request = HealthCheckRequest.getDefaultInstance();

              assertThat(stub.check(request).getStatus()).isEqualTo(ServingStatus.SERVING);
              var watch = stub.watch(request);
              assertThat(watch.read().getStatus()).isEqualTo(ServingStatus.SERVING);
              watch.cancel("enough", null);
              assertThat(beans.seen)
                  .containsExactly(
                      "ringcall grpc.health.v1.Health/Check",
                      "grpc Check",
                      "ringcall grpc.health.v1.Health/Watch",
                      "grpc Watch");
            });
    assertThat(((ManagedChannel) injected.get()).isTerminated()).isTrue();
  }
}
