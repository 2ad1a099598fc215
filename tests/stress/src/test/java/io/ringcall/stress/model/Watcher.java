package io.ringcall.stress.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.DeviceCallException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Operators;

/**
 * A subscriber that knows what it is owed: the results of its jobs, in order. It is no {@code
 * BaseSubscriber}, which would hide a second ending.
 */
final class Watcher implements CoreSubscriber<Object> {
  final List<Job> jobs;
  final boolean fireAndForget;

  /** What it does on its first signal, from inside the device's code. */
  Runnable reaction = () -> {};

  DeviceCallException error;
  boolean cancelled;

  private final List<String> breaches = new ArrayList<>();
  private Subscription subscription;
  private long demand;
  private int jobIndex;
  private int resultIndex;
  private int endings;

  Watcher(List<Job> jobs, boolean fireAndForget) {
    this.jobs = jobs;
    this.fireAndForget = fireAndForget;
    skipFinishedJobs();
  }

  void request(long count) {
    demand = Operators.addCap(demand, count);
    subscription.request(count);
  }

  void cancel() {
    cancelled |= endings == 0;
    subscription.cancel();
  }

  boolean isOver() {
    return cancelled || endings > 0;
  }

  boolean hasCompleted() {
    return endings > 0 && error == null;
  }

  @Override
  public void onSubscribe(Subscription given) {
    subscription = given;
  }

  @Override
  public void onNext(Object result) {
    expect(!isOver(), "a result after the end");
    expect(demand-- > 0, "a result that was not asked for");
    expect(
        jobIndex < jobs.size()
            && Arrays.equals((byte[]) result, jobs.get(jobIndex).result(resultIndex)),
        "a result that is not its next");
    resultIndex++;
    skipFinishedJobs();
    react();
  }

  @Override
  public void onError(Throwable failure) {
    expect(failure instanceof DeviceCallException, "a foreign error: " + failure);
    expect(!cancelled, "an error after its cancel");
    error = (DeviceCallException) failure;
    endings++;
    react();
  }

  @Override
  public void onComplete() {
    expect(jobIndex == jobs.size(), "completion before the last result");
    endings++;
    react();
  }

  /** What holds in any weather, once nothing more can happen. */
  void check() {
    assertThat(breaches).as("what %s got", this).isEmpty();
    assertThat(endings).as("the endings of %s", this).isBetween(cancelled ? 0 : 1, 1);
    if (error != null && !error.mayHaveRun()) {
      // In callEach, the failure is that of the first element with results still to come.
      assertThat(unfinishedJobs()).as("not run: %s", error).anyMatch(job -> job.runs == 0);
    }
    if (error != null && error.status() > 0) {
      assertThat(unfinishedJobs()).as("%s", error).anyMatch(job -> job.status() == error.status());
    }
    if (hasCompleted() && !fireAndForget) {
      assertThat(jobs).as("the jobs of %s", this).allMatch(job -> job.runs == 1);
    }
  }

  /** Those whose failure could be the one that it heard. */
  private List<Job> unfinishedJobs() {
    int last = Math.min(jobIndex, jobs.size() - 1);
    int first = last;
    while (first > 0 && jobs.get(first - 1).resultCount == 0) {
      first--;
    }
    return jobs.subList(first, last + 1);
  }

  private void skipFinishedJobs() {
    while (jobIndex < jobs.size() && resultIndex == jobs.get(jobIndex).resultCount) {
      jobIndex++;
      resultIndex = 0;
    }
  }

  private void react() {
    Runnable once = reaction;
    reaction = () -> {};
    once.run();
  }

  private void expect(boolean holds, String otherwise) {
    if (!holds) {
      breaches.add(otherwise);
    }
  }

  @Override
  public String toString() {
    return "the subscriber of " + jobs;
  }
}
