package io.ringcall.benchmarks;

import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Makes one call at a time from a thread of its own, which blocks for each reply. */
public final class BlockingCaller implements Executor {
  // One for all turns, since a thread that ends takes its count of allocated bytes with it.
  private final Executor thread = Executors.newSingleThreadExecutor();
  private final Load load;
  private final UnaryOperator<byte[]> call;
  private byte @Nullable [] next;

  private BlockingCaller(Load load, UnaryOperator<byte[]> call) {
    this.load = load;
    this.call = call;
  }

  public static Peer.Client of(Load load, UnaryOperator<byte[]> call) {
    BlockingCaller caller = new BlockingCaller(load, call);
    return new Peer.Client(caller, request -> caller.next = request);
  }

  @Override
  public void execute(Runnable firstSend) {
    Runnable calls =
        () -> {
          firstSend.run();
          for (byte[] request; (request = next) != null; ) {
            next = null;
            load.onReply(call.apply(request));
          }
        };
    thread.execute(calls);
  }
}
