package io.ringcall.client;

import io.ringcall.Codec;
import io.ringcall.DeviceFunction;
import io.ringcall.contract.Ends;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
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

  private static final long SIGNAL_MILLIS = 20_000;
  private static final long SILENCE_MILLIS = 30;

  Device device;
  private Server server;

  PublisherTck() {
    super(new TestEnvironment(SIGNAL_MILLIS, SILENCE_MILLIS, SILENCE_MILLIS), 1000);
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
        Service.builder().handleNow(SAME, n -> n).handleStream(COUNT, PublisherTck::count).build();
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
