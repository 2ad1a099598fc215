package io.ringcall.client;

import org.reactivestreams.Publisher;

/** The caller's side of a two-way stream, whose handler sends each item back. */
public class TwoWayResultsTckTest extends PublisherTck {
  @Override
  public Publisher<Long> createPublisher(long elements) {
    return device.stream(MIRROR, 0L, count(elements));
  }
}
