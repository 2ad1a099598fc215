package io.ringcall.client;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.contract.Ends;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.reactivestreams.Publisher;
import org.reactivestreams.tck.PublisherVerification;
import org.reactivestreams.tck.TestEnvironment;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import reactor.core.publisher.Flux;

/** The Reactive Streams TCK against a real device and server. */
public abstract class PublisherTck extends PublisherVerification<Long> {
  static final DeviceFunction<Long, Long> SAME = function("same");
  static final DeviceFunction<Long, Long> COUNT = function("count");
  static final DeviceFunction<Long, Long> AT_MOST_ONE = function("atMostOne");
  static final DeviceFunction.WithItems<Long, Long, Long> MIRROR =
      function("mirror").withItems(Codec.of(Long.class));
  static final DeviceFunction.WithItems<Long, Long, Long> HAND_OVER =
      function("handOver").withItems(Codec.of(Long.class));

  private static final long SIGNAL_MILLIS = 20_000;
  private static final long SILENCE_MILLIS = 30;

  Device device;
  private Server server;
  private final Queue<Flux<Long>> handedOver = new ConcurrentLinkedQueue<>();

  PublisherTck() {
    super(environment(), 1000);
  }

  static TestEnvironment environment() {
    return new TestEnvironment(SIGNAL_MILLIS, SILENCE_MILLIS, SILENCE_MILLIS);
  }

  /** The items of the next call to {@link #HAND_OVER}, whose handler leaves them to the test. */
  final Flux<Long> nextHandedOver() {
    return Ends.await().until(handedOver::poll, Objects::nonNull);
  }

  static Flux<Long> count(long elements) {
    return Flux.<Long, Long>generate(
            () -> 0L,
            (next, sink) -> {
              sink.next(next);
              return next + 1;
            })
        .take(elements);
  }

  @BeforeClass
  public void start() {
    Service service =
        Service.builder()
            .handleNow(SAME, n -> n)
            .handleStream(COUNT, PublisherTck::count)
            .handle(AT_MOST_ONE, n -> count(n).next())
            .handleStream(MIRROR, (n, items) -> items)
            .handleStream(
                HAND_OVER,
                (n, items) -> {
                  handedOver.add(items);
                  return Flux.never();
                })
            .build();
    server = Server.bind("local://" + getClass().getSimpleName(), service).block(Ends.PATIENCE);
    device = Device.at(server.address() + "?timeout=90s");
    device.ready().block(Ends.PATIENCE);
  }

  @AfterClass
  public void stop() {
    device.close();
    server.close();
  }

  /** None: a call cannot fail before there is demand, since nothing happens until then. */
  @Override
  public Publisher<Long> createFailedPublisher() {
    return null;
  }

  private static DeviceFunction<Long, Long> function(String name) {
    return DeviceFunction.of(name, Codec.of(Long.class), Codec.of(Long.class));
  }
}
