package io.ringcall.grpc;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** A started call of {@link Texts}, and what its listener has heard. */
final class Recorder extends ClientCall.Listener<String> {
  final ClientCall<String, String> call;
  final Queue<String> messages = new ConcurrentLinkedQueue<>();
  final AtomicInteger readies = new AtomicInteger();
  final CompletableFuture<Metadata> headers = new CompletableFuture<>();
  final CompletableFuture<Status> status = new CompletableFuture<>();
  volatile Metadata trailers;

  Recorder(Channel channel, MethodType type, CallOptions options, Metadata metadata) {
    call = channel.newCall(Texts.method(type), options);
    call.start(this, metadata);
  }

  Recorder(Channel channel, MethodType type) {
    this(channel, type, CallOptions.DEFAULT, new Metadata());
  }

  /** Sends the only request, and asks for one response. */
  Recorder ask(String request) {
    call.request(1);
    call.sendMessage(request);
    call.halfClose();
    return this;
  }

  Status.Code code() {
    return status.join().getCode();
  }

  @Override
  public void onHeaders(Metadata received) {
    headers.complete(received);
  }

  @Override
  public void onMessage(String message) {
    messages.add(message);
  }

  @Override
  public void onReady() {
    readies.incrementAndGet();
  }

  @Override
  public void onClose(Status closed, Metadata received) {
    trailers = received;
    status.complete(closed);
  }
}
