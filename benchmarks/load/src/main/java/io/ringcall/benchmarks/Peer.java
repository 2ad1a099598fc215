package io.ringcall.benchmarks;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.OptionalLong;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** An echo server and its client. To measure another system, implement this and add to rows.txt. */
public interface Peer {
  String HOST = "127.0.0.1";

  /** In a variant that streams, the service answers with this many copies of the request. */
  int STREAM_ITEMS = 10_000;

  /** Starts the server and returns the address to pass to {@link #connect}. */
  String serve(Setup setup) throws Exception;

  /** Connects once. Every reply must go to {@link Load#onReply} on the client's I/O thread. */
  Client connect(Setup setup, String address, Load load) throws Exception;

  /** The service's {@link Main#allocatedBytes}, from a peer that can ask for it. */
  default OptionalLong serviceAllocatedBytes() {
    return OptionalLong.empty();
  }

  /** The variant named in rows.txt, and a shared-memory folder that both processes see. */
  record Setup(String variant, Path dir) {
    /** The service's self-signed certificate, in PEM. Only the variants with TLS have one. */
    public Path certificate() {
      return dir.resolve("certificate.pem");
    }

    public Path key() {
      return dir.resolve("key.pem");
    }
  }

  /** {@code send} is called on {@code ioThread}; its array stays unchanged until the reply. */
  record Client(Executor ioThread, Consumer<byte[]> send) {}

  static InetSocketAddress loopback(String port) {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(port));
  }
}
