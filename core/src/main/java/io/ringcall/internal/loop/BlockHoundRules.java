package io.ringcall.internal.loop;

import io.ringcall.internal.Heap;
import io.ringcall.internal.Log;
import io.ringcall.internal.Threads;
import reactor.blockhound.BlockHound;
import reactor.blockhound.integration.BlockHoundIntegration;

/**
 * Tells BlockHound where a loop waits on purpose. None of these runs a handler or a subscriber.
 * Only BlockHound loads this class, from the class path.
 */
public final class BlockHoundRules implements BlockHoundIntegration {
  public BlockHoundRules() {}

  @Override
  public void applyTo(BlockHound.Builder builder) {
    builder.allowBlockingCallsInside(LoopThread.class.getName(), "idle");
    builder.allowBlockingCallsInside(Threads.class.getName(), "pause");
    // Logging is synchronous unless the application's logger makes it otherwise.
    builder.allowBlockingCallsInside(Log.class.getName(), "write");
    builder.allowBlockingCallsInside(Heap.class.getName(), "awaitRoomAfter");
    builder.allowBlockingCallsInside(Recovery.class.getName(), "onDriverFailure");
  }
}
