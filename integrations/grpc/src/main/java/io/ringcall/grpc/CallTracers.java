package io.ringcall.grpc;

import io.grpc.Status;
import io.grpc.StreamTracer;
import java.util.List;

/** The stream tracers of one call, at either end. Each direction is counted by one thread. */
final class CallTracers<T extends StreamTracer> {
  final List<T> all;

  private int sent;
  private int received;

  CallTracers(List<T> all) {
    this.all = all;
  }

  void onSent(Parcel message) {
    for (int i = 0; i < all.size(); i++) {
      T tracer = all.get(i);
      tracer.outboundMessage(sent);
      tracer.outboundUncompressedSize(message.size());
      tracer.outboundWireSize(message.size());
      tracer.outboundMessageSent(sent, message.size(), message.size());
    }
    sent++;
  }

  void onReceived(Parcel message) {
    for (int i = 0; i < all.size(); i++) {
      T tracer = all.get(i);
      tracer.inboundMessage(received);
      tracer.inboundMessageRead(received, message.size(), message.size());
      tracer.inboundWireSize(message.size());
      tracer.inboundUncompressedSize(message.size());
    }
    received++;
  }

  void onClosed(Status status) {
    for (int i = 0; i < all.size(); i++) {
      all.get(i).streamClosed(status);
    }
  }
}
