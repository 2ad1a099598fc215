package io.ringcall.spring.internal;

import io.grpc.BindableService;
import io.grpc.Channel;
import io.grpc.ClientInterceptor;
import io.grpc.ManagedChannel;
import io.grpc.ServerInterceptor;
import io.ringcall.grpc.RingcallChannelBuilder;
import io.ringcall.grpc.RingcallServerBuilder;
import io.ringcall.server.Service;
import io.ringcall.spring.internal.RingcallProperties.Remote;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** gRPC's services and channels. Only {@link #PRESENT} may be used without ringcall-grpc. */
final class GrpcBeans {
  static final boolean PRESENT =
      isPresent("io.grpc.Channel") && isPresent("io.ringcall.grpc.RingcallChannelBuilder");

  private GrpcBeans() {}

  private static boolean isPresent(String type) {
    return ClassUtils.isPresent(type, GrpcBeans.class.getClassLoader());
  }

  /** The application's {@code BindableService} beans. */
  record Services(Wiring wiring) {
    boolean includes(String bean) {
      return wiring.beans().isTypeMatch(bean, BindableService.class);
    }

    /** The server's own {@code max-message} bounds their requests. */
    Service build() {
      RingcallServerBuilder builder =
          RingcallServerBuilder.forAddress("local://unbound")
              .maxInboundMessageSize(Integer.MAX_VALUE);
      wiring.inOrder(BindableService.class).forEach(builder::addService);
      firstLast(wiring.inOrder(ServerInterceptor.class)).forEach(builder::intercept);
      return builder.buildService();
    }
  }

  /** The channel of one of {@code ringcall.devices.*}, made when it is first injected. */
  static final class LazyChannel {
    private static final long GRACE_SECONDS = 10;

    private final Remote remote;
    private final Wiring wiring;
    private @Nullable ManagedChannel channel;

    LazyChannel(Remote remote, Wiring wiring) {
      this.remote = remote;
      this.wiring = wiring;
    }

    boolean is(Class<?> type) {
      return type == Channel.class || type == ManagedChannel.class;
    }

    synchronized Object get() {
      if (channel == null) {
        RingcallChannelBuilder builder =
            RingcallChannelBuilder.forTarget(remote.end().address())
                .options(wiring.optionsOf(remote.end()))
                .intercept(firstLast(wiring.inOrderFor(remote, ClientInterceptor.class)));
        if (remote.replicasBean() != null) {
          builder.replicas(wiring.feed(remote.replicasBean()));
        }
        channel = builder.build();
      }
      return channel;
    }

    synchronized void close() {
      if (channel == null) {
        return;
      }
      try {
        channel.shutdown().awaitTermination(GRACE_SECONDS, TimeUnit.SECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      } finally {
        channel.shutdownNow();
      }
    }
  }

  /** Spring's first is the outermost, and so is gRPC's last. */
  private static <T> List<T> firstLast(List<T> inOrder) {
    List<T> reversed = new ArrayList<>(inOrder);
    Collections.reverse(reversed);
    return reversed;
  }
}
