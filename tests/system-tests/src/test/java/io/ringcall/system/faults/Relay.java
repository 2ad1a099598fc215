package io.ringcall.system.faults;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Forwards loopback connections to a service, and can make them slow or half-open. */
final class Relay implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final Set<Socket> cut = ConcurrentHashMap.newKeySet();
  private final URI service;
  private volatile long nanosPerByte;

  Relay(String serviceAddress) throws IOException {
    service = URI.create(serviceAddress);
    Background.run("relay", this::accept);
  }

  String address() {
    return service.getScheme() + "://127.0.0.1:" + listener.getLocalPort();
  }

  void limitTo(int bytesPerSecond) {
    nanosPerByte = TimeUnit.SECONDS.toNanos(1) / bytesPerSecond;
  }

  /** From now on the present connections pass on nothing, not even their end. New ones work. */
  void cut() {
    cut.addAll(sockets);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  private void accept() throws IOException {
    while (!listener.isClosed()) {
      Socket caller = listener.accept();
      Socket onward = new Socket(InetAddress.getLoopbackAddress(), service.getPort());
      sockets.addAll(List.of(caller, onward));
      Background.run("relay out", () -> forward(caller, onward));
      Background.run("relay back", () -> forward(onward, caller));
    }
  }

  private void forward(Socket from, Socket to) throws IOException {
    byte[] bytes = new byte[8192];
    for (int n; (n = from.getInputStream().read(bytes)) >= 0 && !cut.contains(from); ) {
      to.getOutputStream().write(bytes, 0, n);
      LockSupport.parkNanos(n * nanosPerByte);
    }
    if (!cut.contains(from)) {
      to.shutdownOutput();
    }
  }
}
