package io.ringcall.internal.buffer;

import io.ringcall.internal.link.RemoteMemory;
import io.ringcall.internal.link.RemoteMemory.Access;
import io.ringcall.internal.link.RemoteMemory.Region;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A buffer's regions on one RDMA link, each registered at its first loan. Owned by the loop. */
final class Registrations {
  private final ByteBuffer bytes;
  private final Map<Access, CompletableFuture<Region>> regions = new EnumMap<>(Access.class);

  Registrations(ByteBuffer bytes) {
    this.bytes = bytes;
  }

  /** Completes on the loop. A registration that failed is tried again for the next loan. */
  CompletableFuture<Region> get(RemoteMemory link, boolean written) {
    Access access = written ? Access.PEER_READS_AND_WRITES : Access.PEER_READS;
    CompletableFuture<Region> region = regions.get(access);
    if (region == null || region.isCompletedExceptionally()) {
      region = new CompletableFuture<>();
      regions.put(access, region);
      link.register(bytes, access, region::complete, region::completeExceptionally);
    }
    return region;
  }

  /** Closes the regions in the given way, now or as soon as they exist. */
  @SuppressWarnings("FutureReturnValueIgnored") // A region that never comes needs no closing.
  void close(Consumer<Region> how) {
    regions.values().forEach(region -> region.thenAccept(how));
    regions.clear();
  }
}
