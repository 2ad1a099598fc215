package io.ringcall.roce.internal;

import static io.ringcall.internal.wire.PlainFrame.HEADER_LENGTH;
import static io.ringcall.roce.internal.WarmUpService.PAYLOAD_LENGTH;

import io.ringcall.Options;
import io.ringcall.internal.config.Location;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Attempt;
import io.ringcall.internal.link.Dialer;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Hosts;
import io.ringcall.internal.link.Link;
import io.ringcall.internal.link.LinkHandler;
import io.ringcall.internal.link.Transport;
import io.ringcall.internal.loop.Alarm;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.transport.Transports;
import io.ringcall.internal.wire.PlainFrame;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Calls each function in turn with zeros, one call at a time. Owned by the loop. */
final class WarmUpCaller implements Dialer, LinkHandler {
  /** Past the count at which HotSpot compiles a method with all its optimisations. */
  static final int CALLS = 20_000;

  private static final long MAX_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final EventLoop loop;
  private final int[] functionIds;
  private final Alarm deadline;
  private final byte[] zeros = new byte[PAYLOAD_LENGTH];
  private final CompletableFuture<Long> done = new CompletableFuture<>();

  private @Nullable Attempt attempt;
  private @Nullable Link link;
  private long answered;

  private WarmUpCaller(EventLoop loop, int[] functionIds) {
    this.loop = loop;
    this.functionIds = functionIds;
    this.deadline = loop.newAlarm(this::stop);
  }

  /** Gives the number of answers, and fails if there were none. */
  static Mono<Long> call(String address, Options options, int[] functionIds) {
    Location location = Transports.locate(address);
    Settings settings = Settings.forDevice(location, options);
    Transport transport = Transports.of(location.scheme());
    return Hosts.SYSTEM
        .lookUp(location.addresses().get(0).host())
        .map(ips -> new Endpoint(location.addresses().get(0), ips.get(0), settings))
        .flatMap(
            endpoint -> {
              WarmUpCaller caller =
                  new WarmUpCaller(transport.acquireLoop(settings, 0), functionIds);
              caller.loop.post(() -> caller.connect(transport, endpoint));
              return Mono.fromFuture(caller.done, true);
            });
  }

  private void connect(Transport transport, Endpoint endpoint) {
    deadline.setAfter(endpoint.settings().nanos(Option.HANDSHAKE_TIMEOUT));
    try {
      attempt = transport.connect(loop, endpoint, this);
    } catch (RuntimeException | LinkageError e) {
      onFailed(e);
    }
  }

  @Override
  public LinkHandler onConnected(Link connected) {
    link = connected;
    deadline.setAfter(MAX_NANOS);
    onWritable();
    return this;
  }

  @Override
  public void onWritable() {
    int at = link == null ? Link.NO_ROOM : link.claim(HEADER_LENGTH + PAYLOAD_LENGTH);
    if (link == null || at == Link.NO_ROOM) {
      return;
    }
    int function = functionIds[(int) (answered % functionIds.length)];
    int id = (int) answered + 1;
    ByteBuffer buffer = link.sendBuffer();
    PlainFrame.putHeader(buffer, at, PlainFrame.REQUEST_MAGIC, function, PAYLOAD_LENGTH, id, 0);
    buffer.put(at + HEADER_LENGTH, zeros);
    link.commit(HEADER_LENGTH + PAYLOAD_LENGTH);
    loop.flushLater(link::flush);
  }

  @Override
  public void onFrame(ByteBuffer buffer, int offset, int length) {
    if (++answered < CALLS) {
      onWritable();
    } else {
      stop();
    }
  }

  @Override
  public void onEndOfInput() {
    stop();
  }

  private void stop() {
    if (link != null) {
      link.close();
    } else if (attempt != null) {
      attempt.cancel();
      onFailed(new IOException("timed out (handshake-timeout) while " + attempt.step()));
    }
  }

  @Override
  public void onFailed(Throwable cause) {
    onClosed(cause);
  }

  @Override
  public void onClosed(@Nullable Throwable cause) {
    deadline.cancel();
    if (answered > 0) {
      done.complete(answered);
    } else {
      done.completeExceptionally(cause == null ? new IOException("no call was answered") : cause);
    }
    loop.release();
  }
}
