package io.ringcall.internal.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.ringcall.Options;
import io.ringcall.internal.config.Address;
import io.ringcall.internal.config.Location;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.transport.Transports;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.awaitility.core.ConditionFactory;

/** Stands in for the device and the server, so that a test can drive a transport's links alone. */
public final class LinkRig implements AutoCloseable {
  public static final int PATIENCE_SECONDS = 60;

  private final List<EventLoop> loops = new ArrayList<>();
  private final List<Served> listeners = new ArrayList<>();
  private final List<LinkProbe> probes = new CopyOnWriteArrayList<>();

  public static ConditionFactory patiently() {
    return await().pollInterval(Duration.ofMillis(2)).atMost(Duration.ofSeconds(PATIENCE_SECONDS));
  }

  /** Listens, and echoes every frame. */
  public Served echoAt(String address) throws Exception {
    return listen(address, LinkProbe::echo);
  }

  public Served listen(String address) throws Exception {
    return listen(address, probe -> {});
  }

  public Served listen(String address, Consumer<LinkProbe> onOpen) throws Exception {
    Location location = Transports.locate(address);
    Settings settings = Settings.forServer(location, Options.defaults());
    List<EventLoop> own = new ArrayList<>();
    for (int i = 0; i < settings.get(Option.LOOPS); i++) {
      own.add(acquire(settings, i));
    }
    Served served = new Served(own, onOpen);
    Endpoint endpoint = endpoint(location, settings);
    own.get(0).post(() -> Transports.of(location.scheme()).listen(own.get(0), endpoint, served));
    outcome(served.listener);
    listeners.add(served);
    return served;
  }

  public LinkProbe connect(String address) throws Exception {
    return outcome(dial(address, attempt -> {}));
  }

  /** Starts to connect, and shows the attempt to {@code onStart} on its loop. */
  public CompletableFuture<LinkProbe> dial(String address, Consumer<Attempt> onStart) {
    Location location = Transports.locate(address);
    Settings settings = Settings.forDevice(location, Options.defaults());
    EventLoop loop = acquire(settings, 0);
    CompletableFuture<LinkProbe> result = new CompletableFuture<>();
    Dialer dialer =
        new Dialer() {
          @Override
          public LinkHandler onConnected(Link link) {
            LinkProbe probe = new LinkProbe(loop, link);
            probes.add(probe);
            result.complete(probe);
            return probe;
          }

          @Override
          public void onFailed(Throwable cause) {
            result.completeExceptionally(cause);
          }
        };
    Endpoint endpoint = endpoint(location, settings);
    loop.post(
        () -> onStart.accept(Transports.of(location.scheme()).connect(loop, endpoint, dialer)));
    return result;
  }

  /** Closes everything, and checks that every admission came home. */
  @Override
  public void close() throws Exception {
    listeners.forEach(Served::startClosing);
    for (Served served : listeners) {
      patiently().until(() -> served.pendingAdmissions.get() == 0);
    }
    for (LinkProbe probe : probes) {
      probe.close();
    }
    for (Served served : listeners) {
      served.close();
    }
    loops.forEach(EventLoop::release);
  }

  private EventLoop acquire(Settings settings, int index) {
    EventLoop loop = Transports.of(settings.scheme()).acquireLoop(settings, index);
    loops.add(loop);
    return loop;
  }

  private static Endpoint endpoint(Location location, Settings settings) {
    Address address = location.addresses().get(0);
    InetAddress ip = address.scheme().isNetwork() ? InetAddress.getLoopbackAddress() : null;
    return new Endpoint(address, ip, settings);
  }

  private static <T> T outcome(CompletableFuture<T> future) throws Exception {
    try {
      return future.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw (Exception) e.getCause();
    }
  }

  /** A listener, and the links that it has opened. */
  public final class Served implements Acceptor {
    public final AtomicInteger admitted = new AtomicInteger();
    public final AtomicInteger pendingAdmissions = new AtomicInteger();
    public final CompletableFuture<Void> closed = new CompletableFuture<>();
    public volatile RefusedException refusal;

    private final List<EventLoop> own;
    private final Consumer<LinkProbe> onOpen;
    private final CompletableFuture<Listener> listener = new CompletableFuture<>();
    private final BlockingQueue<LinkProbe> opened = new LinkedBlockingQueue<>();
    private boolean closing;

    private Served(List<EventLoop> own, Consumer<LinkProbe> onOpen) {
      this.own = own;
      this.onOpen = onOpen;
    }

    public Address address() {
      return listener.join().address();
    }

    public LinkProbe nextLink() throws InterruptedException {
      LinkProbe probe = opened.poll(PATIENCE_SECONDS, TimeUnit.SECONDS);
      assertThat(probe).as("a new link").isNotNull();
      return probe;
    }

    public void startClosing() {
      if (!closing) {
        closing = true;
        CompletableFuture<Void> begun = new CompletableFuture<>();
        own.get(0)
            .post(
                () -> {
                  listener.join().close(() -> closed.complete(null));
                  begun.complete(null);
                });
        begun.join();
      }
    }

    public void close() throws Exception {
      startClosing();
      outcome(closed);
    }

    @Override
    public void onListening(Listener bound) {
      listener.complete(bound);
    }

    @Override
    public void onFailed(Throwable cause) {
      listener.completeExceptionally(cause);
    }

    @Override
    public Admission admit(InetAddress ip) throws RefusedException {
      RefusedException refused = refusal;
      if (refused != null) {
        throw refused;
      }
      pendingAdmissions.incrementAndGet();
      EventLoop loop = own.get(admitted.getAndIncrement() % own.size());
      return new Admission() {
        @Override
        public EventLoop loop() {
          return loop;
        }

        @Override
        public LinkHandler open(Link link) {
          LinkProbe probe = new LinkProbe(loop, link);
          onOpen.accept(probe);
          probes.add(probe);
          opened.add(probe);
          pendingAdmissions.decrementAndGet();
          return probe;
        }

        @Override
        public void cancel() {
          pendingAdmissions.decrementAndGet();
        }
      };
    }
  }
}
