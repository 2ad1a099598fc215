package io.ringcall.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.ForwardingServerBuilder;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Server;
import io.grpc.ServerBuilder;
import io.grpc.census.InternalCensusTracingAccessor;
import io.grpc.testing.integration.AbstractInteropTest;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.Result;

/** grpc-java's own suite, whole, with its checks of metrics. It runs one address at a time. */
public class InteropSuite extends AbstractInteropTest {
  private static String listenAddress;
  private static String callerOptions;

  private Server started;

  /** Its JUnit 4 tests as JUnit's own, so that they can be tagged. None may be skipped. */
  static Stream<DynamicTest> at(String listenAddress, String callerOptions) {
    List<Description> tests =
        Request.aClass(InteropSuite.class).getRunner().getDescription().getChildren();
    assertThat(tests).hasSize(35);
    return tests.stream()
        .map(
            test ->
                DynamicTest.dynamicTest(
                    test.getMethodName(),
                    () -> {
                      InteropSuite.listenAddress = listenAddress;
                      InteropSuite.callerOptions = callerOptions;
                      Result result =
                          new JUnitCore()
                              .run(Request.method(InteropSuite.class, test.getMethodName()));
                      if (!result.wasSuccessful()) {
                        throw result.getFailures().get(0).getException();
                      }
                      assertThat(result.getRunCount()).isOne();
                      assertThat(result.getAssumptionFailureCount()).isZero();
                    }));
  }

  @Override
  protected ServerBuilder<?> getServerBuilder() {
    RingcallServerBuilder builder =
        RingcallServerBuilder.forAddress(listenAddress)
            .maxInboundMessageSize(MAX_MESSAGE_SIZE)
            .addStreamTracerFactory(createCustomCensusTracerFactory())
            .addStreamTracerFactory(InternalCensusTracingAccessor.getServerStreamTracerFactory());
    return new Noting(builder);
  }

  @Override
  protected ManagedChannelBuilder<?> createChannelBuilder() {
    return RingcallChannelBuilder.forTarget(
            GrpcEnds.addressOf(started, listenAddress) + callerOptions)
        .maxInboundMessageSize(MAX_MESSAGE_SIZE)
        .intercept(
            createCensusStatsClientInterceptor(),
            InternalCensusTracingAccessor.getClientInterceptor());
  }

  /** The suite keeps its server to itself, and the port is needed. */
  private final class Noting extends ForwardingServerBuilder<Noting> {
    private final RingcallServerBuilder builder;

    Noting(RingcallServerBuilder builder) {
      this.builder = builder;
    }

    @Override
    protected ServerBuilder<?> delegate() {
      return builder;
    }

    @Override
    public Server build() {
      started = builder.build();
      return started;
    }
  }
}
