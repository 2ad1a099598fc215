package io.ringcall.client;

import io.ringcall.contract.Ends;
import org.reactivestreams.Publisher;
import org.testng.annotations.AfterMethod;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;

/** The handler's side of a two-way stream: the {@code Flux} of items that it is given. */
public class HandlerItemsTckTest extends PublisherTck {
  private Disposable.Composite calls = Disposables.composite();

  @Override
  public Publisher<Long> createPublisher(long elements) {
    return itemsOf(count(elements));
  }

  @Override
  public Publisher<Long> createFailedPublisher() {
    return itemsOf(Flux.error(new IllegalStateException("on purpose")));
  }

  @AfterMethod
  public void endCalls() {
    calls.dispose();
    calls = Disposables.composite();
    // The error that this gives a subscriber who never cancelled must not land in the next test.
    Ends.await().until(() -> device.stats().streams() == 0);
  }

  private Flux<Long> itemsOf(Flux<Long> source) {
    calls.add(device.stream(HAND_OVER, 0L, source).onErrorComplete().subscribe());
    return nextHandedOver();
  }
}
