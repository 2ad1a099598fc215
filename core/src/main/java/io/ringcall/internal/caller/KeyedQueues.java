package io.ringcall.internal.caller;

import io.ringcall.internal.Shedder;
import io.ringcall.internal.loop.DeadlineQueue;
import io.ringcall.internal.replica.Replica;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where calls with a key wait for their own replica, so that a full one holds up no call for
 * another. Owned by the loop.
 */
final class KeyedQueues {
  private final Supplier<DeadlineQueue<Exchange<?, ?>>> newQueue;
  private final Map<Replica<?>, DeadlineQueue<Exchange<?, ?>>> byReplica = new HashMap<>(0);
  private final Map<DeadlineQueue<Exchange<?, ?>>, Shedder> shedders = new HashMap<>(0);

  /** Walk it by index: serving one queue may add another. */
  final List<DeadlineQueue<Exchange<?, ?>>> all = new ArrayList<>(0);

  KeyedQueues(Supplier<DeadlineQueue<Exchange<?, ?>>> newQueue) {
    this.newQueue = newQueue;
  }

  DeadlineQueue<Exchange<?, ?>> of(Replica<?> replica) {
    DeadlineQueue<Exchange<?, ?>> queue = byReplica.get(replica);
    if (queue == null) {
      queue = newQueue.get();
      byReplica.put(replica, queue);
      shedders.put(queue, new Shedder());
      all.add(queue);
    }
    return queue;
  }

  /** Null if the queue is not one of these. */
  @Nullable Shedder shedderOf(DeadlineQueue<Exchange<?, ?>> queue) {
    return shedders.get(queue);
  }

  /** Forgets the empty queues, whose replicas may be gone for good. */
  void prune() {
    all.stream().filter(DeadlineQueue::isEmpty).forEach(DeadlineQueue::clear);
    all.removeIf(DeadlineQueue::isEmpty);
    shedders.keySet().removeIf(DeadlineQueue::isEmpty);
    byReplica.values().removeIf(DeadlineQueue::isEmpty);
  }
}
