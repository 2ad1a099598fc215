package io.ringcall.internal.shm;

import io.ringcall.Dialect;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Acceptor;
import io.ringcall.internal.link.Admission;
import io.ringcall.internal.link.Peer;
import io.ringcall.internal.link.RefusedException;
import io.ringcall.internal.loop.Alarm;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.select.Quietly;
import io.ringcall.internal.select.SelectorDriver;
import io.ringcall.internal.shm.RingLayout.Side;
import io.ringcall.internal.wire.NativeFrame;
import io.ringcall.internal.wire.Status;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The service's side of a {@link ShmHandshake}. Owned by the listener's loop until the caller has
 * mapped the rings; the admission's loop then takes the socket and the file.
 */
final class ShmArrival {
  private final EventLoop loop;
  private final SelectorDriver selector;
  private final ShmListener listener;
  private final SocketChannel socket;
  private final Peer caller;
  private final ShmHandshake setup;
  private final Alarm deadline;

  private @Nullable Admission admission;
  private @Nullable RingFile offered;
  private boolean attached;
  private boolean over;

  ShmArrival(EventLoop loop, ShmListener listener, SocketChannel socket, Peer caller) {
    this.loop = loop;
    this.selector = ShmTransport.selectorOf(loop);
    this.listener = listener;
    this.socket = socket;
    this.caller = caller;
    this.setup = new ShmHandshake(socket);
    this.deadline =
        loop.newAlarm(() -> refuse(Status.UNAVAILABLE, "the set-up outlasted handshake-timeout"));
  }

  void start(Acceptor acceptor) {
    try {
      selector.register(socket, SelectionKey.OP_READ, this::onReadable);
      admission = acceptor.admit(null);
      deadline.setAfter(listener.settings().nanos(Option.HANDSHAKE_TIMEOUT));
    } catch (RefusedException refusal) {
      refuse(refusal.status(), Log.describe(refusal));
    } catch (IOException e) {
      refuse(Status.UNAVAILABLE, Log.describe(e));
    }
  }

  void abandon() {
    refuse(Status.UNAVAILABLE, "it is closing");
  }

  private int onReadable() {
    try {
      ByteBuffer frame = setup.read();
      if (frame != null && !attached) {
        onAttach(frame);
      } else if (frame != null) {
        onMapped(frame);
      }
    } catch (ProtocolException e) {
      refuse(Status.PROTOCOL, Log.describe(e));
    } catch (IOException e) {
      refuse(Status.UNAVAILABLE, Log.describe(e));
    }
    return 1;
  }

  private void onAttach(ByteBuffer frame) throws ProtocolException {
    ShmHandshake.expect(ShmHandshake.ATTACH, frame);
    int asked = NativeFrame.code(frame, 0);
    if (asked < Settings.MIN_NATIVE_SLOT_SIZE) {
      throw new ProtocolException(
          "slot-size is %d, and its minimum is %d".formatted(asked, Settings.MIN_NATIVE_SLOT_SIZE));
    }
    attached = true;
    RingLayout layout =
        RingLayout.of(Math.min(asked, listener.settings().slotSize(Dialect.NATIVE)));
    FileExecutor.call(
        loop,
        () -> listener.createRings(layout),
        this::offer,
        cause -> refuse(Status.OVERLOADED, Log.describe(cause)));
  }

  private void offer(RingFile file) {
    if (over) {
      discard(file);
      return;
    }
    offered = file;
    try {
      setup.send(ShmHandshake.OFFER, file.layout().maxFrameLength(), file.token());
    } catch (IOException e) {
      refuse(Status.UNAVAILABLE, Log.describe(e));
    }
  }

  private void onMapped(ByteBuffer frame) throws ProtocolException {
    ShmHandshake.expect(ShmHandshake.MAPPED, frame);
    RingFile file = offered;
    if (file == null) {
      throw new ProtocolException("the caller answered an offer that was not made");
    }
    selector.deregister(socket);
    // The ring file is unlinked before the first call, so that no exit can leave it behind.
    FileExecutor.run(loop, () -> ServiceFiles.delete(file.path()), () -> handOver(file));
  }

  private void handOver(RingFile file) {
    if (finish()) {
      Admission taken = Objects.requireNonNull(admission);
      taken.loop().post(() -> open(taken, file));
    }
  }

  /** Runs on the admission's loop. */
  private void open(Admission taken, RingFile file) {
    try {
      SocketSideChannel.link(taken.loop(), socket, file, caller, Side.SERVICE).open(taken::open);
    } catch (IOException e) {
      Log.warn("could not open the link to " + caller.address() + ": " + e);
      Quietly.close(socket);
      file.close();
      taken.cancel();
    }
  }

  private void refuse(int status, String reason) {
    if (!finish()) {
      return;
    }
    Log.debug("turned away " + caller.address() + ": " + reason);
    try {
      setup.send(NativeFrame.reject(status, reason));
    } catch (IOException e) {
      Log.debug(caller.address() + " left before hearing why: " + e);
    }
    selector.close(socket);
    if (offered != null) {
      discard(offered);
    }
    if (admission != null) {
      admission.cancel();
    }
  }

  private boolean finish() {
    if (over) {
      return false;
    }
    over = true;
    deadline.cancel();
    listener.forget(this);
    return true;
  }

  private static void discard(RingFile file) {
    file.close();
    FileExecutor.run(() -> ServiceFiles.delete(file.path()));
  }
}
