package io.ringcall.roce.internal;

import io.ringcall.jni.internal.ConnectionManager;
import io.ringcall.jni.internal.Gid;
import io.ringcall.jni.internal.PeerPath;
import io.ringcall.jni.internal.Port;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** rdma_cm for the iWARP ports of a {@link FakeShim}, whose monitor guards it. */
final class FakeConnectionManager implements ConnectionManager {
  private static final int ADDRESS_RESOLVED = 0;
  private static final int ROUTE_RESOLVED = 2;
  private static final int CONNECT_REQUEST = 4;
  private static final int REJECTED = 8;
  private static final int ESTABLISHED = 9;
  private static final int EAGAIN = 11;
  private static final int ECONNREFUSED = 111;

  private final FakeShim shim;

  private record Event(int type, Id id, long status, long token) {}

  private record Channel(BlockingQueue<Event> events) {}

  private static final class Id {
    long handle;
    Channel channel;
    Gid local;
    int listeningPort;
    Gid peer;
    int peerPort;
    FakePair pair;

    /** Of a request that has not been answered. */
    Id caller;

    void tell(int type, long status) {
      channel.events.add(new Event(type, this, status, 0));
    }
  }

  FakeConnectionManager(FakeShim shim) {
    this.shim = shim;
  }

  @Override
  public long createChannel() {
    synchronized (shim) {
      return shim.create("createChannel", () -> new Channel(new LinkedBlockingQueue<>()));
    }
  }

  @Override
  public void destroyChannel(long handle) {
    synchronized (shim) {
      Channel channel = shim.remove(handle, Channel.class);
      channel.events.stream()
          .filter(event -> event.type == CONNECT_REQUEST)
          .forEach(unread -> destroyId(unread.id.handle));
      shim.require(
          shim.all(Id.class).stream().noneMatch(id -> id.channel.equals(channel)),
          "an id outlived its channel");
    }
  }

  @Override
  public long createId(long channel, int trafficClass) {
    synchronized (shim) {
      return shim.failure("createId") != 0
          ? shim.failure("createId")
          : newId(shim.get(channel, Channel.class)).handle;
    }
  }

  @Override
  public void destroyId(long handle) {
    synchronized (shim) {
      Id id = shim.remove(handle, Id.class);
      if (id.caller != null) {
        id.caller.tell(REJECTED, -ECONNREFUSED);
      } else if (id.pair != null) {
        shim.require(shim.objects.containsValue(id.pair), "a queue pair went before its id");
        id.pair.breakWith(FakePair.FLUSHED);
        if (id.pair.route != null
            && shim.objects.get((long) id.pair.route.target().pair()) instanceof FakePair peer) {
          peer.breakWith(FakePair.FLUSHED);
        }
      }
    }
  }

  @Override
  public String deviceOf(long handle) {
    Gid local = id(handle).local;
    return shim.ports.stream()
        .filter(port -> port.addresses().contains(local))
        .map(Port::device)
        .findFirst()
        .orElseThrow();
  }

  @Override
  public int listen(long handle, long high, long low) {
    synchronized (shim) {
      Id id = id(handle);
      id.local = new Gid(high, low);
      id.listeningPort = (int) (handle & 0xFFFF) | 1;
      return shim.failure("listen") != 0 ? shim.failure("listen") : id.listeningPort;
    }
  }

  @Override
  public int resolveAddress(
      long handle, long high, long low, long peerHigh, long peerLow, int peerPort) {
    synchronized (shim) {
      Id id = id(handle);
      id.local = new Gid(high, low);
      id.peer = new Gid(peerHigh, peerLow);
      id.peerPort = peerPort;
      id.tell(ADDRESS_RESOLVED, 0);
      return shim.failure("resolveAddress");
    }
  }

  @Override
  public int resolveRoute(long handle) {
    synchronized (shim) {
      id(handle).tell(ROUTE_RESOLVED, 0);
      return shim.failure("resolveRoute");
    }
  }

  @Override
  public int connect(long handle, int pairNumber, int reads, long token) {
    synchronized (shim) {
      Id id = id(handle);
      attach(id, pairNumber, reads);
      shim.all(Id.class).stream()
          .filter(each -> each.listeningPort == id.peerPort && id.peer.equals(each.local))
          .findFirst()
          .ifPresentOrElse(
              listener -> {
                Id request = newId(listener.channel);
                request.caller = id;
                listener.channel.events.add(new Event(CONNECT_REQUEST, request, 0, token));
              },
              () -> id.tell(REJECTED, -ECONNREFUSED));
      return shim.failure("connect");
    }
  }

  @Override
  public int accept(long handle, int pairNumber, int reads) {
    synchronized (shim) {
      if (shim.failure("accept") != 0) {
        return shim.failure("accept");
      }
      Id id = id(handle);
      attach(id, pairNumber, reads);
      establish(id, id.caller);
      establish(id.caller, id);
      id.caller = null;
      return 0;
    }
  }

  @Override
  public int takeEvent(long handle, int waitMillis, long[] out) {
    Channel channel;
    synchronized (shim) {
      channel = shim.get(handle, Channel.class);
    }
    try {
      Event event = channel.events.poll(waitMillis, TimeUnit.MILLISECONDS);
      if (event == null) {
        return -EAGAIN;
      }
      out[0] = event.id.handle;
      out[1] = event.status;
      out[2] = event.token;
      return event.type;
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private void attach(Id id, int pairNumber, int reads) {
    id.pair = shim.get(pairNumber, FakePair.class);
    id.pair.readsAsked = reads;
    id.pair.readsServed = reads;
  }

  private static void establish(Id id, Id peer) {
    id.pair.route =
        new PeerPath(0, PeerPath.RemotePair.onRoce(id.peer, peer.pair.number, 0), 0, 4096, 0, 0, 0);
    if (id.pair.state == FakePair.State.INIT) {
      id.pair.state = FakePair.State.RTS;
    }
    id.tell(ESTABLISHED, 0);
  }

  private Id newId(Channel channel) {
    Id id = new Id();
    id.channel = channel;
    id.handle = shim.create("newId", () -> id);
    return id;
  }

  private Id id(long handle) {
    synchronized (shim) {
      return shim.get(handle, Id.class);
    }
  }
}
