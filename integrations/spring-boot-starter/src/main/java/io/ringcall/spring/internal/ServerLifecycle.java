package io.ringcall.spring.internal;

import io.ringcall.internal.Log;
import io.ringcall.internal.config.Location;
import io.ringcall.server.Server;
import io.ringcall.server.ServerInterceptor;
import io.ringcall.spring.ServerCustomizer;
import io.ringcall.spring.internal.RingcallProperties.EndSettings;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.env.MapPropertySource;
import reactor.core.publisher.Mono;

/** Binds the application's server, if it has one, and drains it. */
final class ServerLifecycle
    implements SmartLifecycle, ApplicationListener<ContextClosedEvent>, DisposableBean {
  /** Below the web server's two phases, so that it starts before HTTP and stops after. */
  private static final int PHASE = DEFAULT_PHASE - 3072;

  private static final Duration MAX_BIND_TIME = Duration.ofMinutes(1);
  private static final String BOUND_ADDRESS = "local.ringcall.address";

  private final ConfigurableApplicationContext context;
  private final RingcallProperties properties;
  private final Wiring wiring;
  private final Observers observers;
  private volatile @Nullable Server server;
  private volatile boolean running;

  ServerLifecycle(
      ConfigurableApplicationContext context, RingcallProperties properties, Observers observers) {
    this.context = context;
    this.properties = properties;
    this.wiring = new Wiring(context.getBeanFactory());
    this.observers = observers;
  }

  @Override
  public void start() {
    if (!properties.serverEnabled()) {
      return;
    }
    ServiceBeans services = new ServiceBeans(wiring);
    EndSettings end = properties.server();
    if (end != null) {
      announce(bind(end, services));
    } else if (!services.names().isEmpty()) {
      throw new IllegalStateException(
          "the beans %s have nowhere to be served: set ringcall.server.address, or ringcall.server.enabled=false"
              .formatted(services.names()));
    }
  }

  @Override
  public void stop() {
    drain().block();
  }

  @Override
  public void stop(Runnable whenStopped) {
    drain().doFinally(signal -> whenStopped.run()).subscribe();
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  /** A paused test context keeps its port, as it does for HTTP. */
  @Override
  public boolean isPauseable() {
    return false;
  }

  @Override
  public int getPhase() {
    return PHASE;
  }

  /** Boot refuses traffic by itself only where there is a web server. */
  @Override
  public void onApplicationEvent(ContextClosedEvent event) {
    if (running && event.getApplicationContext().equals(context)) {
      AvailabilityChangeEvent.publish(context, ReadinessState.REFUSING_TRAFFIC);
    }
  }

  /** Ends a drain that has outlasted Spring's patience. */
  @Override
  public void destroy() {
    Server bound = server;
    if (bound != null) {
      bound.close();
    }
  }

  private Server bind(EndSettings end, ServiceBeans services) {
    Server.Builder builder = Server.builder(end.address()).options(wiring.optionsOf(end));
    observers.beforeBind(builder);
    Refusals refusals = Refusals.of(wiring, services.declaredErrors());
    ObjectProvider<ServerSecurity> security = wiring.beans().getBeanProvider(ServerSecurity.class);
    security.ifAvailable(present -> present.authenticate(builder, refusals));
    if (!refusals.rules().isEmpty()) {
      builder.interceptor(refusals);
    }
    wiring.inOrder(ServerInterceptor.class).forEach(builder::interceptor);
    wiring.inOrder(ServerCustomizer.class).forEach(customizer -> customizer.customize(builder));
    security.ifAvailable(present -> present.shareWithThreads(builder));
    Mono<Server> binding =
        builder.bind(services.build(refusals)).timeout(MAX_BIND_TIME, Mono.error(() -> stuck(end)));
    return PropertyReader.parse(
        end.prefix() + ".address", end.address(), at -> Objects.requireNonNull(binding.block()));
  }

  private static IllegalStateException stuck(EndSettings end) {
    return new IllegalStateException(
        "the server was not listening at %s after %d s; an earlier line of the log may say why"
            .formatted(Location.withoutPasswords(end.address()), MAX_BIND_TIME.toSeconds()));
  }

  private void announce(Server bound) {
    server = bound;
    running = true;
    observers.afterBind(bound);
    context
        .getEnvironment()
        .getPropertySources()
        .addFirst(new MapPropertySource(BOUND_ADDRESS, Map.of(BOUND_ADDRESS, bound.address())));
    // Ringcall's own threads are daemons, and there may be no web server to hold the JVM.
    Thread keepAlive = new Thread(() -> bound.onClose().block(), "ringcall-keep-alive");
    keepAlive.setDaemon(false);
    keepAlive.start();
    Log.info("listening on " + bound.address());
  }

  private Mono<Void> drain() {
    running = false;
    return Mono.justOrEmpty(server).flatMap(Server::closeGracefully);
  }
}
