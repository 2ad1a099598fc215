package io.ringcall.roce.internal;

import io.ringcall.jni.internal.CompletionQueues;
import io.ringcall.jni.internal.QueuePair.PairShape;
import io.ringcall.jni.internal.ShimLayout;
import io.ringcall.jni.internal.VerbsException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Objects;
import java.util.Queue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Completion queues that many links share, so that an idle link costs a turn nothing. A work
 * request's id leads back to its link, since a failed completion has little else:
 *
 * <pre>
 * bits 63-52 generation   51-32 the link's place here   31-0 the link's own
 * </pre>
 *
 * The generation tells apart the completions that a destroyed queue pair has left behind.
 */
final class SharedQueues {
  private static final int PLACE_BITS = 20;
  private static final int PLACE_MASK = (1 << PLACE_BITS) - 1;

  private final CompletionQueues completions;
  private final int capacity;
  private final Queue<Runnable> whenDrained = new ArrayDeque<>();

  private @Nullable QueueLink[] links = new QueueLink[16];
  private int reserved;
  private int generation;
  private int linksAwaitingSends;
  private boolean failed;

  SharedQueues(CompletionQueues completions, int capacity) {
    this.completions = completions;
    this.capacity = capacity;
  }

  /** Unsignalled sends count too: after an error every one of them completes. */
  static int depthOf(PairShape shape) {
    return Math.max(shape.receiveDepth(), shape.sendDepth());
  }

  CompletionQueues completions() {
    return completions;
  }

  boolean hasRoomFor(int depth) {
    return !failed && depth <= capacity - reserved;
  }

  boolean isEmpty() {
    return reserved == 0;
  }

  Stream<QueueLink> links() {
    return Arrays.stream(links).filter(Objects::nonNull);
  }

  /** Returns the upper half of the link's ids. */
  int add(QueueLink link, PairShape shape) {
    int place = Arrays.asList(links).indexOf(null);
    if (place < 0) {
      place = links.length;
      links = Arrays.copyOf(links, place * 2);
    }
    links[place] = link;
    reserved += depthOf(shape);
    return ++generation << PLACE_BITS | place;
  }

  void remove(int key, PairShape shape) {
    links[key & PLACE_MASK] = null;
    reserved -= depthOf(shape);
  }

  void countLinksAwaitingSends(int change) {
    linksAwaitingSends += change;
  }

  /** Runs a task in this poll or a later one, once no completion is left waiting. */
  void whenDrained(Runnable task) {
    whenDrained.add(task);
  }

  int poll() {
    int count;
    try {
      count = failed ? 0 : completions.poll(linksAwaitingSends > 0);
    } catch (VerbsException e) {
      fail(e);
      return 1;
    }
    for (int i = 0; i < count; i++) {
      long id = completions.id(i);
      int key = (int) (id >>> Integer.SIZE);
      QueueLink link = links[key & PLACE_MASK];
      if (link != null && link.key == key) {
        link.onCompletion((int) id, completions, i);
      }
    }
    int tasks = count < ShimLayout.POLL_BATCH ? whenDrained.size() : 0;
    for (int i = 0; i < tasks; i++) {
      whenDrained.remove().run();
    }
    return count + tasks;
  }

  /** Whether the loop may sleep. If not, it must poll and ask again. */
  boolean arm() {
    try {
      return !failed && completions.arm(linksAwaitingSends > 0) && whenDrained.isEmpty();
    } catch (VerbsException e) {
      fail(e);
      return false;
    }
  }

  void fail(Throwable cause) {
    failed = true;
    links().forEach(link -> link.fail(cause));
  }
}
