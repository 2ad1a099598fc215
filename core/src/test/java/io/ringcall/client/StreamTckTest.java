package io.ringcall.client;

import org.reactivestreams.Publisher;

public class StreamTckTest extends PublisherTck {
  @Override
  public Publisher<Long> createPublisher(long elements) {
    return device.stream(COUNT, elements);
  }
}
