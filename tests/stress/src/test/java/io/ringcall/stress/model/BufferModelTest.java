package io.ringcall.stress.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.ringcall.Out;
import io.ringcall.SharedBuffer;
import io.ringcall.client.Device;
import io.ringcall.contract.Ends;
import io.ringcall.contract.Store;
import io.ringcall.server.Server;
import io.ringcall.server.Service;
import io.ringcall.stress.rig.Logs;
import io.ringcall.stress.rig.MemoryLink;
import io.ringcall.stress.rig.World;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * Lends the parts of one buffer in random order, among cancels, time-outs, jams and cuts. A part
 * that is not on loan never changes, a call that succeeds has left its own bytes, and in the end
 * every loan and all of the server's budget come home.
 */
class BufferModelTest {
  private static final int PARTS = 3;
  private static final int PART_BYTES = 70_000;
  private static final int STEPS = 80;

  public interface Filler {
    Mono<Void> fill(@Out SharedBuffer into, byte value);
  }

  @Property(seed = "1923", tries = 100)
  void noByteLandsOutsideItsLoan(@ForAll long seed) {
    try (Logs logs = new Logs()) {
      Play play = new Play(new Random(seed));
      for (int i = 0; i < STEPS; i++) {
        play.step();
        play.checkIdleParts();
      }
      play.finish();
    }
  }

  private static final class Play {
    private final Random random;
    private final World world = new World();
    private final List<Runnable> handlers = new ArrayList<>();
    private final List<Disposable> calls = new ArrayList<>();
    private final List<String> faults = new ArrayList<>();
    private final Server server =
        world.bind(
            world.server("store?buffer-budget=" + PARTS * PART_BYTES),
            Service.of(Filler.class, this::serve));
    private final Device device = world.device("store?slots=4&timeout=300ms").build();
    private final SharedBuffer buffer = device.allocate(PARTS * PART_BYTES);

    /** Each part's bytes when it was last seen idle, or null if it has been lent since. */
    private final byte[][] idleBytes = new byte[PARTS][];

    private final int[] unfinished = new int[PARTS];

    Play(Random random) {
      this.random = random;
      world.settle();
    }

    /** A handler that goes on writing whether or not it has been cancelled. */
    private Mono<Void> serve(SharedBuffer into, byte value) {
      ByteBuffer view = into.bytes();
      Sinks.Empty<Void> done = Sinks.empty();
      handlers.add(
          () -> {
            Store.set(view, value, view.capacity());
            done.tryEmitEmpty();
          });
      return done.asMono();
    }

    void step() {
      switch (random.nextInt(12)) {
        case 0, 1 -> lend(random.nextInt(PARTS), (byte) random.nextInt());
        case 2 -> takeOne(calls, Disposable::dispose);
        case 3, 4 -> takeOne(handlers, Runnable::run);
        case 5 -> world.jump(Duration.ofMillis(random.nextInt(100)));
        case 6 -> world.links().forEach(link -> link.setJammed(random.nextInt(4) == 0));
        case 7 ->
            world.links().stream().filter(link -> random.nextInt(8) == 0).forEach(MemoryLink::cut);
        case 8, 9 -> world.settle();
        default -> world.links().forEach(link -> link.carry(random.nextInt(30)));
      }
      world.callerLoop.runUntilIdle();
      world.serviceLoop.runUntilIdle();
    }

    private void lend(int index, byte value) {
      idleBytes[index] = null;
      unfinished[index]++;
      calls.add(
          device
              .proxy(Filler.class)
              .fill(part(index), value)
              .doOnSuccess(none -> checkFilled(part(index), value))
              .doFinally(signal -> unfinished[index]--)
              .onErrorComplete()
              .subscribe());
    }

    private void checkFilled(SharedBuffer part, byte value) {
      for (byte found : Store.contentOf(part)) {
        if (found != value) {
          faults.add("a call that wrote " + value + " left " + found);
          return;
        }
      }
    }

    void checkIdleParts() {
      for (int i = 0; i < PARTS; i++) {
        if (unfinished[i] == 0 && !part(i).isOnLoan()) {
          byte[] now = Store.contentOf(part(i));
          if (idleBytes[i] != null && !Arrays.equals(now, idleBytes[i])) {
            faults.add("part " + i + " changed while it was not on loan");
          }
          idleBytes[i] = now;
        }
      }
    }

    void finish() {
      world.links().forEach(link -> link.setJammed(false));
      calls.forEach(Disposable::dispose);
      world.pass(Duration.ofSeconds(5));
      answerUntil(() -> !buffer.isOnLoan());

      // It needs all of the budget, some of which may still be with the thread that allocates.
      Mono<Void> whole = device.proxy(Filler.class).fill(buffer, (byte) 1);
      Ends.until(
          () -> {
            CompletableFuture<Void> call = whole.toFuture();
            answerUntil(call::isDone);
            return !call.isCompletedExceptionally();
          });
      checkFilled(buffer, (byte) 1);

      buffer.close();
      world.close(device);
      world.close(server);
      assertThat(faults).isEmpty();
      assertThat(world.breaches).isEmpty();
      assertThat(world.endsClean()).isTrue();
    }

    private void answerUntil(BooleanSupplier condition) {
      Ends.until(
          () -> {
            world.settle();
            takeOne(handlers, Runnable::run);
            return condition.getAsBoolean();
          });
    }

    private SharedBuffer part(int index) {
      return buffer.slice(index * PART_BYTES, PART_BYTES);
    }

    private <T> void takeOne(List<T> from, Consumer<T> action) {
      if (!from.isEmpty()) {
        action.accept(from.remove(random.nextInt(from.size())));
      }
    }
  }
}
