package io.ringcall.stress.rig;

import io.ringcall.internal.config.Address;
import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.config.Scheme.Trait;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.link.Acceptor;
import io.ringcall.internal.link.Admission;
import io.ringcall.internal.link.Attempt;
import io.ringcall.internal.link.Dialer;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Listener;
import io.ringcall.internal.link.RefusedException;
import io.ringcall.internal.link.Transport;
import io.ringcall.internal.loop.EventLoop;
import java.io.IOException;
import java.util.List;

/** Connects the ends of a {@link World}. */
final class MemoryTransport implements Transport {
  private static final Scheme SCHEME =
      new Scheme("memory", List.of(), Trait.NATIVE, Trait.PLAIN, Trait.UNLISTED);

  @Override
  public List<Scheme> schemes() {
    return List.of(SCHEME);
  }

  @Override
  public EventLoop acquireLoop(Settings settings, int index) {
    World world = worldOf(settings);
    EventLoop loop = settings.isServer() ? world.serviceLoop : world.callerLoop;
    loop.retain();
    return loop;
  }

  @Override
  public Attempt connect(EventLoop loop, Endpoint endpoint, Dialer dialer) {
    Dial dial = new Dial(worldOf(endpoint.settings()), endpoint, dialer);
    dial.world.pendingDials++;
    dial.world.serviceLoop.post(dial::arrive);
    return dial;
  }

  @Override
  public void listen(EventLoop loop, Endpoint endpoint, Acceptor acceptor) {
    World world = worldOf(endpoint.settings());
    String name = endpoint.address().host();
    Listener listener =
        new Listener() {
          @Override
          public Address address() {
            return endpoint.address();
          }

          @Override
          public void close(Runnable onClosed) {
            world.acceptors.remove(name, acceptor);
            loop.post(onClosed);
          }
        };
    world.acceptors.put(name, acceptor);
    loop.post(() -> acceptor.onListening(listener));
  }

  private static World worldOf(Settings settings) {
    return (World) settings.loopSpec("memory", 0).clock();
  }

  private static final class Dial implements Attempt {
    private final World world;
    private final Endpoint endpoint;
    private final Dialer dialer;
    private boolean cancelled;

    Dial(World world, Endpoint endpoint, Dialer dialer) {
      this.world = world;
      this.endpoint = endpoint;
      this.dialer = dialer;
    }

    @Override
    public String step() {
      return "waiting for the service's loop to be turned";
    }

    @Override
    public void cancel() {
      cancelled = true;
    }

    void arrive() {
      Acceptor acceptor = world.acceptors.get(endpoint.address().host());
      try {
        if (acceptor == null) {
          throw new IOException("nothing listens there");
        }
        Admission admission = acceptor.admit(null);
        Settings settings = endpoint.settings();
        MemoryLink link =
            MemoryLink.connect(world, settings.dialect(), settings.slotSize(settings.dialect()));
        link.peer.open(admission::open);
        answer(() -> link.open(dialer::onConnected), link::cut);
      } catch (IOException | RefusedException e) {
        answer(() -> dialer.onFailed(e), () -> {});
      }
    }

    private void answer(Runnable outcome, Runnable ifCancelled) {
      world.callerLoop.post(
          () -> {
            world.pendingDials--;
            (cancelled ? ifCancelled : outcome).run();
          });
    }
  }
}
