package io.ringcall.tcp.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.stream.Stream;

/** An HTTP request to a service's port, as balancers and scanners send. It is no caller's fault. */
final class HttpProbe {
  private static final int LONGEST_METHOD = 8;

  private HttpProbe() {}

  /** No frame of either dialect begins like these. */
  static boolean isStartOf(ByteBuf bytes) {
    int length = Math.min(bytes.readableBytes(), LONGEST_METHOD);
    return Stream.of("GET ", "HEAD ", "OPTIONS ", "POST ", "PUT ", "PRI ", "CONNECT ")
        .anyMatch(bytes.toString(bytes.readerIndex(), length, US_ASCII)::startsWith);
  }

  static ByteBuf answer() {
    return Unpooled.copiedBuffer(
        "HTTP/1.1 400 This port speaks Ringcall, not HTTP\r\nContent-Length: 0\r\nConnection: close\r\n\r\n",
        US_ASCII);
  }
}
