package io.ringcall.stress.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;

/** The caller's source of one job's items, which gives each when told or all at once. */
final class Source {
  final Job job;

  private final boolean fails;
  private FluxSink<byte[]> sink;
  private int subscriptions;
  private int fed;
  private boolean over;
  private boolean released;

  Source(Job job, boolean fails) {
    this.job = job;
    this.fails = fails;
  }

  Flux<byte[]> items(boolean atOnce) {
    return Flux.<byte[]>create(
            given -> {
              subscriptions++;
              sink = given;
              if (atOnce) {
                feedAll();
              }
            })
        .doOnNext(item -> job.itemsTaken++)
        .doOnComplete(() -> job.sourceCompleted = true)
        .doOnError(error -> job.sourceFailed = true)
        .doFinally(end -> released = true);
  }

  boolean canFeed() {
    return sink != null && !over && !released;
  }

  /** Gives the next item, or after the last its end. */
  void feed() {
    over = fed == job.itemCount;
    if (!over) {
      sink.next(job.item(fed++));
    } else if (fails) {
      sink.error(DeviceCallException.withStatus(job.status(), "the source failed on purpose"));
    } else {
      sink.complete();
    }
  }

  void feedAll() {
    while (canFeed()) {
      feed();
    }
  }

  /** What holds in any weather, once nothing more can happen. */
  void check() {
    assertThat(subscriptions).as("subscriptions to the source of %s", job).isLessThan(2);
    assertThat(released).as("the release of the source of %s", job).isEqualTo(subscriptions == 1);
    assertThat(job.itemsTaken).as("items taken for %s", job).isLessThanOrEqualTo(job.itemsAsked);
  }
}
