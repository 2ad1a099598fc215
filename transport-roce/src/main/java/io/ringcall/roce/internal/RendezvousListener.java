package io.ringcall.roce.internal;

import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.concurrent.Future;
import io.ringcall.internal.Log;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.link.Acceptor;
import io.ringcall.internal.link.Admission;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Listener;
import io.ringcall.internal.link.RefusedException;
import io.ringcall.internal.loop.Alarm;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.jni.internal.VerbsException;
import io.ringcall.jni.internal.VerbsException.Problem;
import io.ringcall.tcp.internal.NettyDriver;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Takes {@code cpu-roce://} callers. One gets an admission only once it has sent a whole
 * rendezvous, since making room may evict another. Owned by its loop, as are the sockets that it
 * accepts.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Closing a socket has nothing to report.
final class RendezvousListener extends ChannelInboundHandlerAdapter implements Listener {
  private static final int MAX_SOCKETS = 1024;
  private static final int MAX_EVICTIONS_FOR_ONE_CALLER = 4;
  private static final long ACCEPT_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final EventLoop loop;
  private final NettyDriver netty;
  private final Endpoint endpoint;
  private final Acceptor acceptor;
  private final ServerSocketChannel socket;
  private final Alarm resumeAccepting;
  private final Set<SocketChannel> callers = new LinkedHashSet<>();

  private volatile Address address;

  private RendezvousListener(EventLoop loop, Endpoint endpoint, Acceptor acceptor) {
    this.loop = loop;
    this.netty = NettyDriver.of(loop);
    this.endpoint = endpoint;
    this.acceptor = acceptor;
    this.address = endpoint.address();
    this.socket = netty.newServerSocket(endpoint.socketAddress().getAddress());
    this.resumeAccepting = loop.newAlarm(() -> socket.config().setAutoRead(true));
  }

  static void start(EventLoop loop, Endpoint endpoint, Acceptor acceptor) {
    Consumer<Throwable> onFailure =
        cause -> acceptor.onFailed(RdmaFailures.cannotListen(endpoint, cause));
    Consumer<LocalEnd> listen =
        end -> {
          try {
            new RendezvousListener(loop, endpoint, acceptor).bind();
          } catch (RuntimeException e) {
            onFailure.accept(e);
          }
        };
    OffLoop.run(loop, () -> EndFinder.find(endpoint, null, null), listen, onFailure);
  }

  @Override
  public Address address() {
    return address;
  }

  @Override
  public void close(Runnable onClosed) {
    resumeAccepting.cancel();
    List.copyOf(callers).forEach(SocketChannel::close);
    socket.close().addListener(closed -> netty.deferUntilSocketsAreFree(onClosed));
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object accepted) {
    SocketChannel caller = (SocketChannel) accepted;
    InetSocketAddress remote = caller.remoteAddress();
    if (remote == null || !socket.isOpen()) {
      caller.unsafe().closeForcibly();
      return;
    }
    // Silent sockets must not keep out a caller, who needs its socket for only a moment.
    if (callers.size() == MAX_SOCKETS) {
      drop(callers.iterator().next(), "it is the oldest of " + MAX_SOCKETS + " unfinished ones");
    }
    callers.add(caller);
    Alarm deadline =
        loop.newAlarm(
            () -> drop(caller, "its 12 bytes were not read and answered within handshake-timeout"));
    deadline.setAfter(endpoint.settings().nanos(Option.HANDSHAKE_TIMEOUT));
    caller
        .closeFuture()
        .addListener(
            closed -> {
              deadline.cancel();
              callers.remove(caller);
            });
    caller.config().setAllowHalfClosure(true);
    caller
        .pipeline()
        .addLast(
            new Rendezvous.MessageReader(
                loop,
                request -> admit(caller, remote, request),
                cause -> drop(caller, Log.describe(cause))));
    netty.register(caller);
  }

  // Out of descriptors, say. The caller stays in the backlog, and would make the loop spin.
  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    String kind = address + ": cannot accept a caller just now";
    loop.log().warn(kind, kind + ": " + Log.describe(cause));
    socket.config().setAutoRead(false);
    resumeAccepting.setAfter(ACCEPT_PAUSE_NANOS);
  }

  private void bind() {
    socket.config().setAutoRead(false);
    socket.pipeline().addLast(this);
    netty.register(socket);
    socket.bind(endpoint.socketAddress()).addListener(bind -> netty.defer(() -> onBound(bind)));
  }

  private void onBound(Future<?> bind) {
    if (bind.isSuccess()) {
      address = address.withPort(socket.localAddress().getPort());
      socket.config().setAutoRead(true);
      acceptor.onListening(this);
    } else {
      String text = Log.describe(bind.cause());
      close(() -> acceptor.onFailed(new BindException(text).initCause(bind.cause())));
    }
  }

  private void admit(SocketChannel caller, InetSocketAddress remote, Rendezvous request) {
    if (!caller.isOpen()) {
      return;
    }
    try {
      Admission admission = acceptor.admit(remote.getAddress());
      PlainArrival arrival = new PlainArrival(admission, caller, remote, request);
      admission.loop().post(arrival::start);
      caller.closeFuture().addListener(closed -> admission.loop().post(arrival::cancel));
    } catch (RefusedException e) {
      drop(caller, Log.describe(e));
    }
  }

  /** Any thread. The wire has no way to tell the caller why. */
  private void drop(SocketChannel caller, String reason) {
    if (caller.isOpen()) {
      loop.log()
          .warn(
              address + ": closed a rendezvous",
              address + ": closed the rendezvous with " + caller.remoteAddress() + ": " + reason);
      caller.close();
    }
  }

  /** Makes a caller's link, on its admission's loop, and answers only once that is ready. */
  private final class PlainArrival extends LinkSetUp {
    private final Admission admission;
    private final SocketChannel caller;
    private final String peerAddress;
    private final Rendezvous request;
    private int evictions;

    PlainArrival(
        Admission admission, SocketChannel caller, InetSocketAddress remote, Rendezvous request) {
      super(admission.loop(), RendezvousListener.this.endpoint);
      this.admission = admission;
      this.caller = caller;
      this.peerAddress = Address.of(RoceTransport.CPU_ROCE, remote).toString();
      this.request = request;
    }

    @Override
    void start() {
      findLocalEnd(request.gid().ip(), this::connect);
    }

    @Override
    void release() {
      loop.post(admission::cancel);
    }

    @Override
    void report(String text, Throwable cause) {
      drop(caller, text);
    }

    // Callers that vanished keep their locked memory, which runs out long before the admissions do.
    @Override
    void onRdmaFailure(Throwable cause) {
      if (cause instanceof VerbsException verbs
          && verbs.problem() == Problem.LOCKED_MEMORY
          && evictions++ < MAX_EVICTIONS_FOR_ONE_CALLER) {
        RendezvousListener.this.loop.post(() -> makeRoom(cause));
      } else {
        fail(cause);
      }
    }

    /** On the listener's loop. */
    private void makeRoom(Throwable cause) {
      if (caller.isOpen() && acceptor.evictFor(admission, () -> loop.post(this::start))) {
        loop.log()
            .warn(
                address + ": closed the longest silent caller",
                address
                    + ": closed the longest silent caller to admit "
                    + peerAddress
                    + ": "
                    + Log.describe(cause));
      } else {
        loop.post(() -> fail(cause));
      }
    }

    private void connect(LocalEnd end) throws VerbsException {
      begin("making the queue pair");
      PlainServiceLink link =
          adopt(new PlainServiceLink(loop, end, Geometry.of(settings), peerAddress));
      connect(
          link,
          request.routeFrom(end, settings),
          () -> {
            succeed();
            link.open(admission::open);
            caller
                .writeAndFlush(Rendezvous.of(link, end).toBytes())
                .addListener(ChannelFutureListener.CLOSE);
          });
    }
  }
}
