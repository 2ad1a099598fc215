package io.ringcall.client;

import io.ringcall.contract.Ends;
import io.ringcall.server.Server;
import java.util.concurrent.CompletableFuture;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscriber;
import org.reactivestreams.tck.SubscriberBlackboxVerification;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import reactor.core.publisher.Mono;

/** The subscriber that takes a caller's items into a two-way stream. */
public class SourceSubscriberTckTest extends SubscriberBlackboxVerification<Long> {
  private Server server;
  private Device device;

  public SourceSubscriberTckTest() {
    super(PublisherTck.environment());
  }

  @BeforeClass
  public void start() {
    server =
        Server.bind(
                "local://source-tck",
                Ends.basics().handleStream(PublisherTck.MIRROR, (n, items) -> items).build())
            .block(Ends.PATIENCE);
    device = Device.at(server.address() + "?timeout=90s");
  }

  @AfterClass
  public void stop() {
    device.close();
    server.close();
  }

  @Override
  @SuppressWarnings("unchecked") // A subscriber of any supertype of Long takes Longs.
  public Subscriber<Long> createSubscriber() {
    CompletableFuture<Subscriber<? super Long>> subscriber = new CompletableFuture<>();
    Publisher<Long> source = subscriber::complete;
    device.stream(PublisherTck.MIRROR, 0L, source).onErrorComplete().subscribe();
    return (Subscriber<Long>) Mono.fromFuture(subscriber).block(Ends.PATIENCE);
  }

  @Override
  public Long createElement(int element) {
    return (long) element;
  }
}
