package io.ringcall.grpc;

import static io.grpc.MethodDescriptor.MethodType.BIDI_STREAMING;
import static io.grpc.MethodDescriptor.MethodType.UNARY;
import static io.ringcall.grpc.Texts.answering;
import static io.ringcall.grpc.Texts.call;
import static io.ringcall.grpc.Texts.failureOf;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.Attributes;
import io.grpc.CallCredentials;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.Grpc;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.SecurityLevel;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerTransportFilter;
import io.grpc.Status;
import io.grpc.Status.Code;
import io.ringcall.server.Service;
import io.ringcall.tcp.internal.Certificates;
import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class GrpcSecurityTest {
  private static final Metadata.Key<String> TOKEN = MetadataEntries.textKey("authorization");

  @RegisterExtension final GrpcEnds ends = new GrpcEnds();

  private final AtomicReference<ServerCall<?, ?>> served = new AtomicReference<>();

  private final ServerInterceptor needsToken =
      new ServerInterceptor() {
        @Override
        public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
          served.set(call);
          if (call.getSecurityLevel().name().equals(headers.get(TOKEN))) {
            return next.startCall(call, headers);
          }
          call.close(Status.UNAUTHENTICATED, new Metadata());
          return new ServerCall.Listener<>() {};
        }
      };

  private static CallOptions credentials(
      BiConsumer<CallCredentials.RequestInfo, CallCredentials.MetadataApplier> apply) {
    return CallOptions.DEFAULT.withCallCredentials(
        new CallCredentials() {
          @Override
          public void applyRequestMetadata(
              RequestInfo info, Executor executor, MetadataApplier applier) {
            executor.execute(() -> apply.accept(info, applier));
          }
        });
  }

  /** Its token is the level that the caller believes in, which the service compares. */
  private static CallOptions withToken() {
    return credentials(
        (info, applier) -> {
          Metadata headers = new Metadata();
          headers.put(TOKEN, info.getSecurityLevel().name());
          applier.apply(headers);
        });
  }

  @Test
  void credentialsReachTheInterceptorsWhicheverWayTheCallGoes() throws Exception {
    ends.start(ends.serverBuilder().intercept(needsToken).addService(answering(in -> in)));
    Channel channel = ends.open();

    assertThat(call(channel, withToken(), "hello")).isEqualTo("hello");
    assertThat(served.get().getSecurityLevel()).isEqualTo(SecurityLevel.NONE);
    assertThat(failureOf(() -> call(channel, "")).getCode()).isEqualTo(Code.UNAUTHENTICATED);
    assertThat(new Recorder(channel, BIDI_STREAMING).code()).isEqualTo(Code.UNAUTHENTICATED);
  }

  @Test
  void aCallEndsWhenItsCredentialsFailOrNeverAnswer() {
    ManagedChannel channel = ends.open();
    CallOptions failing = credentials((info, applier) -> applier.fail(Status.PERMISSION_DENIED));
    CallOptions silent = credentials((info, applier) -> {});

    assertThat(failureOf(() -> call(channel, failing, "")).getCode())
        .isEqualTo(Code.PERMISSION_DENIED);
    assertThat(failureOf(() -> call(channel, silent.withDeadlineAfter(50, MILLISECONDS), "")))
        .extracting(Status::getCode)
        .isEqualTo(Code.DEADLINE_EXCEEDED);
    Recorder waiting = new Recorder(channel, UNARY, silent, new Metadata()).ask("");
    channel.shutdownNow();
    assertThat(waiting.code()).isEqualTo(Code.UNAVAILABLE);
  }

  @Test
  void mutualTlsShowsTheCallerAndOutlastsUsePlaintext(@TempDir Path folder) throws Exception {
    Certificates authority = new Certificates(folder);
    Certificates.Issued service = authority.issue("service");
    String trust = "tls-trust=" + authority.trust();
    int port =
        ends.start(
                RingcallServerBuilder.forAddress(
                        "tls://127.0.0.1:0?tls-client-auth=required&" + trust)
                    .useTransportSecurity(service.cert().toFile(), service.key().toFile())
                    .intercept(needsToken)
                    .addService(answering(in -> in)))
            .getPort();
    String target =
        "tls://127.0.0.1:%d?%s&%s".formatted(port, trust, authority.issue("alice").options());

    call(ends.open(RingcallChannelBuilder.forTarget(target).usePlaintext()), withToken(), "");

    Attributes attributes = served.get().getAttributes();
    assertThat(served.get().getSecurityLevel()).isEqualTo(SecurityLevel.PRIVACY_AND_INTEGRITY);
    assertThat(attributes.get(Grpc.TRANSPORT_ATTR_SSL_SESSION).getPeerPrincipal().getName())
        .contains("alice");
    assertThat(attributes.get(Grpc.TRANSPORT_ATTR_LOCAL_ADDR))
        .isEqualTo(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));

    Channel misnamed =
        ends.open(RingcallChannelBuilder.forTarget(target).overrideAuthority("other.test:1"));
    Status status = failureOf(() -> call(misnamed, withToken(), ""));
    assertThat(status.getCode()).isEqualTo(Code.UNAVAILABLE);
    assertThat(status.getDescription()).contains("other.test");
  }

  @Test
  void aTransportFilterAddsAttributesAndHearsOfTheEnd() throws Exception {
    Attributes.Key<String> key = Attributes.Key.create("mark");
    CompletableFuture<Attributes> ended = new CompletableFuture<>();
    ServerTransportFilter filter =
        new ServerTransportFilter() {
          @Override
          public Attributes transportReady(Attributes attributes) {
            return attributes.toBuilder().set(key, "seen").build();
          }

          @Override
          public void transportTerminated(Attributes attributes) {
            ended.complete(attributes);
          }
        };
    ends.start(
        ends.serverBuilder()
            .addTransportFilter(filter)
            .intercept(needsToken)
            .addService(answering(in -> in)));
    ManagedChannel channel = ends.open();

    call(channel, withToken(), "");
    channel.shutdown();

    assertThat(served.get().getAttributes().get(key)).isEqualTo("seen");
    assertThat(ended.join().get(key)).isEqualTo("seen");
  }

  @Test
  void aSettingThatWouldNotProtectIsRefused() {
    File file = new File("unread.pem");

    assertThatThrownBy(() -> ends.channelBuilder().useTransportSecurity())
        .hasMessageContaining("tls://");
    assertThatThrownBy(() -> ends.serverBuilder().useTransportSecurity(file, file))
        .hasMessageContaining("tls://");
    assertThatThrownBy(() -> ends.channelBuilder().proxyDetector(address -> null))
        .hasMessageContaining("proxy");
    assertThatThrownBy(
            ends.serverBuilder().intercept(needsToken).addService(Service.builder().build())::build)
        .hasMessageContaining("interceptors");
  }
}
