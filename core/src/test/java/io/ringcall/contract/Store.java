package io.ringcall.contract;

import io.ringcall.FireAndForget;
import io.ringcall.Out;
import io.ringcall.SharedBuffer;
import io.ringcall.server.Service;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.CRC32;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A service for the tests of shared buffers, whose slow handlers go on when the test lets them. */
public final class Store {
  public interface Api {
    Mono<Long> sum(SharedBuffer data);

    /** Sets the first {@code count} bytes. */
    Mono<Integer> fill(@Out SharedBuffer into, byte value, int count);

    Mono<Integer> fillBlank(@Out(keep = false) SharedBuffer into, byte value, int count);

    int copy(SharedBuffer from, @Out SharedBuffer into);

    Flux<Integer> count(@Out SharedBuffer into);

    Mono<Void> scribble(SharedBuffer data);

    @FireAndForget
    Mono<Void> drop(SharedBuffer data);

    /** Takes a view, blocks until it is let go, and then fills the view. */
    int fillBlocked(@Out SharedBuffer into, byte value);

    /** The same, on a thread that the server does not know. */
    Mono<Integer> fillElsewhere(@Out SharedBuffer into, byte value);

    /** Takes a view, and never answers. */
    Mono<Void> keep(@Out SharedBuffer into);
  }

  public final List<SharedBuffer> lent = new CopyOnWriteArrayList<>();
  public final List<ByteBuffer> views = new CopyOnWriteArrayList<>();
  public final List<Long> dropped = new CopyOnWriteArrayList<>();
  public final CountDownLatch letGo = new CountDownLatch(1);
  public final AtomicInteger lateFills = new AtomicInteger();
  public final AtomicInteger cancels = new AtomicInteger();

  public Service service() {
    return Ends.basics().add(Api.class, new Handlers()).build();
  }

  public static long sumOf(ByteBuffer bytes) {
    CRC32 crc = new CRC32();
    crc.update(bytes);
    return crc.getValue();
  }

  public static byte[] contentOf(SharedBuffer buffer) {
    byte[] bytes = new byte[buffer.size()];
    buffer.bytes().get(bytes);
    return bytes;
  }

  public static int set(ByteBuffer view, byte value, int count) {
    byte[] bytes = new byte[count];
    Arrays.fill(bytes, value);
    view.put(0, bytes);
    return count;
  }

  private final class Handlers implements Api {
    @Override
    public Mono<Long> sum(SharedBuffer data) {
      return Mono.just(sumOf(data.bytes()));
    }

    @Override
    public Mono<Integer> fill(SharedBuffer into, byte value, int count) {
      return Mono.just(set(into.bytes(), value, count));
    }

    @Override
    public Mono<Integer> fillBlank(SharedBuffer into, byte value, int count) {
      return fill(into, value, count);
    }

    @Override
    public int copy(SharedBuffer from, SharedBuffer into) {
      return into.bytes().put(from.bytes()).position();
    }

    @Override
    public Flux<Integer> count(SharedBuffer into) {
      return Flux.range(0, into.size()).doOnNext(i -> into.bytes().put(i, i.byteValue()));
    }

    @Override
    public Mono<Void> scribble(SharedBuffer data) {
      return viewOf(data).isReadOnly() ? Mono.empty() : Mono.error(new AssertionError("writable"));
    }

    @Override
    public Mono<Void> drop(SharedBuffer data) {
      return sum(data).doOnNext(dropped::add).then();
    }

    @Override
    public int fillBlocked(SharedBuffer into, byte value) {
      ByteBuffer view = viewOf(into);
      Ends.hold(letGo);
      set(view, value, view.capacity());
      return lateFills.incrementAndGet();
    }

    @Override
    public Mono<Integer> fillElsewhere(SharedBuffer into, byte value) {
      Executor newThread = task -> new Thread(task).start();
      return Mono.fromFuture(
          CompletableFuture.supplyAsync(() -> fillBlocked(into, value), newThread));
    }

    @Override
    public Mono<Void> keep(SharedBuffer into) {
      viewOf(into);
      return Mono.<Void>never().doOnCancel(cancels::incrementAndGet);
    }

    private ByteBuffer viewOf(SharedBuffer buffer) {
      ByteBuffer view = buffer.bytes();
      lent.add(buffer);
      views.add(view);
      return view;
    }
  }
}
