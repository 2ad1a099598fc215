package io.ringcall.client;

import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

public class CallEachTckTest extends PublisherTck {
  @Override
  public Publisher<Long> createPublisher(long elements) {
    return device.callEach(SAME, count(elements));
  }

  @Override
  public Publisher<Long> createFailedPublisher() {
    return device.callEach(SAME, Flux.error(new IllegalStateException("the source failed")));
  }
}
