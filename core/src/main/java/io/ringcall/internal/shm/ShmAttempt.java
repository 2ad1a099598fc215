package io.ringcall.internal.shm;

import io.ringcall.DeviceCallException;
import io.ringcall.DeviceCallException.Reason;
import io.ringcall.Dialect;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Attempt;
import io.ringcall.internal.link.Dialer;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.link.Rejection;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.select.Quietly;
import io.ringcall.internal.select.SelectorDriver;
import io.ringcall.internal.shm.RingLayout.Side;
import io.ringcall.internal.wire.NativeFrame;
import java.io.IOException;
import java.net.ConnectException;
import java.net.ProtocolException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/** The caller's side of a {@link ShmHandshake}. Owned by the loop. */
final class ShmAttempt implements Attempt {
  private final EventLoop loop;
  private final SelectorDriver selector;
  private final Endpoint endpoint;
  private final Dialer dialer;
  private final int slotSize;

  private String step = "connecting to the service's socket";
  private @Nullable Dialled dialled;
  private boolean over;

  private record Dialled(ServiceFiles files, SocketChannel socket, ShmHandshake setup) {}

  ShmAttempt(EventLoop loop, Endpoint endpoint, Dialer dialer) {
    this.loop = loop;
    this.selector = ShmTransport.selectorOf(loop);
    this.endpoint = endpoint;
    this.dialer = dialer;
    this.slotSize = endpoint.settings().slotSize(Dialect.NATIVE);
  }

  void start() {
    FileExecutor.call(loop, this::dial, this::onDialled, this::fail);
  }

  @Override
  public String step() {
    return step;
  }

  @Override
  public void cancel() {
    if (!over) {
      over = true;
      if (dialled != null) {
        selector.close(dialled.socket);
      }
    }
  }

  /** Runs on the file thread. */
  private Dialled dial() throws IOException {
    ServiceFiles files = ServiceFiles.of(endpoint);
    if (Files.isSymbolicLink(files.socket())) {
      throw new IOException(files.socket() + " is a symbolic link, and is not followed");
    }
    SocketChannel socket = SocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      socket.configureBlocking(false);
      if (!socket.connect(UnixDomainSocketAddress.of(files.socket()))) {
        throw new IOException("its backlog is full");
      }
      LenderSocket.restore(files.folder());
      return new Dialled(files, socket, new ShmHandshake(socket));
    } catch (IOException e) {
      Quietly.close(socket);
      throw new ConnectException(
          "could not connect to %s at %s: %s; a server must be running with the same dir, and as this user or with option group"
              .formatted(endpoint.address(), files.socket(), Log.describe(e)));
    }
  }

  private void onDialled(Dialled made) {
    if (over) {
      Quietly.close(made.socket);
      return;
    }
    dialled = made;
    step = "waiting for the service at " + made.files.socket() + " to offer its rings";
    try {
      made.setup.send(ShmHandshake.ATTACH, slotSize, 0);
    } catch (IOException e) {
      Log.debug(endpoint.address() + " hung up first; reading will show why: " + e);
    }
    try {
      selector.register(made.socket, SelectionKey.OP_READ, () -> onReadable(made));
    } catch (IOException e) {
      fail(e);
    }
  }

  private int onReadable(Dialled made) {
    try {
      ByteBuffer frame = made.setup.read();
      if (frame != null && NativeFrame.type(frame, 0) == NativeFrame.REJECT) {
        fail(Rejection.read(frame, 0, frame.limit()));
      } else if (frame != null) {
        onOffer(made, frame);
      }
    } catch (IOException e) {
      fail(e);
    }
    return 1;
  }

  private void onOffer(Dialled made, ByteBuffer offer) throws IOException {
    ShmHandshake.expect(ShmHandshake.OFFER, offer);
    int agreed = NativeFrame.code(offer, 0);
    if (agreed < Settings.MIN_NATIVE_SLOT_SIZE || agreed > slotSize) {
      throw new ProtocolException(
          "the service offered slot-size %d, outside %d to %d"
              .formatted(agreed, Settings.MIN_NATIVE_SLOT_SIZE, slotSize));
    }
    long token = NativeFrame.extra(offer, 0);
    step = "mapping " + made.files.rings(token);
    // Nothing more is due on the socket until the link has it.
    selector.watchFor(made.socket, 0);
    FileExecutor.call(
        loop,
        () -> RingFile.open(made.files, token, RingLayout.of(agreed)),
        file -> onMapped(made, file),
        this::fail);
  }

  private void onMapped(Dialled made, RingFile file) {
    if (over) {
      file.close();
      return;
    }
    RingLink link;
    try {
      made.setup.send(ShmHandshake.MAPPED, 0, 0);
      Peer service = new Peer(endpoint.address().toString(), ShmTransport.SCHEME.name());
      link = SocketSideChannel.link(loop, made.socket, file, service, Side.CALLER);
    } catch (IOException e) {
      file.close();
      fail(e);
      return;
    }
    over = true;
    link.open(dialer::onConnected);
  }

  private void fail(Throwable cause) {
    if (!over) {
      cancel();
      dialer.onFailed(
          cause instanceof UnusableException
              ? DeviceCallException.of(Reason.UNAVAILABLE, 0, false, Log.describe(cause), cause)
              : cause);
    }
  }
}
