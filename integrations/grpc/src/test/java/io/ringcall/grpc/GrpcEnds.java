package io.ringcall.grpc;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Server;
import io.grpc.ServerBuilder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A test's servers and channels, each of which must terminate after it. */
final class GrpcEnds implements AfterEachCallback {
  private static final AtomicInteger NAMES = new AtomicInteger();

  final String address = "local://grpc-" + NAMES.incrementAndGet();

  private final List<Server> servers = new ArrayList<>();
  private final List<ManagedChannel> channels = new ArrayList<>();

  /** Where to call a server that was told to listen at this address. */
  static String addressOf(Server server, String listenAddress) {
    return listenAddress.replaceFirst("\\?.*", "").replaceFirst(":0$", ":" + server.getPort());
  }

  RingcallServerBuilder serverBuilder() {
    return RingcallServerBuilder.forAddress(address);
  }

  RingcallChannelBuilder channelBuilder() {
    return RingcallChannelBuilder.forTarget(address);
  }

  Server start(ServerBuilder<?> builder) throws IOException {
    Server server = builder.build().start();
    servers.add(server);
    return server;
  }

  ManagedChannel open(ManagedChannelBuilder<?> builder) {
    ManagedChannel channel = builder.build();
    channels.add(channel);
    return channel;
  }

  ManagedChannel open() {
    return open(channelBuilder());
  }

  @Override
  public void afterEach(ExtensionContext context) throws InterruptedException {
    for (ManagedChannel channel : channels) {
      assertThat(channel.shutdownNow().awaitTermination(20, TimeUnit.SECONDS)).isTrue();
    }
    for (Server server : servers) {
      assertThat(server.shutdownNow().awaitTermination(20, TimeUnit.SECONDS)).isTrue();
    }
  }
}
