package io.ringcall.client;

import io.ringcall.DeviceFunction;
import io.ringcall.internal.caller.Route;
import io.ringcall.internal.flow.ItemSender;
import io.ringcall.internal.loop.Activity;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** A subscription to a call that streams an argument. It subscribes to that argument's source. */
final class SourcedSubscription<A extends @Nullable Object, R> extends CallSubscription<A, R> {
  private final Publisher<?> items;

  /** Set on the loop, once the request has been sent. */
  private @Nullable SourceSubscriber source;

  SourcedSubscription(
      Route route,
      DeviceFunction<A, R> function,
      A argument,
      Publisher<?> items,
      CoreSubscriber<? super R> actual) {
    super(route, function, argument, actual);
    this.items = items;
  }

  @Override
  protected void openSource(ItemSender<Object> sender) {
    Activity activity = route.dispatcher().loop.activity();
    activity.enter(Activity.Kind.SOURCE, function.name());
    try {
      SourceSubscriber subscriber = new SourceSubscriber(sender, actual.currentContext());
      source = subscriber;
      Flux.<Object>from(items).subscribe(subscriber);
    } catch (Throwable e) {
      sender.finish(e);
    } finally {
      activity.exit();
    }
  }

  @Override
  protected void cancelSource() {
    try {
      if (source != null) {
        Operators.terminate(SourceSubscriber.UPSTREAM, source);
      }
    } catch (Throwable e) {
      route
          .dispatcher()
          .loop
          .log()
          .error("cancelling the source of the items of " + function.name() + " failed", e);
    }
  }

  /** Passes the source's signals, from any thread, to the sender. */
  private static final class SourceSubscriber implements CoreSubscriber<Object> {
    static final AtomicReferenceFieldUpdater<SourceSubscriber, Subscription> UPSTREAM =
        AtomicReferenceFieldUpdater.newUpdater(
            SourceSubscriber.class, Subscription.class, "upstream");

    private final ItemSender<Object> sender;
    private final Context context;

    @SuppressWarnings("unused") // Through UPSTREAM.
    private volatile @Nullable Subscription upstream;

    SourceSubscriber(ItemSender<Object> sender, Context context) {
      this.sender = sender;
      this.context = context;
    }

    @Override
    public Context currentContext() {
      return context;
    }

    @Override
    public void onSubscribe(Subscription subscription) {
      if (Operators.setOnce(UPSTREAM, this, subscription)) {
        sender.onSource(subscription::request);
      }
    }

    @Override
    public void onNext(Object item) {
      sender.offer(Objects.requireNonNull(item, "item"));
    }

    @Override
    public void onError(Throwable error) {
      sender.finish(Objects.requireNonNull(error, "error"));
    }

    @Override
    public void onComplete() {
      sender.finish(null);
    }
  }
}
