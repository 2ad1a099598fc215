package io.ringcall.system.faults;

import static io.ringcall.contract.Ends.PATIENCE;

import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.PlainFrame;
import io.ringcall.internal.wire.Status;
import io.ringcall.internal.wire.Welcome;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** A service for one caller on tcp or udp, whose every reply the test writes. It blocks. */
final class MockService implements AutoCloseable {
  /** A request whose argument is one int. */
  record Request(int id, int argument) {}

  private final Carrier carrier;
  private final ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  private final DatagramSocket datagrams = new DatagramSocket(0, InetAddress.getLoopbackAddress());
  private final DatagramPacket packet = new DatagramPacket(new byte[0], 0);
  private RawSocket connection;

  MockService(Carrier carrier) throws IOException {
    this.carrier = carrier;
    listener.setSoTimeout((int) PATIENCE.toMillis());
    datagrams.setSoTimeout((int) PATIENCE.toMillis());
  }

  String address() {
    return carrier == Carrier.UDP
        ? "udp://127.0.0.1:" + datagrams.getLocalPort()
        : "tcp://127.0.0.1:" + listener.getLocalPort();
  }

  Request receive() throws IOException {
    ByteBuffer frame = receiveFrame();
    int id = carrier.isNative() ? NativeFrame.id(frame, 0) : PlainFrame.id(frame, 0);
    return new Request(id, frame.getInt(RawSocket.HEADER));
  }

  void reply(int id, int result) throws IOException {
    byte[] body = RawSocket.encode(result);
    send(
        carrier.isNative()
            ? RawSocket.nativeFrame(NativeFrame.REPLY, id, Status.OK, 0, body)
            : RawSocket.plainFrame(PlainFrame.RESPONSE_MAGIC, id, Status.OK, body.length, body));
  }

  /** Begins a reply of this length, and sends no more of it. */
  void announceReply(int id, int length) throws IOException {
    send(
        carrier.isNative()
            ? RawSocket.announcement(NativeFrame.REPLY, id, Status.OK, length)
            : RawSocket.plainFrame(PlainFrame.RESPONSE_MAGIC, id, Status.OK, length, new byte[0]));
  }

  @Override
  public void close() throws IOException {
    listener.close();
    datagrams.close();
    if (connection != null) {
      connection.close();
    }
  }

  private ByteBuffer receiveFrame() throws IOException {
    if (carrier == Carrier.UDP) {
      packet.setData(new byte[1024]);
      datagrams.receive(packet);
      return ByteBuffer.wrap(packet.getData()).order(ByteOrder.LITTLE_ENDIAN);
    }
    if (connection == null) {
      connection = new RawSocket(listener.accept());
      if (carrier.isNative()) {
        connection.receiveNative();
        byte[] welcome = new Welcome(RawSocket.TERMS, List.of()).toBytes();
        send(RawSocket.nativeFrame(NativeFrame.WELCOME, 0, 0, 0, welcome));
      }
    }
    return carrier.isNative() ? connection.receiveNative() : connection.receivePlain();
  }

  private void send(ByteBuffer frame) throws IOException {
    if (carrier == Carrier.UDP) {
      packet.setData(frame.array(), frame.arrayOffset(), frame.capacity());
      datagrams.send(packet);
    } else {
      connection.send(frame);
    }
  }
}
