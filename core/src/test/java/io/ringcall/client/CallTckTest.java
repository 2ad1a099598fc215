package io.ringcall.client;

import org.reactivestreams.Publisher;

/** The single call's {@code Mono}. */
public class CallTckTest extends PublisherTck {
  @Override
  public Publisher<Long> createPublisher(long elements) {
    return device.call(AT_MOST_ONE, elements);
  }

  @Override
  public long maxElementsFromPublisher() {
    return 1;
  }
}
