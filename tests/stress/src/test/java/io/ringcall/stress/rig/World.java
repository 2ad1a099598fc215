package io.ringcall.stress.rig;

import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.internal.link.Acceptor;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.transport.Transports;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;

/**
 * Real devices and servers at {@code memory://} addresses, on two loops that have no thread and a
 * clock that moves only when told. A frame crosses only when told, too.
 */
public final class World implements LongSupplier {
  static {
    Transports.register(new MemoryTransport());
  }

  // A second before the 32 bits of microseconds in a frame overflow, so that many runs see it.
  private long nowNanos = Integer.MAX_VALUE * 1000L - Duration.ofSeconds(1).toNanos();

  final Map<String, Acceptor> acceptors = new HashMap<>();
  final List<MemoryLink> links = new ArrayList<>();

  /** Attempts to connect that one loop has handed to the other. */
  int pendingDials;

  public final EventLoop callerLoop = new EventLoop("caller", this, LinkDriver::new);
  public final EventLoop serviceLoop = new EventLoop("service", this, LinkDriver::new);

  /** How many unread frames fill a link that is made from now on. */
  public int linkCapacity = Integer.MAX_VALUE;

  /** What any end has done against the protocol, or against the contract of a link. */
  public final List<String> breaches = new ArrayList<>();

  @Override
  public long getAsLong() {
    return nowNanos;
  }

  public Device.Builder device(String address) {
    return Device.builder("memory://" + address).options(options());
  }

  public Server.Builder server(String address) {
    return Server.builder("memory://" + address).options(options());
  }

  public Server bind(Server.Builder builder, Service service) {
    CompletableFuture<Server> server = builder.bind(service).toFuture();
    serviceLoop.runUntilIdle();
    return server.getNow(null);
  }

  /** Both ends of every connection that has an end left, the oldest first. */
  public List<MemoryLink> links() {
    links.removeIf(link -> link.isGone() && link.peer.isGone());
    return List.copyOf(links);
  }

  /** Turns both loops and carries every frame, until nothing moves. */
  public void settle() {
    for (int moved = 1; moved > 0; ) {
      callerLoop.runUntilIdle();
      serviceLoop.runUntilIdle();
      moved = 0;
      for (MemoryLink link : links()) {
        moved += link.carry(Integer.MAX_VALUE) + (link.hasWork() ? 1 : 0);
      }
      moved += pendingDials;
    }
  }

  /** Moves the clock, and turns nothing. */
  public void jump(Duration time) {
    nowNanos += time.toNanos();
  }

  /** Lets time pass with both loops awake and frames crossing at once. */
  public void pass(Duration time) {
    settle();
    for (long left = time.toNanos(); left > 0; settle()) {
      long nextAlarm =
          Math.min(callerLoop.nanosUntilNextAlarm(), serviceLoop.nanosUntilNextAlarm());
      long step = Math.min(left, nextAlarm);
      nowNanos += step;
      left -= step;
    }
  }

  /** Closes on the loop, as any other thread would wait for a loop that nobody turns. */
  public void close(Device device) {
    callerLoop.post(device::close);
  }

  public void close(Server server) {
    serviceLoop.post(server::close);
  }

  /** Ends the world, and says whether all that was closed let go of its links, loop and alarms. */
  public boolean endsClean() {
    // A loop's own log is closed when its thread ends, and this one has no thread.
    callerLoop.post(callerLoop.log()::close);
    settle();
    callerLoop.release();
    serviceLoop.release();
    return links().isEmpty()
        && callerLoop.isReleased()
        && serviceLoop.isReleased()
        && serviceLoop.nanosUntilNextAlarm() == EventLoop.NO_ALARM
        && callerLoop.nanosUntilNextAlarm() == EventLoop.NO_ALARM;
  }

  // The clock is also how the transport finds an end's world.
  private Options options() {
    return Options.builder().clock(this).build();
  }

  private final class LinkDriver extends NoDriver {
    private final EventLoop loop;

    LinkDriver(EventLoop loop) {
      this.loop = loop;
    }

    @Override
    public int poll() {
      int work = 0;
      for (int i = 0; i < links.size(); i++) {
        work += links.get(i).loop == loop ? links.get(i).poll() : 0;
      }
      return work;
    }
  }
}
