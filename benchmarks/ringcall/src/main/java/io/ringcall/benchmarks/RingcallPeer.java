package io.ringcall.benchmarks;

import io.ringcall.Codec;
import io.ringcall.CodecRegistry;
import io.ringcall.DeviceFunction;
import io.ringcall.Options;
import io.ringcall.PayloadReader;
import io.ringcall.PayloadWriter;
import io.ringcall.client.Device;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Ringcall through its public API: a {@code Mono} for each call, with deadlines on. The variant is
 * {@code SCHEME[+STYLE][?OPTIONS]}, and the options go to both ends. The styles:
 *
 * <ul>
 *   <li>{@code proxy}: an interface proxy, with the same bytes and the same service
 *   <li>{@code stream}: a stream of results for each request
 *   <li>{@code block}: {@code block()} from another thread
 *   <li>{@code crowd}: 199 more connections, all idle
 * </ul>
 */
public final class RingcallPeer implements Peer {
  private static final int IDLE_CONNECTIONS = 199;
  private static final DeviceFunction<byte[], byte[]> ECHO =
      DeviceFunction.of("echo", Codec.bytes(), Codec.bytes());
  private static final DeviceFunction<byte[], byte[]> REPEAT =
      DeviceFunction.of("repeat", Codec.bytes(), Codec.bytes()).asStream();
  private static final DeviceFunction<Void, Long> ALLOCATED =
      DeviceFunction.of("allocated", Codec.none(), Codec.of(Long.class));

  private @Nullable Device device;

  /** The caller's view of the raw function. */
  public interface Raw {
    Mono<byte[]> echo(byte[] bytes);
  }

  @Override
  public String serve(Setup setup) {
    Variant variant = Variant.parse(setup.variant());
    Service service =
        Service.builder()
            .handleNow(DeviceFunction.of("echo", new View(), new View()), view -> view)
            .handleNow(ALLOCATED, none -> Main.allocatedBytes())
            .handleStream(REPEAT, bytes -> Flux.range(0, STREAM_ITEMS).map(i -> bytes))
            .build();
    String place = variant.scheme.equals("shm") ? "echo" : HOST + ":0";
    Options.Builder options = Options.builder().dir(setup.dir());
    if (variant.scheme.equals("tls")) {
      options.tlsCert(setup.certificate()).tlsKey(setup.key());
    }
    Mono<Server> server =
        Server.builder(variant.scheme + "://" + place + variant.query)
            .options(options.build())
            .bind(service);
    return Objects.requireNonNull(server.block()).address();
  }

  @Override
  public Client connect(Setup setup, String address, Load load) {
    Variant variant = Variant.parse(setup.variant());
    Options.Builder options = Options.builder().dir(setup.dir());
    if (variant.scheme.equals("tls")) {
      options.tlsTrust(setup.certificate());
    }
    Device.Builder builder = Device.builder(address + variant.query).options(options.build());
    for (int i = 0; variant.style.equals("crowd") && i < IDLE_CONNECTIONS; i++) {
      builder.build().ready().block();
    }
    if (variant.style.equals("proxy")) {
      builder.codecs(CodecRegistry.empty().with(byte[].class, Codec.bytes()));
    }
    Device connected = builder.build();
    connected.ready().block();
    device = connected;
    if (variant.style.equals("stream")) {
      return new Client(
          connected.scheduler()::schedule,
          request -> connected.stream(REPEAT, request).subscribe(load.newStream(), Main::fail));
    }
    Function<byte[], Mono<byte[]>> echo =
        variant.style.equals("proxy")
            ? connected.proxy(Raw.class)::echo
            : request -> connected.call(ECHO, request);
    if (variant.style.equals("block")) {
      return BlockingCaller.of(
          load, request -> Objects.requireNonNull(echo.apply(request).block()));
    }
    Consumer<byte[]> onReply = load::onReply;
    return new Client(
        connected.scheduler()::schedule,
        request -> echo.apply(request).subscribe(onReply, Main::fail));
  }

  @Override
  public OptionalLong serviceAllocatedBytes() {
    Long bytes = Objects.requireNonNull(device).call(ALLOCATED).block();
    return OptionalLong.of(Objects.requireNonNull(bytes));
  }

  private record Variant(String scheme, String style, String query) {
    static Variant parse(String text) {
      String[] nameAndQuery = text.split("\\?", 2);
      String[] schemeAndStyle = nameAndQuery[0].split("\\+", 2);
      return new Variant(
          schemeAndStyle[0],
          schemeAndStyle.length == 1 ? "" : schemeAndStyle[1],
          nameAndQuery.length == 1 ? "" : "?" + nameAndQuery[1]);
    }
  }

  /** Leaves the bytes in the slot, and copies them from there into the reply. */
  private static final class View implements Codec<PayloadReader> {
    @Override
    public PayloadReader decode(PayloadReader in) {
      return in;
    }

    @Override
    public void encode(PayloadReader view, PayloadWriter out) {
      out.writeBytes(view, 0, view.remaining());
    }
  }
}
