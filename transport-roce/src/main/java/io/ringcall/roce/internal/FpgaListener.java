package io.ringcall.roce.internal;

import io.ringcall.internal.config.Address;
import io.ringcall.internal.link.Acceptor;
import io.ringcall.internal.link.Admission;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Listener;
import io.ringcall.internal.link.RefusedException;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.jni.internal.Gid;
import io.ringcall.jni.internal.PeerPath;
import io.ringcall.jni.internal.VerbsException;
import java.net.InetAddress;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;

/** Serves one FPGA, whose address and queue pair are options. There is no socket. */
record FpgaListener(
    Address address, int pairNumber, int key, EventLoop loop, AtomicLong overrunCount)
    implements Listener {

  static void start(EventLoop loop, Endpoint endpoint, Acceptor acceptor) {
    InetAddress fpga = endpoint.settings().find(RoceOptions.PEER_IP).orElseThrow();
    loop.post(
        () -> {
          try {
            Admission admission = acceptor.admit(fpga);
            admission
                .loop()
                .post(() -> new FpgaArrival(loop, endpoint, acceptor, admission, fpga).start());
          } catch (RefusedException e) {
            acceptor.onFailed(RdmaFailures.cannotListen(endpoint, e));
          }
        });
  }

  @Override
  public void close(Runnable onClosed) {
    loop.post(onClosed);
  }

  @Override
  public long overruns() {
    return overrunCount.get();
  }

  @Override
  public OptionalInt queuePair() {
    return OptionalInt.of(pairNumber);
  }

  @Override
  public OptionalLong remoteKey() {
    return OptionalLong.of(Integer.toUnsignedLong(key));
  }

  /** Owned by the admission's loop, which need not be the listener's. */
  private static final class FpgaArrival extends LinkSetUp {
    private final EventLoop listenerLoop;
    private final Acceptor acceptor;
    private final Admission admission;
    private final InetAddress fpga;
    private final AtomicLong overruns = new AtomicLong();

    FpgaArrival(
        EventLoop listenerLoop,
        Endpoint endpoint,
        Acceptor acceptor,
        Admission admission,
        InetAddress fpga) {
      super(admission.loop(), endpoint);
      this.listenerLoop = listenerLoop;
      this.acceptor = acceptor;
      this.admission = admission;
      this.fpga = fpga;
    }

    @Override
    void start() {
      findLocalEnd(fpga, this::connect);
    }

    @Override
    void release() {}

    @Override
    void report(String text, Throwable cause) {
      listenerLoop.post(() -> acceptor.onFailed(RdmaFailures.cannotListen(endpoint, cause)));
      admission.cancel();
    }

    private void connect(LocalEnd end) throws VerbsException {
      String peer = RoceTransport.CPU_ROCE + "://" + fpga.getHostAddress();
      FpgaLink link = adopt(new FpgaLink(loop, end, settings, peer, overruns));
      PeerPath route = end.route(settings, Gid.of(fpga), settings.get(RoceOptions.REMOTE_QP), 0);
      connect(link, route, () -> open(link));
    }

    private void open(FpgaLink link) {
      succeed();
      link.onEnded = cause -> listenerLoop.post(() -> acceptor.onOnlyLinkEnded(cause));
      link.open(admission::open);
      Listener listener =
          new FpgaListener(
              endpoint.address(),
              link.pair.number(),
              link.pair.remoteKey(),
              listenerLoop,
              overruns);
      listenerLoop.post(() -> acceptor.onListening(listener));
    }
  }
}
