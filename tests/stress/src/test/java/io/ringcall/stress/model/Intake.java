package io.ringcall.stress.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;

/**
 * A handler's subscriber to one job's items, which subscribes only when it is first told to act.
 */
final class Intake implements CoreSubscriber<byte[]> {
  /** What it does on each item, from inside the server's code. */
  Runnable reaction = () -> {};

  private final Job job;
  private final Flux<byte[]> items;
  private final List<String> breaches = new ArrayList<>();
  private Subscription subscription;
  private int received;
  private int endings;
  private boolean cancelled;
  private boolean insideOnNext;

  Intake(Job job, Flux<byte[]> items) {
    this.job = job;
    this.items = items;
  }

  void request(long count) {
    job.itemsAsked = Operators.addCap(job.itemsAsked, count);
    subscription().request(count);
  }

  void cancel() {
    cancelled = true;
    subscription().cancel();
  }

  boolean isOver() {
    return cancelled || endings > 0;
  }

  @Override
  public void onSubscribe(Subscription given) {
    subscription = given;
  }

  @Override
  public void onNext(byte[] item) {
    expect(!isOver(), "an item after the end");
    expect(received < job.itemsAsked, "an item that was not asked for");
    expect(Arrays.equals(item, job.item(received++)), "an item that is not its next");
    insideOnNext = true;
    reaction.run();
    insideOnNext = false;
  }

  @Override
  public void onError(Throwable failure) {
    onEnd();
  }

  @Override
  public void onComplete() {
    expect(job.sourceCompleted && received == job.itemCount, "a completion that was not due");
    onEnd();
  }

  /** What holds in any weather, once nothing more can happen. */
  void check() {
    assertThat(breaches).as("what %s got", this).isEmpty();
    assertThat(endings)
        .as("the endings of %s", this)
        .isBetween(cancelled || subscription == null ? 0 : 1, 1);
  }

  @Override
  public String toString() {
    return "the handler of " + job;
  }

  private void onEnd() {
    expect(!insideOnNext, "an ending inside onNext");
    endings++;
  }

  private Subscription subscription() {
    if (subscription == null) {
      items.subscribe(this);
    }
    return subscription;
  }

  private void expect(boolean holds, String otherwise) {
    if (!holds) {
      breaches.add(otherwise);
    }
  }
}
