package io.ringcall.grpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerCallHandler;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.function.UnaryOperator;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Methods whose messages are texts, and so not protobuf. */
final class Texts {
  private static final MethodDescriptor.Marshaller<String> MARSHALLER =
      new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(String value) {
          return new ByteArrayInputStream(value.getBytes(UTF_8));
        }

        @Override
        public String parse(InputStream stream) {
          try {
            return new String(stream.readAllBytes(), UTF_8);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        }
      };

  static final MethodDescriptor<String, String> UNARY = method(MethodType.UNARY);

  private Texts() {}

  /** All have one name. */
  static MethodDescriptor<String, String> method(MethodType type) {
    return MethodDescriptor.newBuilder(MARSHALLER, MARSHALLER)
        .setType(type)
        .setFullMethodName("test.Texts/Say")
        .build();
  }

  static ServerServiceDefinition service(
      MethodType type, ServerCallHandler<String, String> handler) {
    return ServerServiceDefinition.builder("test.Texts").addMethod(method(type), handler).build();
  }

  static ServerServiceDefinition unary(ServerCalls.UnaryMethod<String, String> handler) {
    return service(MethodType.UNARY, ServerCalls.asyncUnaryCall(handler));
  }

  static ServerServiceDefinition answering(UnaryOperator<String> handler) {
    return unary(
        (request, responses) -> {
          responses.onNext(handler.apply(request));
          responses.onCompleted();
        });
  }

  static String call(Channel channel, String request) {
    return call(channel, CallOptions.DEFAULT, request);
  }

  static String call(Channel channel, CallOptions options, String request) {
    return ClientCalls.blockingUnaryCall(channel, UNARY, options, request);
  }

  static Status failureOf(ThrowingCallable call) {
    return Status.fromThrowable(catchThrowable(call));
  }
}
