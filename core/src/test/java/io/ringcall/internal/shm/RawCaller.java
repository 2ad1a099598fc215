package io.ringcall.internal.shm;

import io.ringcall.internal.link.Rejection;
import io.ringcall.internal.wire.NativeFrame;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;

/** A caller that goes through the set-up one blocking step at a time, rightly or wrongly. */
final class RawCaller implements AutoCloseable {
  final SocketChannel socket;
  final ShmHandshake setup;

  private final ServiceFiles files;

  RawCaller(Path dir, String name) throws IOException {
    files = new ServiceFiles(dir, name);
    socket = SocketChannel.open(UnixDomainSocketAddress.of(files.socket()));
    setup = new ShmHandshake(socket);
  }

  /** Asks for rings, and gives the file that is offered. */
  Path attach() throws IOException {
    setup.send(ShmHandshake.ATTACH, 2048, 0);
    ByteBuffer offer = next();
    ShmHandshake.expect(ShmHandshake.OFFER, offer);
    return files.rings(NativeFrame.extra(offer, 0));
  }

  Exception rejection() throws IOException {
    ByteBuffer frame = next();
    return Rejection.read(frame, 0, frame.limit());
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private ByteBuffer next() throws IOException {
    ByteBuffer frame = setup.read();
    return frame != null ? frame : next();
  }
}
