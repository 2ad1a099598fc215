package io.ringcall.cudaq;

import io.ringcall.internal.wire.Refusal;
import reactor.core.publisher.MonoSink;

/** A request for a worker. Its server's loop makes it and may cancel it; the pool's answers it. */
final class WorkerCall {
  final byte[] arguments;

  /** Its place among all of the pool's calls, which the pool's loop gives it. */
  long sequence;

  volatile boolean cancelled;

  private final MonoSink<byte[]> sink;

  WorkerCall(byte[] arguments, MonoSink<byte[]> sink) {
    this.arguments = arguments;
    this.sink = sink;
  }

  void succeed(byte[] result) {
    if (!cancelled) {
      sink.success(result);
    }
  }

  void fail(int status, String text) {
    fail(new Refusal(status, text));
  }

  void fail(Throwable error) {
    if (!cancelled) {
      sink.error(error);
    }
  }
}
