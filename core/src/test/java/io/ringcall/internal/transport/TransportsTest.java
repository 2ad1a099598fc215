package io.ringcall.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.ringcall.Options;
import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.internal.config.Option;
import io.ringcall.internal.config.Scheme;
import io.ringcall.internal.config.Scheme.Trait;
import io.ringcall.internal.config.Settings;
import io.ringcall.internal.config.Values;
import io.ringcall.internal.link.Acceptor;
import io.ringcall.internal.link.Attempt;
import io.ringcall.internal.link.Dialer;
import io.ringcall.internal.link.Endpoint;
import io.ringcall.internal.link.Transport;
import io.ringcall.internal.loop.EventLoop;
import io.ringcall.internal.shm.LocalTransport;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class TransportsTest {
  private static final Service SERVICE = Service.builder().handleNow(Ends.SAME, v -> v).build();

  /** A transport that core has never heard of. */
  private static final class Tube implements Transport {
    static final Option<Integer> BORE = new Option<>("bore", "3", v -> Values.integer(v, 1, 9));
    static final Scheme SCHEME = new Scheme("tube", List.of(BORE), Trait.NATIVE, Trait.UNLISTED);

    final List<Integer> bores = new CopyOnWriteArrayList<>();
    private final Transport rings = new LocalTransport();

    @Override
    public List<Scheme> schemes() {
      return List.of(SCHEME);
    }

    @Override
    public EventLoop acquireLoop(Settings settings, int index) {
      bores.add(settings.get(BORE));
      return rings.acquireLoop(settings, index);
    }

    @Override
    public Attempt connect(EventLoop loop, Endpoint endpoint, Dialer dialer) {
      return rings.connect(loop, endpoint, dialer);
    }

    @Override
    public void listen(EventLoop loop, Endpoint endpoint, Acceptor acceptor) {
      rings.listen(loop, endpoint, acceptor);
    }
  }

  @Test
  void aTransportBringsItsOwnSchemeAndOptions() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Device.at("tube://a"))
        .withMessageContaining("unknown scheme");
    Tube tube = new Tube();
    Transports.register(tube);

    assertThat(call("tube://a", Options.builder().set("bore", "7").build())).isEqualTo(1);
    assertThat(tube.bores).containsExactly(3, 7);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Device.at("tube://a?bore=10"))
        .withMessageContaining("option bore cannot be '10': it takes a whole number from 1 to 9");
  }

  @Test
  void theOptionsOfAnAbsentTransportAreIgnored() {
    Options options =
        Options.builder()
            .tls(false)
            .fallbackToTcp(true)
            .ibDevice("mlx5_0")
            .ibPort(1)
            .localIp("127.0.0.1")
            .gidIndex(3)
            .mtu(1024)
            .dscp(26)
            .ecn(true)
            .serviceLevel(3)
            .firstCallDelay(Duration.ZERO)
            .peerIp("127.0.0.1")
            .remoteQp(2)
            .frameSize(64)
            .build();

    assertThat(call("local://absent?dscp=46", options)).isEqualTo(1);
  }

  private static Integer call(String address, Options options) {
    try (Server server = Server.bind(address, SERVICE).block(Ends.PATIENCE);
        Device device = Device.builder(server.address()).options(options).build()) {
      return device.call(Ends.SAME, 1).block(Ends.PATIENCE);
    }
  }
}
